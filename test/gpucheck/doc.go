// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

// Command gpucheck runs the collector on a real GPU beside known PyTorch loads, and compares it with what those loads
// must give and with nvidia-smi. It changes no device setting. `make gpu-check` bundles it with the collector.
package main
