// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// maxEarlyEvents bounds the events that wait for their GPU's first reading. The oldest go first.
const maxEarlyEvents = 1000

// Event is something that happened. It has either an Xid or a Change.
type Event struct {
	Time time.Time
	// Device is empty for an event of the node itself.
	Device gpu.Device
	Xid    *XidReport
	Change *HealthChange
}

// XidReport stands for one or more Xids of one code.
type XidReport struct {
	health.Xid
	Code, Count int
	Instance    gpu.Opt[int]
	// Workload is known where only one can have been there.
	Workload gpu.Opt[workload.Identity]
}

// HealthChange is a change of a GPU's state or of its reasons, or of the node's own reasons.
type HealthChange struct {
	health.Status
	// Previous is empty for a GPU that was not seen before.
	Previous gpu.Health
	// Cause is the driver's error, if it gave one.
	Cause string
}

// AddDriverEvents takes in what the driver reports unasked. While a pause begins, no event fails a GPU.
func (d *Decider) AddDriverEvents(now time.Time, reported []gpu.Event, pausing bool) []Event {
	var events []Event
	for _, e := range reported {
		g := d.State.GPUs[e.UUID]
		if g == nil {
			d.keepForFirstReading(e)
			continue
		}
		if e.Kind != gpu.RecoveryEvent {
			events = append(events, d.countXid(now, g, e)...)
		}
		if !pausing {
			events = append(events, d.judgeEvent(now, g, e)...)
		}
	}
	return events
}

func (d *Decider) keepForFirstReading(e gpu.Event) {
	if len(d.State.EarlyEvents) == maxEarlyEvents {
		d.State.EarlyEvents = d.State.EarlyEvents[1:]
	}
	d.State.EarlyEvents = append(d.State.EarlyEvents, e)
}

func (d *Decider) meaningOf(e gpu.Event) health.Xid {
	if e.Kind == gpu.UnavailableEvent {
		return d.Settings.Health.JudgeUnavailable(e.Xid)
	}
	return d.Settings.Health.Judge(e.Xid)
}

func (d *Decider) countXid(now time.Time, g *GPUState, e gpu.Event) []Event {
	count := g.Xids.Add(now, e)
	if count == 0 {
		return nil
	}
	report := &XidReport{Xid: d.meaningOf(e), Code: e.Xid, Count: count}
	if g.Health.MIG { // Some libraries say instance 0 where they mean none.
		report.Instance = e.Instance
	}
	report.Workload = d.State.Accounts.SoleWorkload(e.UUID, report.Instance)
	return []Event{{Time: now, Device: g.Device, Xid: report}}
}

// judgeEvent announces a failure at once. A recovery waits for the reading that bears it out.
func (d *Decider) judgeEvent(now time.Time, g *GPUState, e gpu.Event) []Event {
	if e.Kind == gpu.RecoveryEvent {
		g.Health.AddRecovery(now, e.Recovery)
		return d.announceFailure(now, g, "")
	}
	if !d.meaningOf(e).Fatal() {
		return nil
	}
	g.Health.AddFatalXid(now)
	if e.Kind == gpu.UnavailableEvent {
		return d.announceFailure(now, g, "the driver says that it can no longer be used")
	}
	return d.announceFailure(now, g, g.Cause)
}

// announce returns an event if a GPU's health has changed. One that is healthy when first seen is no news.
func (d *Decider) announce(now time.Time, g *GPUState, cause string) []Event {
	before := g.Announced
	g.Announced = g.Health.Status(&d.Settings.Health)
	if slices.Equal(before.Active(), g.Announced.Active()) || !g.Announced.State.IsVerdict() {
		return nil
	}
	change := &HealthChange{Status: g.Announced, Previous: before.State, Cause: cause}
	return []Event{{Time: now, Device: g.Device, Change: change}}
}

// announceFailure is announce, but only for a GPU that has failed.
func (d *Decider) announceFailure(now time.Time, g *GPUState, cause string) []Event {
	if g.Health.Status(&d.Settings.Health).State != gpu.Failed {
		return nil
	}
	return d.announce(now, g, cause)
}
