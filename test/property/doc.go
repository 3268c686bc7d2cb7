// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package property checks, on random histories, the rules that all figures must keep, such as that parts never add up
// to more than their device.
package property
