//go:build !unix

package host

const safeFlags, folderFlags = 0, 0
