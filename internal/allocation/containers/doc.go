// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package containers gives Docker's and Podman's containers their names, from those programs' own files. They hold
// secrets too, so only the named fields are decoded, and no message quotes a file.
package containers
