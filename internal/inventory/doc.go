// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package inventory knows which GPUs should be on the node and which of them are to be read, and explains those that a
// source did not find. It serves both sources. It does no I/O and reads no clock.
package inventory
