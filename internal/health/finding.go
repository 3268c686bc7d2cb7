// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"maps"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// staleAfter is how long a finding stands without evidence, so that one failed call clears nothing.
	staleAfter = 5 * time.Minute
	// longestGap is the most that the time between two readings counts for, where a state comes and goes.
	longestGap = 2 * time.Minute
)

// wait says how a state that can pass by itself becomes a fault.
type wait uint8

const (
	noWait wait = iota
	// unbroken is for a state that must last for the whole grace period.
	unbroken
	// mostOfTheTime is for a state that comes and goes. The time with it must exceed the time without it by the grace
	// period. It then ends only after a fifth of that has been made up, so that the verdict does not flap.
	mostOfTheTime
)

// Finding is what the evidence so far says about one reason.
type Finding struct {
	// Active says that it is a fault.
	Active bool `json:"active,omitzero"`
	// Holds says that the last evidence, which came at Time, showed it.
	Holds bool      `json:"holds,omitzero"`
	Time  time.Time `json:"time"`
	// Lasted is how much of the grace period it has used.
	Lasted time.Duration `json:"lasted_ns,omitzero"`
}

// pending reports whether it will be a fault if it lasts.
func (f Finding) pending() bool { return f.Holds && !f.Active }

func (f Finding) next(now time.Time, holds bool, w wait, gracePeriod time.Duration) Finding {
	elapsed := max(now.Sub(f.Time), 0)
	if w == mostOfTheTime {
		elapsed = min(elapsed, longestGap)
	}
	next := Finding{Holds: holds, Time: now, Lasted: f.Lasted}
	switch {
	case holds && f.Holds:
		next.Lasted = min(f.Lasted+elapsed, gracePeriod)
	case holds:
	case w == mostOfTheTime:
		next.Lasted = max(f.Lasted-elapsed, 0)
	default:
		next.Lasted = 0
	}
	lastedLongEnough := w == noWait || next.Lasted >= gracePeriod
	lingers := f.Active && next.Lasted > gracePeriod*4/5
	next.Active = holds && lastedLongEnough || lingers
	return next
}

// Findings holds the reasons about which there is evidence. Its zero value is ready for use.
type Findings map[Reason]Finding

// OfNote returns those that are faults, or on their way to one. A new reading would tell the rest.
func (fs Findings) OfNote() Findings {
	ofNote := maps.Clone(fs)
	maps.DeleteFunc(ofNote, func(_ Reason, f Finding) bool { return !f.Active && !f.Holds && f.Lasted == 0 })
	return ofNote
}

// RestartGracePeriods forgets the findings that are not faults yet. It is for after a time in which nobody looked, and
// they may have passed and come again.
func (fs Findings) RestartGracePeriods() {
	maps.DeleteFunc(fs, func(_ Reason, f Finding) bool { return !f.Active })
}

func (fs *Findings) update(now time.Time, reason Reason, evidence gpu.Opt[bool], w wait, gracePeriod time.Duration) {
	if *fs == nil {
		*fs = Findings{}
	}
	finding, known := (*fs)[reason]
	switch {
	case evidence.OK:
		(*fs)[reason] = finding.next(now, evidence.V, w, gracePeriod)
	case now.Sub(finding.Time) > staleAfter:
		delete(*fs, reason)
	case known && w == mostOfTheTime:
		finding.Holds = false
		(*fs)[reason] = finding
	}
}
