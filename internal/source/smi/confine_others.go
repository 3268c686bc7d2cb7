// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build !linux

package smi

import "os/exec"

func confine(*exec.Cmd) {}
