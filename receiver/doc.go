// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package receiver is the Collector's side of the nvidia_gpu receiver: its configuration, its life cycle, and the
// translation of a node's snapshots and events into OTLP. Collectors use it through the module's root package.
package receiver
