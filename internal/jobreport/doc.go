// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package jobreport works out how a job has used its GPUs, from the receiver's metrics in Prometheus.
package jobreport
