// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package health turns a GPU's readings and Xids into a state and its reasons. It does no I/O and reads no clock.
package health
