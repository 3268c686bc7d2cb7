// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build !linux || !cgo

package worker

import "os/exec"

// Available says whether this build can read NVML.
const Available = false

func startCommand(cmd *exec.Cmd) error { return cmd.Start() }
