// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Action is what to do first about an Xid.
type Action string

// The actions. An Xid that calls for a reset or a reboot is fatal.
const (
	NoAction    Action = "none"
	RestartApp  Action = "restart_app"
	Investigate Action = "investigate"
	ResetGPU    Action = "reset_gpu"
	RebootNode  Action = "reboot_node"
)

// Advice is the action as a sentence.
func (a Action) Advice() string {
	switch a {
	case NoAction:
		return "Nothing needs doing unless it keeps happening."
	case RestartApp:
		return "Restart the application. If others hit it on this GPU too, suspect the GPU."
	case ResetGPU:
		return "Drain the GPU and reset it. If it comes back, have the hardware checked."
	case RebootNode:
		return "Drain the node and reboot it. If it comes back, have the hardware checked."
	default:
		return "Read its lines in the kernel log."
	}
}

// Xid is what an Xid code means.
type Xid struct {
	Action  Action
	Meaning string
}

// Fatal reports whether it fails its GPU.
func (x Xid) Fatal() bool { return x.Action == ResetGPU || x.Action == RebootNode }

// Judge says what an Xid means here.
func (c *Config) Judge(code int) Xid {
	return c.JudgeLine(code, gpu.Opt[bool]{})
}

// JudgeLine is Judge for an Xid whose line in the kernel log may say whether it is fatal.
func (c *Config) JudgeLine(code int, fatal gpu.Opt[bool]) Xid {
	x := Xid{Investigate, "the receiver does not know this code"}
	for _, row := range xids {
		if slices.Contains(row.codes, code) {
			x = Xid{row.action, row.meaning}
		}
	}
	if fatal.OK && fatal.V {
		x.Action = ResetGPU
	} else if fatal.OK {
		x.Action = NoAction
	}
	if slices.Contains(c.IgnoreXids, code) {
		x.Action = NoAction
	} else if slices.Contains(c.FatalXids, code) && !x.Fatal() {
		x.Action = ResetGPU
	}
	return x
}

// JudgeUnavailable is Judge for an Xid after which the driver says that the GPU can no longer be used.
func (c *Config) JudgeUnavailable(code int) Xid {
	x := c.Judge(code)
	if !x.Fatal() && !slices.Contains(c.IgnoreXids, code) {
		x.Action = ResetGPU
	}
	return x
}
