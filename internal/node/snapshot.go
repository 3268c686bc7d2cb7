package node

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/system"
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
	// Unread counts the GPUs that are there and not in GPUs, because they cannot be identified or may not be opened.
	Unread  int
	System  system.Usage
	Summary account.Summary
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
	done := make(chan struct{})
	select {
	case n.requests <- done:
		select {
		case <-done:
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	reports := n.poller.Collect(patience, time.Now())
	if n.ctx.Err() != nil {
		return nil
	}

	n.mu.Lock()
	defer n.mu.Unlock()
	s := n.snapshot(time.Now(), reports)
	if n.options.System {
		var err error
		if s.System, err = n.system.Read(); err != nil {
			s.Problems = append(s.Problems, gpu.Warn("system metrics", "The node's CPUs or memory cannot be read: "+err.Error()+". Mount the host's /proc under root_path."))
		}
	}
	return s
}

func (n *Node) snapshot(now time.Time, reports []allocation.Report) *Snapshot {
	s := &Snapshot{Identity: n.identity(), Start: n.start, Time: now, State: n.survey.State}
	health := n.health()
	var table allocation.Table
	if len(health) > 0 {
		table = n.merger.Merge(reports, n.ledger.Cards(), &host{Node: n})
	}
	s.GPUs = n.ledger.Settle(now, health, table)
	for i := range s.GPUs {
		d := n.devices[s.GPUs[i].Device.UUID]
		s.GPUs[i].HealthTime = now
		s.GPUs[i].Issues, s.GPUs[i].Xids, s.GPUs[i].LastXid = d.status.Issues, maps.Clone(d.xids), d.lastXid
	}
	s.Unread = n.survey.Unidentified + n.survey.Forbidden + len(n.devices) - len(health)
	s.Summary = account.Summarize(s.GPUs, slices.Repeat([]gpu.Health{gpu.Failed}, n.survey.Unidentified), table.Pending)
	if s.State == "" && len(s.GPUs) > 0 { // The first sweep is still under way.
		s.State, s.Summary = gpu.NodeOK, account.Summary{}
	}
	if s.State == gpu.NoDriver { // Only GPUs that failed earlier are known, and they are not the node.
		s.Summary = account.Summary{}
	}
	s.Problems = append(n.problems(s), table.Problems...)
	return s
}
