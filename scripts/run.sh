#!/usr/bin/env bash
# Shows this host's GPUs, or a simulated node where there is no driver, and runs the built collector on them.
set -euo pipefail
cd "$(dirname "$0")/.."
configs=(--config deploy/collector/host.yaml --config "yaml:receivers::nvidia_gpu::collection_interval: 5s"
  --config "yaml:service::telemetry::logs::level: warn")
simulator=()

# /dev/nvidiactl proves nothing: the library creates it even without a driver.
if [[ -e /proc/driver/nvidia/version ]] || nvidia-smi -L >/dev/null 2>&1; then
  echo "Reading this host's GPUs."
else
  echo "This host has no NVIDIA driver, so the collector reads a SIMULATED node. None of its numbers are real."
  echo 'Its data is marked: host.name is "simulated-node" and service.namespace is "simulated".'
  node=$PWD/_build/simulated-node
  rm -rf "$node"
  simulator=(_build/simnode testdata/scenarios/demo.yaml "$node")
  configs+=(--config "yaml:receivers::nvidia_gpu: {node_name: simulated-node, cluster_name: simulated,
    root_path: '$node/root', nvml: {library_path: '$node/lib'}}")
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
