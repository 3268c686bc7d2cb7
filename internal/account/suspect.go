package account

import (
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// SoleWorkload returns the only workload that was on a GPU or MIG instance lately, by holding it or by its processes.
func (l *Ledger) SoleWorkload(uuid string, instance gpu.Opt[int]) (id workload.Identity, ok bool) {
	m := l.meters[uuid]
	if m == nil || m.presence.stray {
		return id, false
	}
	here := func(other gpu.Opt[int]) bool { return !instance.OK || !other.OK || other == instance }
	candidates, owned := map[string]workload.Identity{}, false
	for _, u := range m.presence.uses {
		if here(u.instance) {
			candidates[u.process.Workload.Key()] = u.process.Workload
		}
	}
	for key, a := range m.accounts {
		if here(key.instance) {
			candidates[key.workload], owned = a.identity, owned || a.holding != nil && a.holding.Whole()
		}
	}
	// A GPU that has just failed gives no list, and its last one still counts.
	if len(candidates) != 1 || m.presence.blind() && !m.faulty && !owned {
		return id, false
	}
	return slices.Collect(maps.Values(candidates))[0], true
}
