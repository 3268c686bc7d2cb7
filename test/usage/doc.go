// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package usage measures what running processes cost, on Linux.
package usage
