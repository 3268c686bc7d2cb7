// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package nvml reads GPUs through NVIDIA's management library. It changes no device setting.
//
// A Reader turns the answers of a Driver into readings, and needs neither C nor a real clock. Library is the Driver that
// calls the real library. That can crash or block its process, and never unloads, so only a worker process loads it.
package nvml
