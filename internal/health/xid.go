// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import "slices"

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

// How grave these are depends on a sub-code, which only the kernel log has.
const linkError = "an NVLink had an error"

// xids follow NVIDIA's catalogue, except 109. Applications cause that one too, and NVIDIA's device plugin ignores it.
var xids = map[int]Xid{
	8:   {RestartApp, "a channel timed out, and the GPU stopped working on it"},
	11:  {RestartApp, "an application sent a malformed command stream"},
	13:  {RestartApp, "a kernel raised an exception, usually through a bug in the application"},
	25:  {RestartApp, "an application sent an illegal command"},
	31:  {RestartApp, "an application touched an address that is not mapped"},
	32:  {RestartApp, "a command stream was damaged on its way to the GPU"},
	43:  {NoAction, "an application's channel was stopped after its own fault"},
	44:  {NoAction, "the graphics engine faulted while it switched contexts"},
	45:  {NoAction, "the driver cleaned up after an application was killed, or after an earlier error"},
	46:  {ResetGPU, "the GPU timed out and stopped working"},
	48:  {ResetGPU, "memory had a double-bit error"},
	54:  {Investigate, "the board's auxiliary power is not connected"},
	62:  {ResetGPU, "an internal controller halted"},
	63:  {NoAction, "bad memory was marked for replacement at the next reset"},
	64:  {ResetGPU, "bad memory could not be marked for replacement"},
	68:  {RestartApp, "the video decoder raised an exception"},
	69:  {RestartApp, "an application sent the graphics engine an invalid command"},
	74:  {ResetGPU, "an NVLink failed"},
	79:  {RebootNode, "the GPU can no longer be reached over PCIe"},
	92:  {NoAction, "memory is having many corrected errors"},
	93:  {NoAction, "the board's InfoROM has been written more often than planned"},
	94:  {RestartApp, "a memory error hit one application and spared the others"},
	95:  {ResetGPU, "a memory error could not be confined to one application"},
	109: {RestartApp, "a context switch timed out"},
	110: {ResetGPU, "the GPU detected a security fault"},
	119: {ResetGPU, "the GPU's firmware did not answer the driver"},
	120: {ResetGPU, "the GPU's firmware crashed"},
	121: {NoAction, "the chip-to-chip link had an error"},
	136: {ResetGPU, "an NVLink could not be brought up"},
	137: {NoAction, "an NVLink access was refused for lack of privilege"},
	140: {ResetGPU, "the driver could not recover from a memory error"},
	141: {NoAction, "CUDA's fast path had an error"},
	143: {ResetGPU, "the GPU could not be initialized"},
	144: {Investigate, linkError},
	145: {Investigate, linkError},
	146: {Investigate, linkError},
	147: {Investigate, linkError},
	148: {Investigate, linkError},
	149: {Investigate, linkError},
	150: {Investigate, linkError},
	151: {Investigate, "an encryption key could not be rotated, and the virtual machine needs a restart"},
	154: {Investigate, "the driver has changed what it says that the GPU needs to recover"},
	155: {ResetGPU, "software reported an NVLink fault"},
	156: {ResetGPU, "a faulty part of the GPU was taken out of use"},
	157: {NoAction, "a faulty part of the GPU could not be taken out of use"},
	158: {ResetGPU, "the GPU had a timeout that it cannot recover from"},
	160: {NoAction, "a memory channel was marked to be taken out of use"},
	171: {Investigate, "an uncorrected error was in DRAM"},
	172: {Investigate, "an uncorrected error was in SRAM"},
}

// Judge says what an Xid means here.
func (c *Config) Judge(code int) Xid {
	x, known := xids[code]
	if !known {
		x = Xid{Investigate, "the receiver does not know this code"}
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
