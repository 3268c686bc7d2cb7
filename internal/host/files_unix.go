//go:build unix

package host

import "syscall"

const (
	safeFlags   = syscall.O_NOFOLLOW | syscall.O_NONBLOCK
	folderFlags = syscall.O_DIRECTORY
)
