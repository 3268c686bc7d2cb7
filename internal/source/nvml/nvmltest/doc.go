// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package nvmltest has a Driver for tests, which needs neither C nor a real clock.
package nvmltest
