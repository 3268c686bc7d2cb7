// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package gpu holds the plain data that sources produce: devices, readings, events and problems.
// Every value is in base units, every share runs from 0 to 1, and what is not known is an empty Opt.
package gpu
