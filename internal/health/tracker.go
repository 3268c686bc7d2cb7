// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// staleAfter is how long a finding stands while readings lack its fields, so that one failed call clears nothing.
const staleAfter = 5 * time.Minute

// Tracker is what is remembered of one GPU's health. It is plain data, and its zero value knows nothing.
type Tracker struct {
	// Seen says that there has been a reading, a fault or a fatal event.
	Seen bool
	// Fault is why the last poll gave no reading, if it gave none.
	Fault gpu.Fault
	// Findings holds what the readings have said about each reason.
	Findings map[Reason]Finding
	// FatalXid is unknown where Xids are not heard.
	FatalXid gpu.Opt[bool]
	// Recovery is what an event has said that the GPU needs.
	Recovery gpu.Recovery
	// FabricPendingSince is zero unless the GPU is waiting for its fabric.
	FabricPendingSince time.Time

	MIG bool
	// MostLinks is the most NVLinks that were up together since MIG was last turned on or off.
	MostLinks float64
	// Energy is the driver's last total. It falls when the GPU is reset.
	Energy gpu.Num
}

// Finding is whether a reason held, and when a reading last said so.
type Finding struct {
	Active bool
	Time   time.Time
}

// AddFault records that the GPU gave no reading. What its last one said is no longer known.
func (t *Tracker) AddFault(fault gpu.Fault) {
	t.Seen = true
	t.Fault = fault
}

// AddFatalXid records an Xid that fails the GPU until it is reset.
func (t *Tracker) AddFatalXid() {
	t.Seen = true
	t.FatalXid = gpu.Some(true)
}

// AddRecovery records what the driver says, in an event, that the GPU needs.
func (t *Tracker) AddRecovery(recovery gpu.Recovery) {
	if recovery == gpu.OtherRecovery {
		return
	}
	t.Recovery = recovery
	t.Seen = t.Seen || recovery != gpu.NoRecovery
}

// ForgetEvents is for when the GPU has been reset, or its operator has had the chance to reset it.
func (t *Tracker) ForgetEvents() {
	t.FatalXid.V = false
	t.Recovery = gpu.NoRecovery
}

// AddReading takes in a full reading. gracePeriod is how long a state that can pass by itself must last to be a fault.
func (t *Tracker) AddReading(now time.Time, r *gpu.Reading, gracePeriod time.Duration) {
	if t.wasReset(r.Values) {
		t.ForgetEvents()
	}
	t.Seen = true
	t.Fault = gpu.NoFault
	t.FatalXid.OK = t.FatalXid.V || r.Listening
	t.Energy = r.Values[gpu.EnergyTotal].Or(t.Energy)
	if r.MIG != t.MIG { // MIG turns NVLink off.
		t.MIG = r.MIG
		t.MostLinks = 0
	}
	links := r.Values[gpu.NVLinksUp]
	t.MostLinks = max(t.MostLinks, links.V)

	for _, rule := range rules {
		active := anySet(r.Values, rule.fields)
		switch rule.reason {
		case linkDown:
			active = gpu.When(links.OK, links.V < t.MostLinks)
		case fabricNotReady:
			active = t.judgeFabric(now, active, gracePeriod)
		default:
		}
		t.updateFinding(now, rule.reason, active)
	}
}

// wasReset looks for what follows a reset, since nothing says that there has been one.
func (t *Tracker) wasReset(v gpu.Values) bool {
	energy := v[gpu.EnergyTotal]
	countersRestarted := energy.OK && energy.V < t.Energy.V
	resetNoLongerRequired := t.Findings[resetRequired].Active && v[gpu.ResetRequired] == gpu.Some(0.0) && !v.Is(gpu.RebootRequired)
	backWithoutCounters := (t.Fault == gpu.Lost || t.Fault == gpu.NeedsReset) && !energy.OK
	return countersRestarted || resetNoLongerRequired || backWithoutCounters
}

// anySet is unknown if none of the fields is known.
func anySet(values gpu.Values, fields []gpu.Field) gpu.Opt[bool] {
	var set gpu.Opt[bool]
	for _, field := range fields {
		if values[field].OK {
			set = gpu.Some(set.V || values.Is(field))
		}
	}
	return set
}

// judgeFabric allows for the time that a registration takes after a boot or a reset.
func (t *Tracker) judgeFabric(now time.Time, pending gpu.Opt[bool], gracePeriod time.Duration) gpu.Opt[bool] {
	switch {
	case !pending.OK:
		return pending
	case !pending.V:
		t.FabricPendingSince = time.Time{}
		return pending
	case t.FabricPendingSince.IsZero():
		t.FabricPendingSince = now
	}
	return gpu.When(now.Sub(t.FabricPendingSince) >= gracePeriod, true)
}

func (t *Tracker) updateFinding(now time.Time, reason Reason, active gpu.Opt[bool]) {
	if t.Findings == nil {
		t.Findings = map[Reason]Finding{}
	}
	if active.OK {
		t.Findings[reason] = Finding{Active: active.V, Time: now}
	} else if now.Sub(t.Findings[reason].Time) > staleAfter {
		delete(t.Findings, reason)
	}
}

// Status is the GPU's health now.
func (t *Tracker) Status() Status {
	if !t.Seen {
		return Status{}
	}
	s := Status{State: gpu.Healthy, Issues: make([]Issue, 0, len(rules))}
	for _, rule := range rules {
		active := t.judge(rule)
		if active.OK {
			s.Issues = append(s.Issues, Issue{Reason: rule.reason, Active: active.V, Meaning: rule.meaning, Remedy: rule.remedy})
		}
		if active.V && s.State == gpu.Healthy {
			s.State = rule.state
		}
	}
	return s
}

// judge says whether a rule's reason holds. That is unknown where nothing was listening for it.
func (t *Tracker) judge(r rule) gpu.Opt[bool] {
	switch {
	case r.reason == fatalXid:
		return t.FatalXid
	case r.reason == resetRequired && t.Recovery == gpu.ResetRecovery:
		return gpu.Some(true)
	case r.reason == rebootRequired && t.Recovery == gpu.RebootRecovery:
		return gpu.Some(true)
	case r.fault != gpu.NoFault && r.fault == t.Fault:
		return gpu.Some(true)
	case r.fault != gpu.NoFault && r.fields == nil:
		return gpu.Some(false)
	case t.Fault != gpu.NoFault:
		return gpu.Opt[bool]{}
	default:
		finding, known := t.Findings[r.reason]
		return gpu.When(known, finding.Active)
	}
}
