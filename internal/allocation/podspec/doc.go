// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package podspec watches the node's pods, for the requests and annotations of the schedulers that share GPUs, and
// for the pods' names and labels.
package podspec
