// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build unix

package host

import (
	"syscall"

	"golang.org/x/sys/unix"
)

const (
	safeFlags   = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	folderFlags = syscall.O_DIRECTORY
)

// mayOpen asks without opening, which would start a GPU. The answer allows for the device cgroup.
func mayOpen(device string) bool { return unix.Access(device, unix.R_OK|unix.W_OK) == nil }
