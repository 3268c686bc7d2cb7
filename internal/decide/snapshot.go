// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Identity says which node this is.
type Identity struct {
	Name       string
	Addresses  []string
	Kubernetes bool
}

// Claims are the providers' reports, and what is needed to make sense of them.
type Claims struct {
	Reports []allocation.Report
	Names   workload.Directory
	// Owners has the processes of the reports' slots.
	Owners workload.Owners
}

// Scrape is what is gathered for one snapshot, apart from the readings.
type Scrape struct {
	// Began is when the Collector asked.
	Began    time.Time
	Identity Identity
	Claims
	Users  workload.UserNames
	System host.Usage
	// Problems are those of the gathering. WorkloadProblems matter only on a node that has GPUs.
	Problems, WorkloadProblems []gpu.Problem
}

// Snapshot is a node over the interval since the last snapshot.
type Snapshot struct {
	Identity
	// Start is when the node was first watched.
	Start, Time time.Time
	State       gpu.NodeState
	Verdict     Verdict
	GPUs        []account.GPU
	// Unidentified holds the state of each GPU that is there and not in GPUs, because it has never said who it is.
	Unidentified []gpu.Health
	System       host.Usage
	Summary      account.Summary
	Bills        account.Bills
	// Ends are the events of the workloads that have ended.
	Ends []Event
	// AwaitsNames says that a new pod is left out until its names can be read.
	AwaitsNames bool
	// Problems say what is missing, and why.
	Problems []gpu.Problem
}

// EndInterval returns the snapshot that answers a scrape.
func (d *Decider) EndInterval(now time.Time, scrape *Scrape) *Snapshot {
	state := &d.State
	s := &Snapshot{
		Identity:     scrape.Identity,
		Start:        state.Start,
		Time:         now,
		State:        state.Status.State,
		Unidentified: state.Status.Unidentified,
		System:       scrape.System,
	}

	// An answer given during this scrape always counts, and carries its own time.
	answersLast := max(2*d.Settings.Interval, now.Sub(scrape.Began))
	health := d.healthOfGPUs(now.Add(-answersLast))
	s.Verdict = d.verdict(now, now.Add(-answersLast))
	table := state.Allocations.Merge(scrape.Reports, d.nodeFor(now, &scrape.Claims))
	records := state.Accounts.EndInterval(now, health, &table)
	for i := range records {
		nameUsers(&records[i], scrape.Users)
		s.Ends = append(s.Ends, endEvents(records[i].Device, records[i].Ended)...)
	}
	if overflowed := state.Accounts.Tenants.Charge(now, records); overflowed {
		table.Problems = append(table.Problems, tooManyTenants)
	}
	s.AwaitsNames = table.AwaitsNames
	s.Bills = state.Accounts.Tenants.Bills(now)

	s.GPUs = slices.DeleteFunc(records, func(g account.GPU) bool { return g.Health == "" })
	for i := range s.GPUs {
		state.GPUs[s.GPUs[i].Device.UUID].addHealthTo(&s.GPUs[i], now)
	}
	if len(s.GPUs) == 0 { // Nothing is missing because of them.
		table.Problems = nil
	}

	// During the first poll only some GPUs are known, and without a driver only those that failed earlier.
	firstPoll := s.State == ""
	if !firstPoll && s.State != gpu.NoDriver {
		s.Summary = account.Summarize(s.GPUs, s.Unidentified, table.Pending)
	}
	if firstPoll && slices.ContainsFunc(s.GPUs, func(g account.GPU) bool { return g.Read }) {
		s.State = gpu.NodeOK
	}
	s.Problems = slices.Concat(
		d.driverProblems(), d.nodeProblems(), d.kernelLogProblems(now),
		d.workloadProblems(s.GPUs, scrape), table.Problems, scrape.Problems,
	)
	return s
}

func (d *Decider) nodeFor(now time.Time, claims *Claims) allocation.Node {
	accounts := &d.State.Accounts
	return allocation.Node{Time: now, GPUs: accounts.GPUs(), Names: claims.Names, Owners: claims.Owners, Sightings: accounts.Sightings()}
}

// UpdateHolders takes in a change of holders between two scrapes. It reports whether a new pod still awaits its names.
func (d *Decider) UpdateHolders(now time.Time, claims *Claims) bool {
	node := d.nodeFor(now, claims)
	node.BetweenScrapes = true
	table := d.State.Allocations.Merge(claims.Reports, node)
	d.State.Accounts.Hold(now, &table)
	return table.AwaitsNames
}

// healthOfGPUs returns the state of each GPU that is to be reported. An answer from before since no longer counts.
func (d *Decider) healthOfGPUs(since time.Time) map[string]gpu.Health {
	states := map[string]gpu.Health{}
	if d.State.Status.State == gpu.Paused {
		return states
	}
	for uuid, g := range d.State.GPUs {
		state := g.healthSince(since)
		if state == gpu.Failed || d.State.Status.State != gpu.NoDriver {
			states[uuid] = state
		}
	}
	return states
}

// healthSince keeps a failure until the GPU shows that it is over. Any other verdict needs an answer to stand on.
func (g *GPUState) healthSince(since time.Time) gpu.Health {
	switch {
	case g.Announced.State == gpu.Failed:
		return gpu.Failed
	case g.Fault == gpu.Suspended:
		return gpu.Asleep
	case g.Fault != gpu.NoFault || g.AnsweredAt.Before(since):
		return gpu.Unknown
	default:
		return g.Announced.State
	}
}

func (g *GPUState) addHealthTo(record *account.GPU, now time.Time) {
	record.Xids = g.Xids.Report(now)
	record.LastXid = g.Xids.Last
	if !record.Health.IsVerdict() {
		return
	}
	record.Issues = g.Announced.Issues
	record.HealthTime = g.AnsweredAt
	if record.Health == gpu.Failed {
		record.HealthTime = now
	}
}

func nameUsers(g *account.GPU, users workload.UserNames) {
	for i := range g.Workloads {
		w := &g.Workloads[i]
		w.Identity.User = users.Of(w.Identity.UserID)
		for j := range w.Processes {
			p := &w.Processes[j]
			p.Owner = users.Of(p.OwnerID)
		}
	}
}
