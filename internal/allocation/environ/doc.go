// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package environ finds the processes of jobs and containers, on a GPU or not, and reads a few of their variables.
// An environment holds secrets, so nothing else of it is kept or reported.
package environ
