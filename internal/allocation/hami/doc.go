// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package hami reads the xGPUs of HAMi and Volcano vGPU from the cache file that each container keeps.
// The container can write that file and its folder, so nothing in them is trusted.
package hami
