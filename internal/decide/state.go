// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// State is all that decisions remember from one scrape to the next. It is plain data. Stored is the part that outlasts
// the collector.
type State struct {
	// Start is when the node was first watched.
	Start time.Time
	// Status is the outcome of the last poll as a whole.
	Status    gpu.Status
	Inventory inventory.State
	Census    inventory.Census
	// Node has the node's own health, and NodeAnnounced that as the last event gave it.
	Node          health.Node
	NodeAnnounced health.Status
	// GPUs go by UUID.
	GPUs map[string]*GPUState
	// EarlyEvents wait for their GPU's first reading.
	EarlyEvents []gpu.Event
	HeldEvents  []HeldEvent
	KernelLog   KernelLog
	// ClearedAt is when the operator last cleared the faults. Events from before no longer count.
	// ClearMark is the clear file's own time then, which may be another clock's.
	ClearedAt, ClearMark time.Time

	Accounts    account.State
	Allocations allocation.State
}

// GPUState is what is known of a GPU apart from its measurements.
type GPUState struct {
	Device gpu.Device
	// AnsweredAt is when it last gave a core reading, or zero if the driver has failed or been paused since.
	AnsweredAt time.Time

	// Fault, Cause and Problems are from its last poll.
	Fault    gpu.Fault
	Cause    string
	Problems []gpu.Problem

	Health health.Tracker
	// Announced is its health as the last event gave it.
	Announced health.Status
	Xids      health.XidTally
}

// NewState returns the state of a node about which nothing is known yet.
func NewState(now time.Time) State {
	return State{Start: now, GPUs: map[string]*GPUState{}}
}

// Settings are the parts of the configuration that decisions rest on.
type Settings struct {
	// Interval is how often snapshots are taken.
	Interval time.Duration
	Health   health.Config
	// DriverCounters are the fields that count from the driver's start, and so need a start time.
	DriverCounters []gpu.Field
	// ProcDir is where PIDs are looked up. It is empty if this node's workloads are not looked for.
	ProcDir string
	// KernelLog is where that is read. It is empty if it is not.
	KernelLog string
	// Stored says that the state outlasts the collector.
	Stored bool
}

// Decider has a method for each kind of input.
type Decider struct {
	Settings Settings
	State    State
}
