// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package scenario tests the receiver on simulated nodes, in the test's own process, where the race detector sees it.
package scenario
