package node

import (
	"context"
	"slices"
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
		n.polling = ctx
		n.interrupt = interrupt
		var watcher sync.WaitGroup
		watcher.Go(func() { n.watchForPause(ctx, interrupt) })
		n.sampleUntil(ctx)
		watcher.Wait()
		_ = n.source.Release() // A pause reports a worker that will not go, and at shutdown nothing can be done.
	}
}

func (n *Node) sampleUntil(ctx context.Context) {
	timer := time.NewTimer(checkEvery)
	defer timer.Stop()
	overdue := min(n.options.Interval*2+checkEvery, longestWindow)

	var lastFull, lastDrain time.Time
	var done chan<- struct{}
	for depth := gpu.Full; ; {
		now := time.Now()
		settled := n.poll(ctx, depth)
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
		// A poll that took longer than that must still leave a gap.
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

func (n *Node) poll(ctx context.Context, depth gpu.Depth) (settled bool) {
	if depth != gpu.Check && !n.cfg.replays() {
		n.inventory.SetSuspended(n.findSuspended())
	}
	n.mu.Lock()
	n.roundBegan = time.Time{}
	n.mu.Unlock()

	status := n.source.Poll(ctx, depth)
	if status.State != gpu.NodeOK || slices.Contains(status.Unidentified, gpu.Failed) {
		n.interruptIfPaused()
	}
	n.mu.Lock()
	defer n.mu.Unlock()
	if ctx.Err() == nil {
		n.setStatus(status)
	}
	return status.Settled
}

// findSuspended says, by bus id, whether each GPU of the node is asleep.
func (n *Node) findSuspended() map[string]bool {
	host := n.cfg.host()
	suspended := map[string]bool{}
	for _, busID := range append(host.DriverGPUs(), n.inventory.BusIDs()...) {
		if _, seen := suspended[busID]; !seen {
			suspended[busID] = host.Suspended(busID)
		}
	}
	return suspended
}

// setStatus takes in the state of the node. Without a working driver, no GPU's last reading stands.
func (n *Node) setStatus(status gpu.Status) {
	n.status = status
	if !status.State.IsOutage() {
		return
	}
	for _, d := range n.devices {
		d.answeredAt = time.Time{}
		n.ledger.AddFault(time.Now(), d.device)
	}
}

func (n *Node) observation(device gpu.Device, r *gpu.Reading) account.Observation {
	owners := workload.Owners{Known: n.noPIDs == nil, ByPID: map[int]workload.Process{}}
	lookUp := func(pid int) {
		if n.cfg.replays() { // Its PIDs are another machine's.
			owners.ByPID[pid] = workload.Process{PID: pid, Workload: workload.Identity{Kind: workload.Host}}
		} else if process, found := n.resolver.Lookup(pid); found {
			owners.ByPID[pid] = process
		}
	}
	for _, p := range r.Processes {
		lookUp(p.PID)
	}
	for _, s := range r.Samples {
		lookUp(s.PID)
	}
	return account.Observation{Device: device, Reading: r, Owners: owners, DriverCounters: n.options.DriverCounters, Booted: n.booted}
}
