package node

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// sink is the node as its source sees it.
type sink struct{ *Node }

func (s sink) Result(r gpu.Result) {
	if r.Fault != gpu.NoFault {
		s.interruptIfPaused()
	}
	if s.polling.Err() != nil {
		return
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	now := time.Now()
	// A PID is looked up once in a round, and a slow poll is too long for one.
	if now.Sub(s.roundBegan) > drainAfter {
		s.resolver.NewRound(now)
		s.roundBegan = now
	}
	s.observe(now, &r)
	s.hearEarly(now)
}

func (s sink) Answered(uuid string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if d := s.devices[uuid]; d != nil {
		d.answeredAt = time.Now()
	}
}

func (s sink) Stalled(p gpu.Problem) {
	s.interruptIfPaused()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.polling.Err() == nil {
		s.setStatus(gpu.Status{State: gpu.Stalled, Unidentified: s.status.Unidentified, Problems: []gpu.Problem{p}})
	}
}

func (s sink) Events(events []gpu.Event) {
	pausing := s.paused()
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, e := range events {
		s.hear(time.Now(), e, pausing)
	}
}

func (s sink) CallFailed(call string) { s.options.Observer.CallFailed(call) }

func (s sink) WorkerRestarted() { s.options.Observer.WorkerRestarted() }
