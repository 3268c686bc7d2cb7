// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package kubernetes checks the built collector and the shipped manifests against a real API server and kubelet.
// Only the GPUs and their device plugin are stand-ins. The tests share one node, so none of them is parallel.
package kubernetes
