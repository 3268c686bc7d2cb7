// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build unix

package host

import "syscall"

const (
	safeFlags   = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	folderFlags = syscall.O_DIRECTORY
)
