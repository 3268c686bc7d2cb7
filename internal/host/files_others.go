// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build !unix

package host

const safeFlags, folderFlags = 0, 0

func mayOpen(string) bool { return true }
