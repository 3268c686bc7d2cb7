// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

const (
	// maxUnclaimed bounds the entries that wait for their GPU. Each stands for any number of like messages.
	maxUnclaimed = 4096
	// recentXid is how old an Xid may be, and still be taken for one that no earlier collector has counted.
	recentXid = 5 * time.Minute
	// backlogWait is how long the node's verdict waits for the kernel log to be read.
	backlogWait = 30 * time.Second
	// overrunShown is how long the loss of records is reported.
	overrunShown = 10 * time.Minute
)

// KernelLog is how far the kernel log has been read.
type KernelLog struct {
	Cursor gpu.LogCursor
	// ReadUntil is a time that the records after Cursor are known to follow.
	ReadUntil time.Time
	// Unclaimed are about addresses at which no GPU is known, so far or at all.
	Unclaimed []gpu.LogEntry

	// Following says that it has been read to its end, and is being listened to. Problem is why it cannot be.
	Following bool
	Problem   gpu.Opt[gpu.Problem]
	OverrunAt time.Time
}

// AddKernelLog takes in a stretch of the kernel log.
func (d *Decider) AddKernelLog(now time.Time, batch gpu.LogBatch) []Event {
	log := &d.State.KernelLog
	log.Cursor = batch.Cursor
	log.Problem = gpu.Opt[gpu.Problem]{}
	log.Following = log.Following || batch.CaughtUp
	if batch.Overrun {
		log.OverrunAt = now
	}
	var events []Event
	for _, entry := range batch.Entries {
		if entry.Time.Before(log.ReadUntil) {
			entry.Time = log.ReadUntil
		}
		events = append(events, d.addLogEntry(now, entry)...)
	}
	return append(events, d.announceNode(now)...)
}

// LoseKernelLog says that the kernel log cannot be read.
func (d *Decider) LoseKernelLog(problem gpu.Problem) {
	d.State.KernelLog.Following = false
	d.State.KernelLog.Problem = gpu.Some(problem)
}

func (d *Decider) addLogEntry(now time.Time, entry gpu.LogEntry) []Event {
	if entry.Kind == gpu.LoggedSXid {
		if entry.Time.After(d.State.ClearedAt) {
			d.State.Node.AddSXid(health.SXid{Code: entry.Code, BusID: entry.BusID, Time: entry.Time})
		}
		report := &SXidReport{BusID: entry.BusID, Code: entry.Code, Count: entry.Count, SaysFatal: entry.Fatal.V}
		return []Event{{Time: entry.Time, SXid: report}}
	}
	for _, g := range d.State.GPUs {
		if entry.IsAbout(g.Device) {
			return d.addLogEntryOf(now, g, entry)
		}
	}
	log := &d.State.KernelLog
	log.Unclaimed = gpu.FoldEntry(log.Unclaimed, entry)
	if len(log.Unclaimed) > maxUnclaimed {
		log.Unclaimed = log.Unclaimed[1:]
	}
	return nil
}

// claimLogEntries gives a GPU what the kernel log has said about its address before it was known.
func (d *Decider) claimLogEntries(now time.Time, g *GPUState) []Event {
	var events []Event
	log := &d.State.KernelLog
	isIts := func(entry gpu.LogEntry) bool { return entry.IsAbout(g.Device) }
	for _, entry := range log.Unclaimed {
		if isIts(entry) {
			events = append(events, d.addLogEntryOf(now, g, entry)...)
		}
	}
	log.Unclaimed = slices.DeleteFunc(log.Unclaimed, isIts)
	return events
}

// addLogEntryOf leaves out a failed start. Whether the GPU has started since is for its readings to say.
func (d *Decider) addLogEntryOf(now time.Time, g *GPUState, entry gpu.LogEntry) []Event {
	cfg := &d.Settings.Health
	if entry.Kind == gpu.OffBus && cfg.Judge(gpu.OffBusXid).Fatal() {
		return d.addFatalXid(now, g, entry.Time, "the kernel log says that it has fallen off the bus")
	}
	if entry.Kind != gpu.LoggedXid {
		return nil
	}

	notice := health.XidNotice{Source: health.FromKernelLog, Code: entry.Code, Count: entry.Count, Time: entry.Time}
	notice.MayBeRecounted = entry.Backlog && !d.Settings.Stored && now.Sub(entry.Time) > recentXid
	meaning := cfg.JudgeLine(entry.Code, entry.Fatal)
	events := d.countXid(now, g, notice, meaning, entry.Instance)
	if entry.Backlog && len(events) > 0 { // Whoever is there now may have come since.
		events[0].Xid.Workload.OK = false
	}
	if entry.Recovery.OK && !slices.Contains(cfg.IgnoreXids, entry.Code) {
		events = append(events, d.addRecovery(now, g, entry.Time, entry.Recovery.V)...)
	}
	if meaning.Fatal() {
		events = append(events, d.addFatalXid(now, g, entry.Time, g.Cause)...)
	}
	return events
}

// LoggedLosses returns the addresses at which the kernel log has a GPU that was lost or did not start, and at which no
// GPU is known.
func (d *Decider) LoggedLosses() []string {
	var busIDs []string
	for _, entry := range d.State.KernelLog.Unclaimed {
		isLoss := entry.Kind != gpu.LoggedXid || entry.Code == gpu.OffBusXid
		if isLoss && entry.Time.After(d.State.ClearedAt) && !slices.Contains(busIDs, entry.BusID) {
			busIDs = append(busIDs, entry.BusID)
		}
	}
	return busIDs
}

// awaitsKernelLog reports whether a fault may still be waiting in the part that has not been read.
func (d *Decider) awaitsKernelLog(now time.Time) bool {
	return d.kernelLogIsBehind() && now.Sub(d.State.Start) < backlogWait
}

func (d *Decider) kernelLogIsBehind() bool {
	return d.Settings.KernelLog != "" && !d.State.KernelLog.Following && !d.State.KernelLog.Problem.OK
}

func (d *Decider) kernelLogProblems(now time.Time) []gpu.Problem {
	log := &d.State.KernelLog
	switch {
	case len(d.State.GPUs)+len(d.State.Census.Bus.V) == 0: // It would have nothing to say.
		return nil
	case log.Problem.OK:
		return []gpu.Problem{log.Problem.V}
	case d.kernelLogIsBehind() && !d.awaitsKernelLog(now):
		cause := NoKernelLog + ": " + d.Settings.KernelLog + " does not answer"
		return []gpu.Problem{{Subject: KernelLogSubject, Cause: cause, Remedy: "Check the mount that it is on"}}
	case now.Sub(log.OverrunAt) < overrunShown:
		return []gpu.Problem{{
			Subject: "kernel log overrun",
			Cause:   "Xids may have been missed: the kernel has overwritten part of its log before that was read",
			Remedy:  "Find what floods the log, or raise log_buf_len",
		}}
	default:
		return nil
	}
}
