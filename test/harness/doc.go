// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package harness runs the receiver on a simulated node for tests, in the test's process or in the built collector.
package harness
