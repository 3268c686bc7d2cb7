package account

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// forgetAfter is how long a workload's counters are kept while its GPU cannot be read.
const forgetAfter = time.Hour

// tenantAccount is what is kept about a tenant from one interval to the next.
type tenantAccount struct {
	identity workload.Identity
	profile  string
	start    time.Time
	seen     time.Time
	// open says that it is owed another record.
	open bool
	// holding and share are those of its last record.
	holding   *allocation.Allocation
	share     gpu.Num
	unmanaged bool

	held, compute, joules gpu.Num
}

// settlement works out one GPU's workloads for one interval.
type settlement struct {
	*meter
	now   time.Time
	gpu   *GPU
	table *allocation.Table
}

func (s *settlement) run(holdings []allocation.Allocation) {
	tenants := s.gather(holdings)
	s.gpu.Held = gpu.Num{OK: s.table.Complete || len(holdings) > 0}
	for i := range s.gpu.Instances {
		s.gpu.Instances[i].Held = gpu.Num{OK: s.table.Complete}
	}
	for len(tenants) > 0 {
		n := 1
		for n < len(tenants) && tenants[n].key.instance == tenants[0].key.instance {
			n++
		}
		s.settlePlace(tenants[:n])
		tenants = tenants[n:]
	}
	for key, a := range s.accounts {
		if !a.open || s.now.Sub(a.seen) > forgetAfter {
			delete(s.accounts, key)
		}
	}
}

func (s *settlement) settlePlace(tenants []*tenant) {
	g, id := s.gpu, tenants[0].key.instance
	p := place{tenants: tenants, presence: &s.presence, instance: id.OK}
	var profile string
	instance := slices.IndexFunc(g.Instances, func(in Instance) bool { return id == gpu.Some(in.ID) })
	if id.OK {
		if at := slices.IndexFunc(s.layout, func(in gpu.Instance) bool { return in.ID == id.V }); at >= 0 {
			p.share, profile = s.layout[at].Share, s.layout[at].Profile
		}
		if instance >= 0 {
			in := &g.Instances[instance]
			sm := in.Activity.Get(gpu.SMActive)
			p.busy, p.seconds = gpu.Product(sm.Mean(), in.Share), sm.Seconds
			p.memoryUsed, p.memoryTotal, p.activity = in.MemoryUsed, in.MemoryTotal, in.Activity
		}
	} else if p.share, p.split = gpu.Some(1.0), len(s.layout) > 0; g.Read && !s.latest.MIG {
		p.busy, p.seconds = g.Busy, g.Activity.Get(gpu.Busy).Seconds
		p.memoryUsed, p.memoryTotal, p.activity = g.Values[gpu.MemoryUsed], g.Values[gpu.MemoryTotal], g.Activity
	}
	if g.Read {
		p.divide()
	}

	held := gpu.Some(0.0)
	for _, t := range tenants {
		w := s.book(t, &p, profile)
		g.Workloads = append(g.Workloads, w)
		if t.holding != nil {
			held, g.Held = gpu.Sum(held, t.holding.Share), gpu.Sum(g.Held, w.Share)
		}
	}
	if instance >= 0 && (held.V > 0 || !held.OK) {
		g.Instances[instance].Held = held
	}
}

// book adds a tenant's interval to its counters, and returns its record.
func (s *settlement) book(t *tenant, p *place, profile string) Workload {
	a, first := t.account, t.account == nil
	if first {
		a = &tenantAccount{identity: t.identity, profile: profile, start: s.now}
		s.accounts[t.key] = a
	}
	// What was known stays, since resource attributes must not change. Only the container's id follows a restart.
	if a.identity = a.identity.Complete(t.identity); t.identity.ContainerID != "" {
		a.identity.ContainerID = t.identity.ContainerID
	}
	w := Workload{
		Identity: a.identity, Instance: t.key.instance, Profile: a.profile, Start: a.start,
		Ended:  t.holding == nil && !t.running(),
		Memory: t.memory, Disputed: t.disputed, Compute: t.compute, SM: t.sm, Tensor: t.tensor,
		Processes: processRecords(t, p),
	}
	s.describeHolding(&w, t, a, p)
	if s.gpu.Read {
		s.count(&w, t, a, p)
	}
	// A workload that came and went within one interval still needs a second record, to show what it used.
	a.open, a.seen, a.share = !w.Ended || first, s.now, w.Share
	if !w.Ended {
		a.holding = t.holding
	}
	return w
}

func (s *settlement) describeHolding(w *Workload, t *tenant, a *tenantAccount, p *place) {
	h := t.holding
	switch {
	case h != nil:
		w.Share, w.Limits, a.unmanaged = gpu.Product(h.Share, p.share), h.Limits, false
	case w.Ended && a.holding != nil:
		h, w.Share = a.holding, gpu.Product(a.share, gpu.Some(0.0))
	default:
		// A provider's outage does not make it any more managed than it was.
		if a.unmanaged = a.unmanaged || s.table.Complete && !t.unmatched && !p.heldByPodOf(t); a.unmanaged {
			w.Mode = allocation.Unmanaged
		}
		return
	}
	w.Mode, w.Provider, w.XGPU = h.Mode, h.Provider, h.Mode == allocation.XGPU && h.Limits.Memory.OK
	// The device plugin's ids look alike under time-slicing and MPS.
	if h.Mode == allocation.TimeSlicing && s.presence.hasMPSClients() {
		w.Mode = allocation.MPS
	}
}

// count advances the counters. They read 0 in a workload's first record, and what it used before then shows in its
// second, because a backend sees only the increases between records.
func (s *settlement) count(w *Workload, t *tenant, a *tenantAccount, p *place) {
	first := t.account == nil
	// An interval is charged to whoever held the device at its start.
	share := a.share
	if first && t.anyUse(func(u *use) bool { return u.early }) {
		share = w.Share
	}
	seconds := p.seconds
	if seconds == 0 { // It is held whether or not its compute can be measured.
		seconds = s.interval.seconds
	}
	advance := func(total *gpu.Num, rate gpu.Num, amount float64) gpu.Num {
		if rate.OK {
			*total = gpu.Some(total.V + rate.V*amount)
		}
		switch {
		case !rate.OK && !w.Ended:
			return gpu.Num{}
		case first:
			return gpu.Num{OK: total.OK}
		default:
			return *total
		}
	}
	w.HeldSeconds = advance(&a.held, share.Or(gpu.Num{OK: w.Share.OK}), seconds)
	// A single reading, the device's or a provider's, says nothing about the rest of the interval.
	metered := t.measured && (p.seconds > 0 || s.interval.seconds == 0)
	w.ComputeSeconds = advance(&a.compute, gpu.Num{V: t.compute.V, OK: metered}, p.seconds)
	if s.gpu.Values[gpu.EnergyTotal].OK || w.Ended {
		whole := t.energyShare.OK && t.energyShare == p.share
		w.Joules = advance(&a.joules, gpu.Num{V: t.energyShare.V, OK: (metered || whole) && s.gpu.Values[gpu.EnergyTotal].OK}, s.interval.joules.V)
	}
}

// processRecords divides a tenant's compute among its processes.
func processRecords(t *tenant, p *place) []Process {
	var records []Process
	weight := t.weight()
	for _, u := range t.uses {
		// A PID can have been used twice within the interval. The newest process comes first.
		if slices.ContainsFunc(records, func(r Process) bool { return r.PID == u.process.PID }) {
			continue
		}
		r := Process{Process: u.process, Ended: !u.late, Memory: u.memory}
		if !u.late {
			r.Memory = gpu.Some(0.0)
		} else if p.memoryTotal.OK && r.Memory.V > p.memoryTotal.V {
			r.Memory = gpu.Num{}
		}
		switch {
		case !t.measured || u.mpsClient && u.weight == 0 && len(t.uses) > 1:
		case weight > 0:
			r.Compute = gpu.Some(t.compute.V * u.weight / weight)
		case len(t.uses) == 1 || t.compute.V == 0:
			r.Compute = t.compute
		}
		records = append(records, r)
	}
	return records
}
