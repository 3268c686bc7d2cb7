// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kernellog

import "golang.org/x/sys/unix"

// readKernelBuffer uses the one action that neither consumes nor clears the log.
func readKernelBuffer(buffer []byte) (int, error) {
	return unix.Klogctl(unix.SYSLOG_ACTION_READ_ALL, buffer)
}
