package node

import (
	"context"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

// providerPatience is how long a snapshot waits for providers.
const providerPatience = time.Second

// Identity says which node this is.
type Identity struct {
	Name       string
	Addresses  []string
	Kubernetes bool
}

// Snapshot is a node over the interval since the last snapshot.
type Snapshot struct {
	Identity
	// Start is when the node was first watched.
	Start, Time time.Time
	State       gpu.NodeState
	GPUs        []account.GPU
	// Unidentified holds the state of each GPU that is there and not in GPUs, because it has never said who it is.
	Unidentified []gpu.Health
	System       host.Usage
	Summary      account.Summary
	// Problems say what is missing, and why.
	Problems []gpu.Problem
}

// Collect reads the node and ends the interval. When ctx ends it returns what there is; readings that come later
// count towards the next snapshot. It returns nil once the node is closed.
func (n *Node) Collect(ctx context.Context) *Snapshot {
	n.collecting.Lock()
	defer n.collecting.Unlock()
	if n.ctx.Err() != nil {
		return nil
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(n.ctx, cancel)()

	patience, stop := context.WithTimeout(ctx, min(providerPatience, n.options.Interval/2))
	defer stop()
	n.poller.Begin(n.ctx, time.Now())
	began := time.Now()
	select {
	case <-n.requestPoll():
	case <-ctx.Done():
	}
	reports := n.poller.Collect(patience, time.Now())
	if n.ctx.Err() != nil {
		return nil
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	s := n.snapshot(began, time.Now(), reports)
	if n.options.System {
		var err error
		if s.System, err = n.system.Read(); err != nil {
			s.Problems = append(s.Problems, gpu.Warn("system metrics", "The node's CPUs or memory cannot be read: "+err.Error()+". Mount the host's /proc under root_path."))
		}
	}
	return s
}

// requestPoll returns a channel that is closed after a full poll. If one is under way, that is the next.
func (n *Node) requestPoll() <-chan struct{} {
	select {
	case <-n.requests: // An earlier scrape has given up waiting.
	default:
	}
	done := make(chan struct{})
	n.requests <- done
	return done
}

func (n *Node) snapshot(began, now time.Time, reports []allocation.Report) *Snapshot {
	s := &Snapshot{Identity: n.identity(), Start: n.start, Time: now, State: n.status.State, Unidentified: n.status.Unidentified}
	// An answer given during this scrape always counts, and carries its own time.
	health := n.health(now.Add(-max(2*n.options.Interval, now.Sub(began))))
	var table allocation.Table
	if len(health) > 0 {
		table = n.merger.Merge(reports, n.ledger.GPUs(), &tableHost{Node: n})
	}
	s.GPUs = n.ledger.EndInterval(now, health, &table)
	for i := range s.GPUs {
		g := &s.GPUs[i]
		n.devices[g.Device.UUID].describe(g, now)
	}
	// During the first poll only some GPUs are known, and without a driver only those that failed earlier.
	if s.State != "" && s.State != gpu.NoDriver {
		s.Summary = account.Summarize(s.GPUs, s.Unidentified, table.Pending)
	}
	if s.State == "" && slices.ContainsFunc(s.GPUs, func(g account.GPU) bool { return g.Read }) {
		s.State = gpu.NodeOK
	}
	s.Problems = append(n.problems(s), table.Problems...)
	return s
}
