// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package statusfile has the node's verdict as a JSON file, which the receiver writes and a scheduler's check reads.
package statusfile
