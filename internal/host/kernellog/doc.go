// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package kernellog follows the kernel's log for what the NVIDIA driver reports there and NVML does not: the worst
// Xids, the errors of NVSwitches, and GPUs that could not be started.
package kernellog
