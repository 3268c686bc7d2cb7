// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package environtest makes /proc trees for the tests of the providers that read processes.
package environtest
