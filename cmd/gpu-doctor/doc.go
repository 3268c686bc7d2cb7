// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Command gpu-doctor shows a node's GPUs and workloads as the nvidia_gpu receiver sees them, and says what is missing,
// why, and the remedy. Its commands give the node's verdict, and a job's report.
package main
