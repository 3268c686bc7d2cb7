//go:build !unix

package hostfs

const safeFlags, folderFlags = 0, 0
