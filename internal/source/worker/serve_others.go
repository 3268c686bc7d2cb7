//go:build !linux || !cgo

package worker

import "syscall"

// Available says whether this build can read NVML.
const Available = false

func processAttributes() *syscall.SysProcAttr { return nil }
