#!/usr/bin/env bash
# Copyright The nvidiagpureceiver Authors
# SPDX-License-Identifier: Apache-2.0

# Writes a tarball for each architecture among the arguments, and their checksums. make dist sets LDFLAGS and VERSION.
set -euo pipefail
cd "$(dirname "$0")/.."
out=$PWD/_build/dist
declare -A compilers=([amd64]=x86_64-linux-gnu-gcc [arm64]=aarch64-linux-gnu-gcc)
compilers[$(go env GOHOSTARCH)]=$(go env CC)

for arch; do
  if ! command -v "${compilers[$arch]}" >/dev/null; then
    echo "Building for $arch needs ${compilers[$arch]}. On Debian: apt-get install crossbuild-essential-$arch" >&2
    exit 1
  fi
done
rm -rf "$out"
for arch; do
  name=otelcol-gpu_${VERSION}_linux_$arch
  mkdir -p "$out/$name"
  export CGO_ENABLED=1 GOOS=linux GOARCH=$arch CC=${compilers[$arch]}
  go -C _build/collector build -buildvcs=false -ldflags="$LDFLAGS" -o "$out/$name/otelcol-gpu" .
  go build -buildvcs=false -ldflags="$LDFLAGS" -o "$out/$name/" ./cmd/gpu-doctor
  cp -r LICENSE README.md documentation.md docs deploy "$out/$name"
  tar -C "$out" --owner=0 --group=0 --sort=name -czf "$out/$name.tar.gz" "$name"
  rm -r "${out:?}/$name"
done
cd "$out"
sha256sum -- *.tar.gz | tee SHA256SUMS
