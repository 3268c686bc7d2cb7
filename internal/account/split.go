package account

import (
	"cmp"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// idleBelow is the busy share under which a device counts as idle.
	idleBelow = 0.001
	// ledgerLead is how far the ledgers may be ahead of the device's memory, which is read a moment apart.
	ledgerLead = 256 << 20
)

// place is a whole GPU or one MIG instance, with the tenants that divide it.
type place struct {
	tenants  []*tenant
	presence *presence
	// share is its part of the card, and busy its busy share of the whole card.
	share, busy gpu.Num
	// seconds is how much of the interval busy was measured for.
	seconds                 float64
	memoryUsed, memoryTotal gpu.Num
	activity                gpu.Activity
	// instance marks a MIG instance, and split a card that has some, whose energy is then theirs.
	instance, split bool
}

// heldByPodOf reports whether a tenant's pod holds the place. The kubelet lists no init container's devices.
func (p *place) heldByPodOf(t *tenant) bool {
	return t.identity.PodUID != "" && slices.ContainsFunc(p.tenants, func(other *tenant) bool {
		return other.holding != nil && other.identity.PodUID == t.identity.PodUID
	})
}

// mps is what a place's MPS server did for its clients.
type mps struct {
	clients []*tenant
	// weight is that of the server's samples, which were its clients' work.
	weight float64
}

// separateMPS takes the server's samples from its workload, and returns the tenants that did work of their own.
func (p *place) separateMPS() (m mps, workers []*tenant) {
	sampled := false
	for _, t := range p.tenants {
		if t.anyUse(func(u *use) bool { return u.mpsClient }) {
			m.clients = append(m.clients, t)
			sampled = sampled || t.anyUse(func(u *use) bool { return u.mpsClient && u.weight > 0 })
		}
	}
	// Any process can take the server's name, so the name counts only beside clients.
	isServer := func(u *use) bool { return len(m.clients) > 0 && !u.mpsClient && u.process.Name == mpsServer }
	for _, t := range p.tenants {
		for _, u := range t.uses {
			if isServer(u) {
				m.weight, u.weight = m.weight+u.weight, 0
			}
		}
		if t.anyUse(func(u *use) bool { return !isServer(u) }) {
			workers = append(workers, t)
		}
	}
	if sampled { // The driver has split the work among the clients itself.
		m.weight = 0
	}
	return m, workers
}

// standing is a tenant's position among the others of its place.
type standing struct {
	// works says that it had processes, other than an MPS server.
	works bool
	// owner says that it holds the place exclusively and that no other workload was seen there.
	owner bool
	// alone says that all the work there was its own.
	alone bool
	// early says that it had a process at the interval's start.
	early bool
	// unseen says that it may have had processes that were not seen.
	unseen bool
}

// divide gives each tenant its part of the busy share, the energy and the memory.
func (p *place) divide() {
	m, workers := p.separateMPS()
	total, present := p.presence.strayWeight+m.weight, 0
	for _, t := range p.tenants {
		total += t.weight()
		if t.holding != nil || t.exclusive() || slices.Contains(workers, t) {
			present++
		}
	}
	for _, t := range p.tenants {
		s := standing{
			works:  slices.Contains(workers, t),
			owner:  present == 1 && t.exclusive(),
			early:  t.anyUse(func(u *use) bool { return u.early }),
			unseen: p.presence.blind() || t.unmatched && t.holding != nil || len(t.uses) == 0 && t.ledger().Memory.V > 0,
		}
		s.alone = s.owner || s.works && len(workers) == 1 && !p.presence.stray && !p.presence.blind()
		if s.owner || s.alone && p.instance {
			t.compute, t.energyShare = p.busy, p.share
		} else {
			t.compute = gpu.Product(p.busy, p.partOf(t, s, m, total))
			t.energyShare = t.compute
		}
		if p.split {
			t.energyShare = gpu.Num{}
		}
		if t.measured = t.compute.OK; s.alone {
			t.sm, t.tensor = p.activity.Mean(gpu.SMActive), p.activity.Mean(gpu.TensorActive)
		}
		t.memory = p.memoryOf(t, s)
	}
	p.addProviderCompute()
	p.addProviderMemory()
}

// partOf is a tenant's part of the work on a place that it may share. total is the weight of all samples.
func (p *place) partOf(t *tenant, s standing, m mps, total float64) gpu.Num {
	served := m.weight > 0 && slices.Contains(m.clients, t)
	switch {
	case served && len(m.clients) == 1 && s.early:
		return gpu.Some((t.weight() + m.weight) / total)
	case p.busy.V < idleBelow && t.weight() == 0:
		return gpu.Some(0.0)
	case served: // The server's samples do not say whose work they were.
		return gpu.Num{}
	case t.weight() > 0:
		return gpu.Some(t.weight() / total)
	case !s.works && !s.unseen, s.works && total > 0:
		return gpu.Some(0.0)
	case s.alone && s.early:
		return gpu.Some(1.0)
	default:
		return gpu.Num{}
	}
}

// addProviderCompute gives the tenants that could not be measured their virtualizer's figure, within what is left.
func (p *place) addProviderCompute() {
	left, claimed := p.busy.Or(p.share).V, 0.0
	for _, t := range p.tenants {
		if left -= t.compute.V; !t.measured {
			claimed += t.ledger().Compute.V
		}
	}
	for _, t := range p.tenants {
		if figure := t.ledger().Compute; !t.measured && figure.OK {
			if t.compute = figure; claimed > max(left, 0) {
				t.compute.V *= max(left, 0) / claimed
			}
		}
	}
}

// memoryOf is a tenant's memory by the driver's account, where that can tell.
func (p *place) memoryOf(t *tenant, s standing) gpu.Num {
	sum := gpu.Some(0.0)
	for _, u := range t.uses {
		if u.late {
			sum = gpu.Sum(sum, u.memory)
		}
	}
	switch {
	case t.running() && sum.OK:
		return sum
	case !t.running() && !s.unseen:
		return gpu.Some(0.0)
	case s.owner && t.holding != nil:
		return p.memoryUsed
	default:
		return gpu.Num{}
	}
}

// addProviderMemory gives the tenants whose memory the driver does not show their virtualizer's figure.
// Tenants write those figures themselves, so the smallest come first and any that does not fit is left out.
func (p *place) addProviderMemory() {
	left := p.memoryTotal.Or(gpu.Some[float64](gpu.MaxMemory)).V
	if p.memoryUsed.OK {
		left = min(left, p.memoryUsed.V+ledgerLead)
	}
	var unknown []*tenant
	for _, t := range p.tenants {
		if p.memoryTotal.OK && t.memory.V > p.memoryTotal.V {
			t.memory = gpu.Num{}
		}
		if left -= t.memory.V; !t.memory.OK && t.ledger().Kept {
			unknown = append(unknown, t)
		}
	}
	slices.SortStableFunc(unknown, func(a, b *tenant) int { return cmp.Compare(a.ledger().Memory.V, b.ledger().Memory.V) })
	for _, t := range unknown {
		if figure := t.ledger().Memory; figure.OK && figure.V <= max(left, 0) {
			t.memory, left = figure, left-figure.V
		} else {
			t.disputed = true
		}
	}
}
