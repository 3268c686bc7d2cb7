// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"context"
	"slices"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

const (
	// checkEvery is how often a source that is not settled is looked after, and the pause file looked for.
	checkEvery = time.Second
	// drainAfter is well within the 12 s or so for which the driver remembers its samples.
	drainAfter = 4 * time.Second
	// longestWindow bounds a GPM window, whatever the interval.
	longestWindow = time.Minute
)

// poller owns the source, and polls it in a goroutine of its own, because a slow exporter can stall the scrapes.
type poller struct {
	node      *Node
	pauseFile string
	source    source.Source
	inventory *inventory.Inventory
	lastState gpu.NodeState

	// requests asks for a full poll. Each channel is closed when that is done.
	requests   chan chan struct{}
	requesting sync.Mutex
	stopped    chan struct{}

	// polling is the context of the polls, which interrupt ends for a pause.
	polling   context.Context
	interrupt context.CancelFunc
}

func newPoller(n *Node, cfg *Config) *poller {
	selection, _ := cfg.Devices.selection() // Check has seen its errors.
	p := &poller{
		node:      n,
		pauseFile: cfg.NVML.PauseFile,
		inventory: inventory.New(selection),
		requests:  make(chan chan struct{}, 1),
		stopped:   make(chan struct{}),
	}
	p.source = newSource(cfg, n.options, p.inventory, sink{poller: p, Counters: n.options.Counters})
	return p
}

// pollNow returns after a full poll, or when ctx ends. If a poll is under way, that is the next.
func (p *poller) pollNow(ctx context.Context) {
	select {
	case <-p.nextPoll():
	case <-ctx.Done():
	}
}

// nextPoll asks for a full poll, and returns a channel that is closed when that is done. Callers share one request.
func (p *poller) nextPoll() <-chan struct{} {
	p.requesting.Lock()
	defer p.requesting.Unlock()
	done := make(chan struct{})
	select {
	case done = <-p.requests:
	default:
	}
	p.requests <- done
	return done
}

func (p *poller) run(ctx context.Context) {
	defer close(p.stopped)
	for ctx.Err() == nil {
		if p.node.gatherer.paused(ctx) {
			p.waitOutPause(ctx)
			continue
		}
		p.polling, p.interrupt = context.WithCancel(ctx)
		var watcher sync.WaitGroup
		watcher.Go(p.watchForPause)
		p.pollUntilInterrupted()
		watcher.Wait()
		_ = p.source.Release() // A pause reports a worker that will not go, and at shutdown nothing can be done.
	}
}

// schedule says when the poller must act by itself.
type schedule struct {
	// overdue is how long it leaves full polls to the scrapes.
	overdue             time.Duration
	lastFull, lastDrain time.Time
}

func (s *schedule) note(depth gpu.Depth) {
	if depth >= gpu.Drain {
		s.lastDrain = time.Now()
	}
	if depth == gpu.Full {
		s.lastFull = time.Now()
	}
}

func (s *schedule) wait(settled bool) time.Duration {
	wait := min(time.Until(s.lastDrain.Add(drainAfter)), time.Until(s.lastFull.Add(s.overdue)))
	if !settled {
		wait = min(wait, checkEvery)
	}
	// A poll that took longer than that must still leave a gap.
	return max(wait, checkEvery/10)
}

func (s *schedule) due() gpu.Depth {
	switch {
	case time.Since(s.lastFull) >= s.overdue:
		return gpu.Full
	case time.Since(s.lastDrain) >= drainAfter:
		return gpu.Drain
	default:
		return gpu.Check
	}
}

func (p *poller) pollUntilInterrupted() {
	s := schedule{overdue: min(2*p.node.options.Interval+checkEvery, longestWindow)}
	s.note(gpu.Full)
	p.takeCensus(false) // A GPU may have been given away since it was last read.
	settled := p.poll(gpu.Full)
	for {
		select {
		case <-p.polling.Done():
			return
		case done := <-p.requests:
			s.note(gpu.Full)
			settled = p.poll(gpu.Full)
			close(done)
		case <-time.After(s.wait(settled)):
			depth := s.due()
			s.note(depth)
			settled = p.poll(depth)
		}
	}
}

func (p *poller) poll(depth gpu.Depth) (settled bool) {
	if depth != gpu.Check {
		p.inventory.SetSuspended(p.node.gatherer.suspendedGPUs(p.polling, p.inventory.BusIDs()))
	}
	if depth == gpu.Full {
		p.clearIfAsked()
	}
	p.node.gatherer.beginPoll()
	status := p.source.Poll(p.polling, depth)
	if status.State != gpu.NodeOK || slices.Contains(status.Unidentified, gpu.Failed) {
		p.interruptIfPaused()
	}
	if depth == gpu.Full || status.State != p.lastState {
		p.takeCensus(status.State == gpu.NodeOK || status.State == gpu.NoGPU)
	}
	p.lastState = status.State
	if p.polling.Err() == nil {
		known := p.inventory.State()
		p.node.announce(func(d *decide.Decider) []decide.Event { return d.EndPoll(time.Now(), status, known) })
	}
	return status.Settled
}

func (p *poller) clearIfAsked() {
	touched := p.node.gatherer.clearFileTouched(p.polling)
	if touched.IsZero() {
		return
	}
	var cleared bool
	p.node.update(func(d *decide.Decider) { cleared = d.Clear(time.Now(), touched, p.inventory) })
	if cleared {
		p.node.options.Logger.Info("The faults from before health.clear_file was touched are cleared", zap.Time("touched", touched))
	}
}

func (p *poller) takeCensus(driverAnswers bool) {
	bus := p.node.gatherer.busGPUs(p.polling, p.inventory.Devices(), driverAnswers)
	p.node.update(func(d *decide.Decider) { d.AddCensus(p.inventory.Census(bus, d.LoggedLosses())) })
}

// watchForPause interrupts the polls, which may be waiting for the driver.
func (p *poller) watchForPause() {
	for p.pauseFile != "" {
		select {
		case <-p.polling.Done():
			return
		case <-time.After(checkEvery):
			p.interruptIfPaused()
		}
	}
}

// interruptIfPaused is also for when a fault is found. An operator who does not wait for a pause to begin has not
// broken the GPU.
func (p *poller) interruptIfPaused() {
	if p.node.gatherer.paused(p.polling) {
		p.interrupt()
	}
}

func (p *poller) waitOutPause(ctx context.Context) {
	logger := p.node.options.Logger
	logger.Info("Paused: the driver is left alone while the pause file exists", zap.String("path", p.pauseFile))
	for p.node.gatherer.paused(ctx) {
		var problems []gpu.Problem
		if err := p.source.Release(); err != nil {
			problems = append(problems, gpu.Explain("pause", "The driver is still open", err).WithRemedy("Reboot the node"))
		}
		p.node.update(func(d *decide.Decider) { d.Pause(problems...) })
		select {
		case <-ctx.Done():
			return
		case done := <-p.requests:
			close(done)
		case <-time.After(checkEvery):
		}
	}
	logger.Info("Resumed: the pause file is gone")
	p.node.update(func(d *decide.Decider) { d.Resume(time.Now()) })
}
