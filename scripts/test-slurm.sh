#!/usr/bin/env bash
# Copyright The nvidiagpureceiver Authors
# SPDX-License-Identifier: Apache-2.0

# Runs test/slurm in namespaces of its own, so that the cluster ends with them and the machine is left as it was.
# Arguments go to the test binary.
set -euo pipefail
cd "$(dirname "$0")/.."

outside() {
  if ((EUID != 0)); then
    echo "This test runs slurmd, which needs root." >&2
    exit 1
  fi
  if ! type slurmctld slurmd munged ip >/dev/null; then
    echo "This test needs Slurm. On Debian: apt-get install --no-install-recommends slurm-wlm iproute2" >&2
    exit 1
  fi
  go test -C test -c -tags slurm -o ../_build/slurm.test ./slurm
  exec unshare --mount --net --pid --uts --ipc --kill-child --mount-proc scripts/test-slurm.sh --inside "$@"
}

inside() {
  ip link set lo up
  # Slurm resolves no IPv4 address on a machine whose only one is 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  for folder in /run /etc/default /etc/slurm /usr/local/bin; do
    mount -t tmpfs -o mode=755 tmpfs "$folder"
  done
  install -t /usr/local/bin _build/gpu-doctor deploy/slurm/*
  # No exec: this shell stays as process 1, to reap Slurm's children.
  SLURM_TEST_FOLDER=/run/test _build/slurm.test -test.v -test.timeout=10m "$@"
}

if [[ $$ == 1 && ${1:-} == --inside ]]; then
  inside "${@:2}"
else
  outside "$@"
fi
