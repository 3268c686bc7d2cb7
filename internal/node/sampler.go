package node

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	checkEvery = time.Second
	// The driver remembers about 12 s of samples. With the checks, drains come at most 5 s apart.
	drainAfter = 3900 * time.Millisecond
	// longestWindow bounds a GPM window, whatever the interval.
	longestWindow = time.Minute
)

// deviceState is the outcome of a GPU's last reading.
type deviceState struct {
	device   gpu.Device
	fault    gpu.Fault
	cause    string
	failures []gpu.Failure
	gaps     []gpu.Problem
}

// sample owns the source. It runs outside the scrape loop, which a slow exporter can stall.
func (n *Node) sample() {
	defer close(n.stopped)
	defer n.source.Close()
	ticker := time.NewTicker(checkEvery)
	defer ticker.Stop()
	overdue := min(n.options.Interval*2+checkEvery, longestWindow)

	var lastFull, lastDrain time.Time
	var done chan<- struct{}
	for depth := gpu.Full; ; {
		now := time.Now()
		n.sweep(now, depth)
		if depth >= gpu.Drain {
			lastDrain = now
		}
		if depth == gpu.Full {
			lastFull = now
		}
		if done != nil {
			close(done)
		}

		select {
		case <-n.ctx.Done():
			return
		case done = <-n.requests:
			depth = gpu.Full
		case <-ticker.C:
			done, depth = nil, gpu.Check
			if time.Since(lastFull) > overdue {
				depth = gpu.Full
			} else if time.Since(lastDrain) > drainAfter {
				depth = gpu.Drain
			}
		}
	}
}

func (n *Node) sweep(now time.Time, depth gpu.Depth) {
	round := false
	survey := n.source.Sweep(n.ctx, depth, func(r gpu.Result) {
		n.mu.Lock()
		defer n.mu.Unlock()
		if !round {
			n.resolver.NewRound(now)
			round = true
		}
		n.observe(time.Now(), &r)
	})
	n.mu.Lock()
	defer n.mu.Unlock()
	n.survey = survey
}

func (n *Node) observe(now time.Time, r *gpu.Result) {
	d := n.devices[r.Device.UUID]
	if d == nil {
		d = &deviceState{}
		n.devices[r.Device.UUID] = d
	}
	d.device = r.Device
	if r.Fault != gpu.NoFault {
		*d = deviceState{device: r.Device, fault: r.Fault, cause: r.Cause}
		n.ledger.Fault(now, r.Device)
		return
	}
	if r.Reading.Full {
		*d = deviceState{device: r.Device, failures: r.Reading.Failures, gaps: r.Reading.Gaps}
	}
	n.ledger.Observe(now, r.Device, &r.Reading, n.owners())
}

func (n *Node) owners() account.Owners {
	if n.noPIDs != nil {
		return nil
	}
	return n.resolver.Lookup
}
