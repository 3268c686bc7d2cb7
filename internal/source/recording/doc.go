// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package recording is the file in which gpu-doctor saves the driver's raw answers.
//
// It has one JSON object on each line: a header with the format's version, then the calls, then a trailer. Every later
// release must read it, so a name in it never changes its meaning. docs/recordings.md describes it.
package recording
