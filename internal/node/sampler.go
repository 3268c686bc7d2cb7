package node

import (
	"context"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	checkEvery = time.Second
	// The driver remembers about 12 s of samples.
	drainAfter = 4 * time.Second
	// longestWindow bounds a GPM window, whatever the interval.
	longestWindow = time.Minute
)

// sample owns the source. It runs outside the scrape loop, which a slow exporter can stall.
func (n *Node) sample() {
	defer close(n.stopped)
	for n.ctx.Err() == nil {
		if n.paused() {
			n.sitOutPause()
			continue
		}
		ctx, interrupt := context.WithCancel(n.ctx)
		var watcher sync.WaitGroup
		watcher.Go(func() { n.watchForPause(ctx, interrupt) })
		n.sampleUntil(ctx, interrupt)
		watcher.Wait()
		_ = n.source.Release() // A pause reports a worker that will not go, and at shutdown nothing can be done.
	}
}

func (n *Node) sampleUntil(ctx context.Context, interrupt func()) {
	timer := time.NewTimer(checkEvery)
	defer timer.Stop()
	overdue := min(n.options.Interval*2+checkEvery, longestWindow)

	var lastFull, lastDrain time.Time
	var done chan<- struct{}
	for depth := gpu.Full; ; {
		now := time.Now()
		settled := n.sweep(ctx, interrupt, now, depth)
		if depth >= gpu.Drain {
			lastDrain = now
		}
		if depth == gpu.Full {
			lastFull = now
		}
		if done != nil {
			close(done)
		}

		wait := min(time.Until(lastDrain.Add(drainAfter)), time.Until(lastFull.Add(overdue)))
		if !settled {
			wait = min(wait, checkEvery)
		}
		// A sweep that took longer than that must still leave a gap.
		timer.Reset(max(wait, checkEvery/10))
		select {
		case <-ctx.Done():
			return
		case done = <-n.requests:
			depth = gpu.Full
		case <-timer.C:
			done, depth = nil, gpu.Check
			if time.Since(lastFull) >= overdue {
				depth = gpu.Full
			} else if time.Since(lastDrain) >= drainAfter {
				depth = gpu.Drain
			}
		}
	}
}

func (n *Node) sweep(ctx context.Context, interrupt func(), now time.Time, depth gpu.Depth) (settled bool) {
	round := false
	survey := n.source.Sweep(ctx, depth, func(r gpu.Result) {
		// An operator who does not wait for the pause to begin has not broken the GPU.
		if r.Fault != gpu.NoFault && n.paused() {
			interrupt()
		}
		if ctx.Err() != nil {
			return
		}
		n.mu.Lock()
		defer n.mu.Unlock()
		if !round {
			n.resolver.NewRound(now)
			round = true
		}
		n.observe(time.Now(), &r)
	})
	if (survey.State != gpu.NodeOK || survey.Unidentified > 0) && n.paused() {
		interrupt()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if ctx.Err() == nil {
		n.survey = survey
	}
	return survey.Settled
}

func (n *Node) owners() account.Owners {
	switch {
	case n.cfg.replays(): // Its PIDs are another machine's.
		return func(pid int) (workload.Process, bool) {
			return workload.Process{PID: pid, Workload: workload.Identity{Kind: workload.Host}}, true
		}
	case n.noPIDs != nil:
		return nil
	default:
		return n.resolver.Lookup
	}
}
