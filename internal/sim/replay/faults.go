// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package replay

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// releaseWithin is how soon a GPU in quarantine is read again if its first probe succeeds. Probes are not recorded, so
// that is how a fault that had passed by then is told from one that lasted.
const releaseWithin recording.Seconds = 10

// endPassingFaults keeps a passing hang or crash from lasting until its GPU's next reading, which would get it blamed.
func (p *Player) endPassingFaults(r *recording.Recording) {
	p.afterCrash = map[*recording.Entry]*recording.Entry{}
	p.crashed = map[*recording.Entry]bool{}
	for _, calls := range p.calls {
		for i := 1; i < len(calls); i++ {
			fault := calls[i-1].value
			next := &calls[i]
			recovered := fault.Outcome != "" && next.value.Outcome == ""
			if !recovered {
				continue
			}
			if fault.Outcome == recording.Crashed && next.at-fault.At < releaseWithin {
				p.afterCrash[fault] = next.value
			}
			hangEnded := nextAnswer(r, fault)
			if fault.Outcome == recording.Hung && next.at-hangEnded < releaseWithin {
				next.at = min(hangEnded, next.at)
			}
		}
	}
}

// nextAnswer is when the function of a call that failed next answered, for any GPU.
func nextAnswer(r *recording.Recording, fault *recording.Entry) recording.Seconds {
	at := slices.IndexFunc(r.Entries, func(e recording.Entry) bool {
		return e.At > fault.At && e.Function == fault.Function && e.Return == nvml.Success
	})
	if at < 0 {
		return r.Duration
	}
	return r.Entries[at].At + r.Entries[at].Took
}

// unlessCrashedBefore returns e, or the answer that followed it if e is a passing crash that has been played.
func (p *Player) unlessCrashedBefore(e *recording.Entry) *recording.Entry {
	p.mu.Lock()
	defer p.mu.Unlock()
	next := p.afterCrash[e]
	if next == nil {
		return e
	}
	if p.crashed[e] {
		return next
	}
	p.crashed[e] = true
	return e
}
