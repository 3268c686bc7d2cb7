// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Providers know containers by name, and cgroups know them by id. Where the kubelet's log folders cannot be read,
// nothing links the two, and this file does what can be done without.

// podOnDevice is a pod on one of a GPU's devices. An empty uid is for holders whose pod is known only by name.
type podOnDevice struct {
	instance gpu.Opt[int]
	uid      string
}

type pidOfPod struct {
	podOnDevice
	pid int
}

// holderMatcher finds the holder that a nameless container is.
type holderMatcher struct {
	holders map[podOnDevice][]workload.Identity
	// byPID holds the holders whose virtualizer lists a process.
	byPID map[pidOfPod]workload.Identity
	// namelessPods counts, for each device, the pods with nameless containers on it.
	namelessPods map[gpu.Opt[int]]int
}

func newHolderMatcher(processes []*ProcessUse, allocations []*allocation.Allocation) holderMatcher {
	m := holderMatcher{
		holders:      map[podOnDevice][]workload.Identity{},
		byPID:        map[pidOfPod]workload.Identity{},
		namelessPods: map[gpu.Opt[int]]int{},
	}
	seen := map[podOnDevice]bool{}
	for _, use := range processes {
		pod := podOnDevice{use.Instance, use.Process.Workload.PodUID}
		if use.Process.Workload.Nameless() && !seen[pod] {
			seen[pod] = true
			m.namelessPods[use.Instance]++
		}
	}
	for _, a := range allocations {
		if len(seen) > 0 && a.Workload.Kind == workload.Kubernetes {
			m.addHolder(a)
		}
	}
	return m
}

func (m holderMatcher) addHolder(a *allocation.Allocation) {
	pod := podOnDevice{a.Device.Instance, a.Workload.PodUID}
	m.holders[pod] = append(m.holders[pod], a.Workload)
	for _, pid := range a.Used.PIDs {
		if _, taken := m.byPID[pidOfPod{pod, pid}]; !taken {
			m.byPID[pidOfPod{pod, pid}] = a.Workload
		}
	}
}

// workloadOf returns a process's workload. A nameless one is matched to a holder by the virtualizer's PIDs, or by
// being the only candidate.
func (m holderMatcher) workloadOf(use *ProcessUse) workload.Identity {
	id := use.Process.Workload
	if !id.Nameless() {
		return id
	}
	ownPod := podOnDevice{use.Instance, id.PodUID}
	anyPod := podOnDevice{instance: use.Instance}
	for _, pod := range []podOnDevice{ownPod, anyPod} {
		if holder, found := m.byPID[pidOfPod{pod, use.Process.PID}]; found {
			return holder.Complete(id)
		}
	}
	ofOwnPod := m.holders[ownPod]
	ofAnyPod := m.holders[anyPod]
	switch {
	case len(ofOwnPod) == 1 && len(ofAnyPod) == 0:
		return ofOwnPod[0].Complete(id)
	case len(ofOwnPod) == 0 && len(ofAnyPod) == 1 && m.namelessPods[use.Instance] == 1:
		return ofAnyPod[0].Complete(id)
	default:
		return id
	}
}

// markUnmatched marks the nameless containers that may be one of the device's holders, and those holders.
func (d *deviceInterval) markUnmatched() {
	namelessPods := map[string]bool{}
	for _, w := range d.workloads {
		if w.identity.Nameless() && len(w.processes) > 0 {
			uid := w.identity.PodUID
			namelessPods[uid] = true
			w.unmatched = d.holdingPods[uid] || d.holdingPods[""]
		}
	}
	for _, w := range d.workloads {
		uid := w.identity.PodUID
		mayBeNameless := namelessPods[uid] || uid == "" && len(namelessPods) > 0
		if w.allocation != nil && w.identity.Kind == workload.Kubernetes && mayBeNameless {
			w.unmatched = true
		}
	}
}
