//go:build !linux

package smi

import "os/exec"

func confine(*exec.Cmd) {}
