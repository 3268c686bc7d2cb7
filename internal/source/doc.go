// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package source says what a source of GPU readings is. Its subpackages are the two sources: NVML, through a worker
// process, and nvidia-smi.
package source
