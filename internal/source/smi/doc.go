// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package smi reads GPUs from the XML of nvidia-smi, live or saved. It needs no cgo.
package smi
