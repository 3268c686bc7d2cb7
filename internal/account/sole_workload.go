// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// SoleWorkload returns the only workload that was on a GPU or MIG instance lately, by holding it or by its processes.
// It is unknown if there were several, or none, or if one may have gone unseen.
func (s *State) SoleWorkload(uuid string, instance gpu.Opt[int]) gpu.Opt[workload.Identity] {
	m := s.Meters[uuid]
	if m == nil || m.Processes.Stray {
		return gpu.Opt[workload.Identity]{}
	}
	overlaps := func(other gpu.Opt[int]) bool { return !instance.OK || !other.OK || other == instance }
	keys := map[string]bool{}
	var found workload.Identity
	for use := range m.Processes.all() {
		if overlaps(use.Instance) {
			found = use.Process.Workload
			keys[found.Key()] = true
		}
	}
	heldWhole := false
	for _, h := range m.Holdings {
		if overlaps(h.Instance) {
			found = h.Identity
			keys[found.Key()] = true
			heldWhole = heldWhole || h.Whole
		}
	}
	for _, totals := range m.Workloads {
		if overlaps(totals.Instance) {
			found = totals.Identity
			keys[found.Key()] = true
		}
	}
	// A GPU that has just failed gives no list, and its last one still counts.
	noneUnseen := !m.Processes.incomplete() || m.Faulty || heldWhole
	return gpu.When(len(keys) == 1 && noneUnseen, found)
}
