#!/usr/bin/env bash
# Copyright The nvidiagpureceiver Authors
# SPDX-License-Identifier: Apache-2.0

# Runs mdatagen. It names the package after the folder, so it is run through a link with the right name.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
links=$(mktemp -d)
trap 'rm -r "$links"' EXIT
ln -s "$checkout" "$links/nvidiagpureceiver"
cd "$links/nvidiagpureceiver"
go tool -modfile=internal/tools/go.mod mdatagen metadata.yaml
