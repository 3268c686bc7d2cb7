// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Command simnode lays out a simulated node in a folder: root/ is for the receiver's root_path, and
// lib/libnvidia-ml.so.1 for its nvml.library_path. It must run inside this module.
//
// It then runs a command, if it is given one. The node's kubelet answers for as long as that runs.
//
// With --replay the file is one that gpu-doctor has recorded, and the library gives its answers.
package main
