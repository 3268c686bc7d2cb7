// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package bench measures the built collector, with its worker and its OTLP export, against the project's targets.
// A target that is missed is reported, and fails nothing: times depend on the machine.
package bench
