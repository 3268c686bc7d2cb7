// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"maps"
	"slices"
	"sync"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// State is what is remembered from one merge to the next. It is plain data, and its zero value is ready for use.
type State struct {
	// Virtualizer stays set, since some leave no trace on the node between their xGPUs.
	Virtualizer bool
	// Finished holds the workloads that have only left a folder behind, so that an outage does not bring them back.
	Finished map[string]bool
	// Located holds where claims were found that may not show it again: floating ones, and those by index.
	Located map[string][]DeviceID
	// PodUIDs holds the pods that were claimed by name alone, and the UID that each was found to have, if any.
	PodUIDs map[string]string
}

// merge is the making of one table.
type merge struct {
	table         Table
	node          Node
	before, after State
	// inUse is worked out only if a claim needs it.
	inUse func() devicesInUse
	// active holds each provider's list of the pods that may hold a device.
	active []map[workload.PodName]bool
	// doubt says that some GPU may be less free than it looks.
	doubt bool
}

// Merge turns the providers' reports into one allocation for each workload and device.
func (s *State) Merge(reports []Report, node Node) Table {
	m := merge{
		table:  Table{Virtualizer: s.Virtualizer, Names: node.Names},
		node:   node,
		before: *s,
		after:  State{Finished: map[string]bool{}, Located: map[string][]DeviceID{}, PodUIDs: map[string]string{}},
		inUse:  sync.OnceValue(node.devicesInUse),
	}
	for _, r := range reports {
		m.addFacts(r)
	}
	byWorkload := m.currentClaims(reports)
	for _, key := range slices.Sorted(maps.Keys(byWorkload)) {
		w := workloadMerge{merge: &m, key: key}
		w.resolve(byWorkload[key])
		m.table.Allocations = append(m.table.Allocations, w.allocations...)
	}
	m.demoteRivals()

	m.table.Complete = m.table.Complete && !m.doubt
	m.after.Virtualizer = m.table.Virtualizer
	*s = m.after
	return m.table
}

// addFacts takes in all that a report says, other than its claims.
func (m *merge) addFacts(r Report) {
	m.table.Complete = m.table.Complete || r.Complete
	m.table.Virtualizer = m.table.Virtualizer || r.Virtualizer
	m.table.Problems = append(m.table.Problems, r.Problems...)
	m.doubt = m.doubt || r.stale
	if r.Active != nil {
		m.active = append(m.active, r.Active)
	}
}

// currentClaims returns the claims of the workloads that are there now, by workload.
func (m *merge) currentClaims(reports []Report) map[string][]Claim {
	byWorkload := map[string][]Claim{}
	for _, r := range reports {
		for _, c := range r.Claims {
			id, ready := m.identify(c.Workload)
			c.Workload = id
			m.doubt = m.doubt || !ready
			if ready && m.isCurrent(&c, r.stale) {
				key := id.Key()
				byWorkload[key] = append(byWorkload[key], c)
			}
		}
	}
	return byWorkload
}

// identify completes a claim's workload, and reports whether the claim is ready to count.
func (m *merge) identify(id workload.Identity) (workload.Identity, bool) {
	if id.Kind != workload.Kubernetes || id.PodUID != "" {
		return m.node.Names.Name(id), true
	}
	// The kubelet lists a pod a moment before its UID can be read, and for a moment after.
	name := id.Namespace + "/" + id.Pod
	uid, seenBefore := m.before.PodUIDs[name]
	pod, there := m.node.Names.Pod(id)
	if there.V {
		uid = pod.UID
	}
	m.after.PodUIDs[name] = uid
	id.PodUID = uid
	waitForUID := uid == "" && !seenBefore && there.OK
	return m.node.Names.Name(id), !waitForUID
}

// isCurrent reports whether a claim's workload is still there. Folders and stale reports can outlast their pods.
func (m *merge) isCurrent(c *Claim, stale bool) bool {
	mayOutlastPod := c.Authority == FromFolder || stale
	if !mayOutlastPod || c.Workload.Kind != workload.Kubernetes {
		return true
	}
	_, there := m.node.Names.Pod(c.Workload)
	if there == gpu.Some(false) {
		return false
	}
	var runs, mayRun bool
	for _, slot := range c.Slots.V {
		answer := m.node.runsFor(slot, c.Workload)
		runs = runs || answer.V
		mayRun = mayRun || answer.V || !answer.OK
	}
	if m.hasFinished(c.Workload) {
		m.after.Finished[c.Workload.Key()] = true
		if !runs {
			return false
		}
	}
	if there.V || c.Authority != FromFolder {
		return true
	}
	// Without a list of pods, only a process shows that a folder is not left over.
	return mayRun || len(m.inUse().by(c.Workload)) > 0
}

// hasFinished reports whether a pod has ended, though its logs may still be there.
func (m *merge) hasFinished(id workload.Identity) bool {
	if id.Pod == "" {
		return false
	}
	if len(m.active) == 0 && m.before.Finished[id.Key()] {
		return true
	}
	for _, active := range m.active {
		if !active[id.PodName()] {
			return true
		}
	}
	// The providers list pods by name, so the one that is active may be a successor.
	byName := workload.Identity{Kind: workload.Kubernetes, Namespace: id.Namespace, Pod: id.Pod}
	newest, there := m.node.Names.Pod(byName)
	return there.V && id.PodUID != "" && newest.UID != id.PodUID
}

// demoteRivals deals with workloads that are each said to hold all of one device. They share it, in unknown parts.
func (m *merge) demoteRivals() {
	holders := map[DeviceID]int{}
	for i := range m.table.Allocations {
		if a := &m.table.Allocations[i]; a.Whole() {
			holders[a.Device]++
		}
	}
	for i := range m.table.Allocations {
		if a := &m.table.Allocations[i]; a.Whole() && holders[a.Device] > 1 {
			a.Mode = TimeSlicing
			a.Share = gpu.Num{}
		}
	}
}
