// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package podspec reads the node's pods, which package kube watches. It takes from them their names and labels, and
// the requests and annotations of the schedulers that share GPUs: HAMi, Volcano, Huawei CCE and KAI.
package podspec
