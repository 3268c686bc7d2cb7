// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

const (
	// maxWaitingEvents bounds the events that wait for their GPU's first reading, and those that wait for their line.
	maxWaitingEvents = 1000
	// lineWait is how long the kernel log gets to bring the line of an Xid whose code does not say how grave it is.
	lineWait = 3 * time.Second
)

// HeldEvent is an Xid that waits for its line in the kernel log.
type HeldEvent struct {
	gpu.Event
	Time time.Time
}

// AddDriverEvents takes in what the driver reports unasked. While a pause begins, no event fails a GPU.
func (d *Decider) AddDriverEvents(now time.Time, reported []gpu.Event, pausing bool) []Event {
	var events []Event
	for _, e := range reported {
		g := d.State.GPUs[e.UUID]
		needsLine := e.Kind == gpu.XidEvent && gpu.XidNeedsItsLine(e.Xid) && d.State.KernelLog.Following
		switch {
		case g == nil:
			d.keepForFirstReading(e)
		case pausing:
			events = append(events, d.countEvent(now, g, e, now)...)
		case needsLine && len(d.State.HeldEvents) < maxWaitingEvents:
			d.State.HeldEvents = append(d.State.HeldEvents, HeldEvent{Event: e, Time: now})
		default:
			events = append(events, d.countEvent(now, g, e, now)...)
			events = append(events, d.judgeEvent(now, g, e, now)...)
		}
	}
	return events
}

func (d *Decider) keepForFirstReading(e gpu.Event) {
	if len(d.State.EarlyEvents) == maxWaitingEvents {
		d.State.EarlyEvents = d.State.EarlyEvents[1:]
	}
	d.State.EarlyEvents = append(d.State.EarlyEvents, e)
}

// releaseHeldEvents judges by their codes the Xids whose lines have not come.
func (d *Decider) releaseHeldEvents(now time.Time) []Event {
	var events []Event
	for len(d.State.HeldEvents) > 0 && now.Sub(d.State.HeldEvents[0].Time) >= lineWait {
		held := d.State.HeldEvents[0]
		d.State.HeldEvents = d.State.HeldEvents[1:]
		g := d.State.GPUs[held.UUID]
		if g == nil {
			continue
		}
		lineCame := g.Xids.WasLogged(held.Xid, held.Time)
		counted := d.countEvent(now, g, held.Event, held.Time)
		events = append(events, counted...)
		if !lineCame {
			events = append(events, d.judgeEvent(now, g, held.Event, held.Time)...)
		}
	}
	return events
}

func (d *Decider) meaningOf(e gpu.Event) health.Xid {
	if e.Kind == gpu.UnavailableEvent {
		return d.Settings.Health.JudgeUnavailable(e.Xid)
	}
	return d.Settings.Health.Judge(e.Xid)
}

func (d *Decider) countEvent(now time.Time, g *GPUState, e gpu.Event, at time.Time) []Event {
	notice := health.XidNotice{Source: health.FromXidEvent, Code: e.Xid, Count: e.Count, Time: at}
	switch {
	case e.Kind == gpu.RecoveryEvent || e.Kind == gpu.UnavailableEvent && e.Xid == 0:
		return nil
	case e.Kind == gpu.UnavailableEvent:
		notice.Source = health.FromUnavailableEvent
	}
	return d.countXid(now, g, notice, d.meaningOf(e), e.Instance)
}

func (d *Decider) countXid(now time.Time, g *GPUState, notice health.XidNotice, meaning health.Xid, instance gpu.Opt[int]) []Event {
	count := g.Xids.Add(now, notice)
	if count == 0 {
		return nil
	}
	report := &XidReport{Xid: meaning, Code: notice.Code, Count: count}
	if g.Health.MIG { // Some libraries say instance 0 where they mean none.
		report.Instance = instance
	}
	report.Workload = d.State.Accounts.SoleWorkload(g.Device.UUID, report.Instance)
	return []Event{{Time: notice.Time, Device: g.Device, Xid: report}}
}

func (d *Decider) judgeEvent(now time.Time, g *GPUState, e gpu.Event, at time.Time) []Event {
	switch {
	case e.Kind == gpu.RecoveryEvent:
		return d.addRecovery(now, g, at, e.Recovery)
	case !d.meaningOf(e).Fatal():
		return nil
	case e.Kind == gpu.UnavailableEvent:
		return d.addFatalXid(now, g, at, "the driver says that it can no longer be used")
	default:
		return d.addFatalXid(now, g, at, g.Cause)
	}
}

func (d *Decider) addFatalXid(now time.Time, g *GPUState, at time.Time, cause string) []Event {
	if at.After(d.State.ClearedAt) {
		g.Health.AddFatalXid(at)
	}
	return d.announceFailure(now, g, cause)
}

// addRecovery announces a failure at once. Its end waits for the reading that bears it out.
func (d *Decider) addRecovery(now time.Time, g *GPUState, at time.Time, recovery gpu.Recovery) []Event {
	if at.After(d.State.ClearedAt) {
		g.Health.AddRecovery(at, recovery)
	}
	return d.announceFailure(now, g, "")
}
