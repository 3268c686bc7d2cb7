// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package e2e tests the built collector on simulated nodes.
package e2e
