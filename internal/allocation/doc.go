// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package allocation says who holds which part of which GPU.
//
// Each way of sharing GPUs has a Provider in a package of its own, which reads the host and returns claims. This
// package merges those into a Table of allocations. The merging does no I/O and reads no clock.
package allocation
