#!/usr/bin/env bash
# Copyright The nvidiagpureceiver Authors
# SPDX-License-Identifier: Apache-2.0

# Shows this host's GPUs, or a simulated node where there is no driver, and runs the built collector on them.
# Given a recording, it replays that instead.
set -euo pipefail
cd "$(dirname "$0")/.."
configs=(--config deploy/collector/host.yaml --config "yaml:receivers::nvidia_gpu::collection_interval: 5s"
  --config "yaml:service::telemetry::logs::level: warn")
simulator=()
# A trial must not touch the faults and the status file of an installed collector.
export STATE_DIRECTORY=$PWD/_build/run RUNTIME_DIRECTORY=$PWD/_build/run
rm -rf "$STATE_DIRECTORY"
mkdir "$STATE_DIRECTORY"

node=$PWD/_build/simulated-node
on_node() {
  rm -rf "$node"
  configs+=(--config "yaml:receivers::nvidia_gpu: {node_name: $1-node, cluster_name: $1,
    root_path: '$node/root', nvml: {library_path: '$node/lib'}}")
}

if (($#)); then
  echo 'The collector reads a RECORDING. Its data is marked: host.name is "recorded-node" and service.namespace is "recorded".'
  on_node recorded
  simulator=(_build/simnode --replay "$1" "$node")
# /dev/nvidiactl proves nothing: the library creates it even without a driver.
elif [[ -e /proc/driver/nvidia/version ]] || nvidia-smi -L >/dev/null 2>&1; then
  echo "Reading this host's GPUs."
else
  echo "This host has no NVIDIA driver, so the collector reads a SIMULATED node. None of its numbers are real."
  echo 'Its data is marked: host.name is "simulated-node" and service.namespace is "simulated".'
  on_node simulated
  simulator=(_build/simnode testdata/scenarios/demo.yaml "$node")
fi

if [[ -n ${OTEL_EXPORTER_OTLP_ENDPOINT:-} ]]; then
  exporter=otlp_http
  if [[ ${OTEL_EXPORTER_OTLP_PROTOCOL:-} == grpc || -z ${OTEL_EXPORTER_OTLP_PROTOCOL:-} && $OTEL_EXPORTER_OTLP_ENDPOINT == *:4317 ]]; then
    exporter=otlp_grpc
  fi
  echo "Also sending OTLP to $OTEL_EXPORTER_OTLP_ENDPOINT ($exporter)."
  configs+=(--config "yaml:exporters::$exporter::endpoint: \${env:OTEL_EXPORTER_OTLP_ENDPOINT}"
    --config "yaml:service::pipelines::metrics::exporters: [prometheus, $exporter]")
fi

# The simulated node's kubelet answers only while simnode runs, so both programs run under it.
exec "${simulator[@]}" bash -c '
  echo
  _build/gpu-doctor "$@"
  echo
  echo "Metrics: http://${LISTEN_ADDRESS:-127.0.0.1}:${PORT:-9464}/metrics    Stop with Ctrl-C."
  exec _build/otelcol-gpu "$@"' run "${configs[@]}"
