// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Result is one GPU's part of a poll, with what was looked up for it.
type Result struct {
	gpu.Result
	Owners workload.Owners
	// Booted is when the node was started, or zero if that is not known.
	Booted time.Time
}

// defunctPIDs returns the processes that have exited and still hold memory. A process whose first thread has ended
// looks the same, so one that has other threads counts only while it does no work.
func (r *Result) defunctPIDs() gpu.Opt[[]int] {
	var pids []int
	for _, listed := range r.Reading.Processes {
		owner := r.Owners.ByPID[listed.PID]
		if !owner.Defunct || listed.Memory.V == 0 {
			continue
		}
		worked := slices.ContainsFunc(r.Reading.Samples, func(s gpu.Sample) bool { return s.PID == listed.PID && s.Weight > 0 })
		if !owner.HasThreads || r.Reading.Sampled && !worked {
			pids = append(pids, listed.PID)
		}
	}
	return gpu.When(r.Reading.Listed && r.Owners.Known, pids)
}

// AddResult takes in a reading or a fault.
func (d *Decider) AddResult(now time.Time, r *Result) []Event {
	if r.Fault == gpu.Lost && d.wasGivenAway(r.Device) {
		d.forget(r.Device.UUID)
		return nil
	}
	g := d.State.GPUs[r.Device.UUID]
	if g == nil {
		g = &GPUState{}
		d.State.GPUs[r.Device.UUID] = g
	}
	g.Device = r.Device.Complete(g.Device)

	var events []Event
	switch {
	case r.Fault != gpu.NoFault:
		events = d.addFault(now, g, r)
	case r.Reading.Full:
		events = d.addFullReading(now, g, r)
	default:
		g.Health.AddDefunct(now, r.defunctPIDs(), &d.Settings.Health)
		d.account(now, g, r)
	}

	events = append(events, d.claimLogEntries(now, g)...)
	early := d.State.EarlyEvents
	d.State.EarlyEvents = nil
	return append(events, d.AddDriverEvents(now, early, false)...)
}

// forget drops a GPU that is no longer the node's.
func (d *Decider) forget(uuid string) {
	delete(d.State.GPUs, uuid)
	delete(d.State.Accounts.Meters, uuid)
}

func (d *Decider) account(now time.Time, g *GPUState, r *Result) {
	d.State.Accounts.AddReading(now, account.Observation{
		Device:         g.Device,
		Reading:        &r.Reading,
		Owners:         r.Owners,
		DriverCounters: d.Settings.DriverCounters,
		Booted:         r.Booted,
	})
}

func (d *Decider) addFault(now time.Time, g *GPUState, r *Result) []Event {
	g.Fault = r.Fault
	g.Cause = r.Cause
	g.Problems = []gpu.Problem{problemOfFault(g.Device, r.Fault, r.Cause)}
	d.State.Accounts.AddFault(now, g.Device)
	if r.Fault.Health() != gpu.Failed {
		return nil
	}
	g.Health.AddFault(r.Fault)
	if r.Reading.Full {
		d.account(now, g, r)
	}
	return d.announce(now, g, r.Cause)
}

func (d *Decider) addFullReading(now time.Time, g *GPUState, r *Result) []Event {
	if d.State.Status.State.IsOutage() { // The poll that ends it may be long.
		d.State.Status = gpu.Status{}
	}
	reading := &r.Reading
	g.Fault = gpu.NoFault
	g.Cause = ""
	g.Problems = problemsOfReading(g.Device, reading)
	g.Health.AddDefunct(now, r.defunctPIDs(), &d.Settings.Health)
	g.Health.AddReading(now, &health.Observation{
		Device:         g.Device,
		Reading:        reading,
		Others:         d.othersOf(g),
		SlotWidth:      d.State.Census.On(g.Device.BusID).SlotWidth,
		HearsKernelLog: d.State.KernelLog.Following && g.Device.BusID != "",
	}, &d.Settings.Health)
	d.account(now, g, r)

	// A GPU that gives no core reading has not shown that it is well again.
	if !reading.Values.HasCoreReading() {
		return d.announceFailure(now, g, "")
	}
	g.AnsweredAt = now
	return d.announce(now, g, "")
}

func (d *Decider) othersOf(g *GPUState) []*health.Tracker {
	others := make([]*health.Tracker, 0, len(d.State.GPUs))
	for _, other := range d.State.GPUs {
		if other != g {
			others = append(others, &other.Health)
		}
	}
	return others
}

// Answered says that a GPU has given a core reading while it waits for its turn in a slow poll.
func (d *Decider) Answered(now time.Time, uuid string) {
	if g := d.State.GPUs[uuid]; g != nil {
		g.AnsweredAt = now
	}
}

// EndPoll takes in the outcome of a poll as a whole, and the inventory as the poll has left it.
func (d *Decider) EndPoll(now time.Time, status gpu.Status, known inventory.State) []Event {
	d.State.Inventory = known
	d.setStatus(now, status)
	return append(d.releaseHeldEvents(now), d.judgeNode(now)...)
}

// Stall says that the driver has stopped answering during a poll. The next reading takes that back.
func (d *Decider) Stall(now time.Time, problem gpu.Problem) {
	d.setStatus(now, gpu.Status{State: gpu.Stalled, Unidentified: d.State.Status.Unidentified, Problems: []gpu.Problem{problem}})
}

func (d *Decider) setStatus(now time.Time, status gpu.Status) {
	d.State.Status = status
	if !status.State.IsOutage() {
		return
	}
	// Without a working driver, no GPU's last reading stands.
	for _, g := range d.State.GPUs {
		g.AnsweredAt = time.Time{}
		d.State.Accounts.AddFault(now, g.Device)
	}
}

// Pause says that the driver is being left alone. The node stays paused until the first poll after Resume has ended.
func (d *Decider) Pause(problems ...gpu.Problem) {
	d.State.Status = gpu.Status{State: gpu.Paused, Problems: slices.Clone(problems)}
}

func (d *Decider) restartGracePeriods() {
	d.State.Node.Findings.RestartGracePeriods()
	for _, g := range d.State.GPUs {
		g.Health.Findings.RestartGracePeriods()
	}
}

// Resume ends a pause. A GPU that had failed stays so until a reading shows that it was reset.
func (d *Decider) Resume(now time.Time) {
	d.restartGracePeriods()
	for _, g := range d.State.GPUs {
		g.Fault = gpu.NoFault
		g.Cause = ""
		g.Problems = nil
		g.AnsweredAt = time.Time{}
		d.State.Accounts.AddFault(now, g.Device)
	}
}
