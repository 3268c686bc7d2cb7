// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package health turns readings, Xids and the PCI bus into verdicts: a state and its reasons, for each GPU and for the
// node. It does no I/O and reads no clock.
package health
