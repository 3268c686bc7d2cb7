// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// sink is the source.Sink. It gathers what each input needs, and then hands that to the decider.
type sink struct {
	*poller
	Counters
}

func (s sink) Result(r gpu.Result) {
	now := time.Now()
	if r.Fault != gpu.NoFault {
		s.interruptIfPaused()
	}
	result := s.node.gatherer.completeResult(s.polling, r)
	if s.polling.Err() == nil {
		s.node.announce(func(d *decide.Decider) []decide.Event { return d.AddResult(now, result) })
	}
}

func (s sink) Answered(uuid string) {
	s.node.update(func(d *decide.Decider) { d.Answered(time.Now(), uuid) })
}

func (s sink) Stalled(problem gpu.Problem) {
	s.interruptIfPaused()
	if s.polling.Err() == nil {
		s.node.update(func(d *decide.Decider) { d.Stall(time.Now(), problem) })
	}
}

func (s sink) Events(events []gpu.Event) {
	pausing := s.node.gatherer.paused(s.node.ctx)
	s.node.announce(func(d *decide.Decider) []decide.Event { return d.AddDriverEvents(time.Now(), events, pausing) })
}
