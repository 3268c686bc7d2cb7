package allocation

import (
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Merger turns the providers' reports into tables. Its zero value is ready for use.
type Merger struct {
	// virtualizer stays set, since some leave no trace on the node between their slices.
	virtualizer bool
	// finished holds the workloads that have only left a folder behind, so that an outage does not bring them back.
	finished map[string]bool
	// placed holds where claims were found that may not show it again: floating ones, and those by index.
	placed map[string][]DeviceID
	// uids holds the pods that were claimed by name alone, and the UID that each was found to have, if any.
	uids map[workload.PodName]string
}

// merge is the making of one table.
type merge struct {
	Table
	before, after Merger
	cards         []GPU
	active        []map[workload.PodName]bool
	// doubt says that some GPU may be less free than it looks.
	doubt bool
}

// Merge returns one holding for each workload and place.
func (mr *Merger) Merge(reports []Report, cards []GPU, host Host) Table {
	m := merge{
		Table: Table{host: host, known: map[string]workload.Identity{}, Virtualizer: mr.virtualizer}, before: *mr, cards: cards,
		after: Merger{finished: map[string]bool{}, placed: map[string][]DeviceID{}, uids: map[workload.PodName]string{}},
	}
	m.takeFacts(reports)
	byWorkload := map[string][]Claim{}
	for _, r := range reports {
		for _, c := range r.Claims {
			if m.identify(&c) && m.current(&c, r.stale) {
				key := c.Workload.Key()
				byWorkload[key] = append(byWorkload[key], c)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(byWorkload)) {
		m.settle(key, byWorkload[key])
	}
	m.demoteRivals()
	m.Complete, m.after.virtualizer = m.Complete && !m.doubt, m.Virtualizer
	*mr = m.after
	return m.Table
}

// takeFacts takes in all that the reports say, other than their claims.
func (m *merge) takeFacts(reports []Report) {
	var known []workload.Identity
	for _, r := range reports {
		m.Complete, m.Virtualizer, m.doubt = m.Complete || r.Complete, m.Virtualizer || r.Virtualizer, m.doubt || r.stale
		m.Problems, known = append(m.Problems, r.Problems...), append(known, r.Known...)
		if r.Active != nil {
			m.active = append(m.active, r.Active)
		}
	}
	for _, id := range known {
		m.known[id.Key()] = id
	}
	m.host.Learn(known)
}

// identify names a claim's workload, and reports whether the claim is ready to count.
func (m *merge) identify(c *Claim) bool {
	if c.Workload.Kind != workload.Kubernetes || c.Workload.PodUID != "" {
		c.Workload = m.Name(c.Workload)
		return true
	}
	// The kubelet lists a pod a moment before its UID can be read, and for a moment after.
	name := c.Workload.PodName()
	uid, seen := m.before.uids[name]
	pod, there := m.host.Pod(c.Workload)
	if there.V {
		uid = pod.UID
	}
	m.after.uids[name], c.Workload.PodUID = uid, uid
	c.Workload = m.Name(c.Workload)
	ready := uid != "" || seen || !there.OK
	m.doubt = m.doubt || !ready
	return ready
}

// current reports whether a claim's workload is still there. Folders and old reports can outlast their pods.
func (m *merge) current(c *Claim, stale bool) bool {
	if c.Authority != FromFolder && !stale || c.Workload.Kind != workload.Kubernetes {
		return true
	}
	_, there := m.host.Pod(c.Workload)
	switch {
	case there.OK && !there.V:
		return false
	case m.hasFinished(c.Workload) && !m.runs(c):
		return false
	case there.OK || c.Authority != FromFolder:
		return true
	default:
		// Without a list of pods, only a process shows that a folder is not left over.
		return slices.ContainsFunc(c.Slots.V, func(s Slot) bool { return m.live(s, c.Workload, false) }) ||
			len(m.host.Places(c.Workload)) > 0
	}
}

// runs reports whether a process of the claim's workload is known to be alive.
func (m *merge) runs(c *Claim) bool {
	return slices.ContainsFunc(c.Slots.V, func(s Slot) bool {
		owner, alive := m.host.Owner(s.PID)
		return s.PID > 0 && alive.V && owner.PodUID == c.Workload.PodUID
	})
}

// hasFinished reports whether a pod has ended, though its logs may still be there.
func (m *merge) hasFinished(id workload.Identity) bool {
	if id.Pod == "" {
		return false
	}
	key := id.Key()
	finished := len(m.active) == 0 && m.before.finished[key]
	for _, active := range m.active {
		finished = finished || !active[id.PodName()]
	}
	heir, there := m.host.Pod(workload.Identity{Kind: workload.Kubernetes, Namespace: id.Namespace, Pod: id.Pod})
	if finished = finished || there.V && id.PodUID != "" && heir.UID != id.PodUID; finished {
		m.after.finished[key] = true
	}
	return finished
}

// live reports whether a slot's process may still run. A killed process leaves its slot as it was.
func (m *merge) live(s Slot, id workload.Identity, watched bool) bool {
	if s.PID <= 0 {
		return !watched // If it ran, the driver would list it.
	}
	owner, alive := m.host.Owner(s.PID)
	return !alive.OK || alive.V && owner.PodUID == id.PodUID
}
