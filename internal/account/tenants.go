package account

import (
	"cmp"
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

type tenantKey struct {
	instance gpu.Opt[int]
	workload string
}

// tenant is a workload on one GPU or instance during one interval, and its figures as they are worked out.
type tenant struct {
	key      tenantKey
	identity workload.Identity
	// holding is nil if it holds nothing there now, and account if it was not there in the interval before.
	holding *allocation.Allocation
	account *tenantAccount
	uses    []*use
	// unmatched says that its processes may be among those whose containers have no name, or the other way round.
	unmatched bool

	memory, compute, sm, tensor gpu.Num
	// disputed says that its virtualizer's figure for memory cannot be true.
	disputed bool
	// measured says that compute is part of the device's figure, not a provider's.
	measured bool
	// energyShare is the part of the whole GPU's energy that is its.
	energyShare gpu.Num
}

func (t *tenant) anyUse(test func(*use) bool) bool { return slices.ContainsFunc(t.uses, test) }

func (t *tenant) running() bool { return t.anyUse(func(u *use) bool { return u.late }) }

func (t *tenant) weight() (sum float64) {
	for _, u := range t.uses {
		sum += u.weight
	}
	return sum
}

// exclusive reports whether it holds all of its place, or did until it ended in this interval.
func (t *tenant) exclusive() bool {
	h := t.holding
	if h == nil && t.account != nil {
		h = t.account.holding
	}
	return h != nil && h.Whole()
}

func (t *tenant) ledger() allocation.Usage {
	if t.holding == nil {
		return allocation.Usage{}
	}
	return t.holding.Used
}

// gather returns a GPU's tenants in a fixed order: its holders, the owners of its processes, and those that were
// there in the interval before.
func (s *settlement) gather(holdings []allocation.Allocation) []*tenant {
	tenants := map[tenantKey]*tenant{}
	get := func(instance gpu.Opt[int], id workload.Identity) *tenant {
		key := tenantKey{instance, id.Key()}
		t := tenants[key]
		if t == nil {
			t = &tenant{key: key, identity: id, account: s.accounts[key]}
			tenants[key] = t
		}
		t.identity = t.identity.Complete(id)
		return t
	}
	for i, h := range holdings {
		get(h.Device.Instance, h.Workload).holding = &holdings[i]
	}
	if s.gpu.Read {
		// The newest process comes first, so that a restarted container gets its new id.
		uses := slices.SortedFunc(maps.Values(s.presence.uses), func(a, b *use) int {
			return cmp.Or(cmp.Compare(b.process.Started, a.process.Started), cmp.Compare(a.process.PID, b.process.PID))
		})
		for _, u := range uses {
			u.process.Workload = s.table.Name(u.process.Workload)
		}
		for _, u := range uses {
			t := get(u.instance, holderOf(u, uses, holdings))
			t.uses = append(t.uses, u)
		}
		for key, a := range s.accounts {
			if a.open {
				get(key.instance, a.identity)
			}
		}
	}
	sorted := slices.SortedFunc(maps.Values(tenants), func(a, b *tenant) int {
		return cmp.Or(cmp.Compare(gpu.Flag(a.key.instance.OK), gpu.Flag(b.key.instance.OK)),
			cmp.Compare(a.key.instance.V, b.key.instance.V), cmp.Compare(a.key.workload, b.key.workload))
	})
	markUnmatched(sorted)
	return sorted
}

// nameless reports whether a workload is a container that may be a pod's, and whose name could not be read.
func nameless(id workload.Identity) bool {
	return id.Kind == workload.Kubernetes && id.ContainerName == ""
}

// mayBe reports whether a nameless container can be the holder.
func mayBe(id, holder workload.Identity) bool {
	return holder.Kind == workload.Kubernetes && (holder.PodUID == "" || holder.PodUID == id.PodUID)
}

// holderOf returns a process's workload. Providers know containers by name and cgroups know them by id, so where the
// names cannot be read, a process is matched to a holder by the ledger's PIDs or by being the only candidate.
func holderOf(u *use, uses []*use, holdings []allocation.Allocation) workload.Identity {
	id := u.process.Workload
	if !nameless(id) {
		return id
	}
	var candidates []allocation.Allocation
	for _, h := range holdings {
		if h.Device.Instance != u.instance || !mayBe(id, h.Workload) {
			continue
		}
		if slices.Contains(h.Used.PIDs, u.process.PID) {
			return h.Workload.Complete(id)
		}
		candidates = append(candidates, h)
	}
	if len(candidates) != 1 {
		return id
	}
	holder := candidates[0].Workload
	rival := slices.ContainsFunc(uses, func(other *use) bool {
		return other.instance == u.instance && nameless(other.process.Workload) && other.process.Workload.PodUID != id.PodUID
	})
	if holder.PodUID == "" && rival {
		return id
	}
	return holder.Complete(id)
}

func markUnmatched(tenants []*tenant) {
	for _, t := range tenants {
		if !nameless(t.identity) || len(t.uses) == 0 {
			continue
		}
		for _, holder := range tenants {
			if holder.holding != nil && holder.key.instance == t.key.instance && mayBe(t.identity, holder.identity) {
				t.unmatched, holder.unmatched = true, true
			}
		}
	}
}
