// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package decide is the middle of the receiver's three stages. It takes what has been gathered and the time, changes
// the State, and returns events and snapshots. It does no I/O, reads no clock, takes no lock and calls nobody back.
package decide
