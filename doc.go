// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:generate ./scripts/generate.sh

// Package nvidiagpureceiver is an OpenTelemetry Collector receiver for NVIDIA GPUs.
package nvidiagpureceiver
