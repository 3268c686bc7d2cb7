// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

import "fmt"

// Depth is how much a poll of the GPUs reads.
type Depth uint8

// The depths.
const (
	// Check only looks after the source itself.
	Check Depth = iota
	// Drain fetches the processes and the samples that the driver would soon forget.
	Drain
	// Full reads everything.
	Full
)

// Fault is why a GPU gave no reading.
type Fault string

// The faults.
const (
	NoFault    Fault = ""
	Lost       Fault = "lost"
	Stuck      Fault = "stuck"
	Crashed    Fault = "crashed"
	NeedsReset Fault = "reset_required"
	// Unreadable says that the GPU is listed, and that every call about it fails for no stated cause.
	Unreadable Fault = "unreadable"
	// Denied says nothing about the GPU: this process may not open it.
	Denied Fault = "denied"
	// DriverDown says nothing about the GPU: no call can work until the library is loaded again.
	DriverDown Fault = "driver_down"
	// Unexplained says nothing about the GPU: a reading of it went wrong, and there is no evidence that it was the cause.
	Unexplained Fault = "unexplained"
	// Suspended says that the GPU is saving power, and a reading would wake it.
	Suspended Fault = "suspended"
)

// Health is the state of a GPU that has the fault.
func (f Fault) Health() Health {
	switch f {
	case Lost, Stuck, Crashed, NeedsReset, Unreadable:
		return Failed
	case Suspended:
		return Asleep
	default:
		return Unknown
	}
}

// Result is one GPU's part of a poll: a reading, or a fault and its cause.
// A fault comes with a full reading where the source still gives some of the GPU's values.
type Result struct {
	Device  Device
	Reading Reading
	Fault   Fault
	Cause   string
}

// FailedCall is a call to the driver that did not succeed.
type FailedCall struct {
	Call  string
	Code  int
	Text  string
	Fault Fault
}

func (f FailedCall) String() string { return fmt.Sprintf("%s: %s (%d)", f.Call, f.Text, f.Code) }

// NodeState says whether a node's GPUs can be read. It is empty until the first attempt has ended.
type NodeState string

// The states.
const (
	NodeOK   NodeState = "ok"
	Paused   NodeState = "paused"
	NoDriver NodeState = "no_driver"
	NoGPU    NodeState = "no_gpu"
	// Stalled says that the driver as a whole does not answer.
	Stalled NodeState = "stalled"
)

// IsOutage reports whether no GPU can be read, against the operator's will.
func (s NodeState) IsOutage() bool { return s == NoDriver || s == NoGPU || s == Stalled }

// Status is the outcome of a poll as a whole.
type Status struct {
	State NodeState
	// Unidentified holds the state of each GPU that is there and has never said who it is.
	Unidentified []Health
	// Settled says that the source needs no looking after between its readings.
	Settled  bool
	Problems []Problem
}
