// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package account turns readings, process owners and allocations into shares, sums and counters.
// It does no I/O and reads no clock.
//
// Readings are added to a State as they come. EndInterval then works out a record for each GPU: first the device's own
// figures (meter.go), then which workloads were on it (workloads.go), each one's part of the compute (split_compute.go)
// and of the memory (split_memory.go), and last their counters (usage.go, totals.go). Who holds what is followed by the
// clock (holdings.go), and Tenants add the workloads up.
//
// The device is measured; processes only decide the split. So measured parts never add up to more than their device.
package account
