//go:build unix

package hostfs

import "syscall"

const (
	safeFlags   = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	folderFlags = syscall.O_DIRECTORY
)
