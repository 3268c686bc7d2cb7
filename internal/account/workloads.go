// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// workloadInterval is a workload on one device during one interval, and its figures as they are worked out.
type workloadInterval struct {
	key      string
	identity workload.Identity
	instance gpu.Opt[int]
	// allocation is nil if it holds nothing there now, holding if it has held nothing in this interval, and totals if it
	// was not there in the interval before.
	allocation *allocation.Allocation
	holding    *Holding
	totals     *WorkloadTotals
	// processes begin with the newest.
	processes []*ProcessUse
	// unmatched says that its processes may be among those whose containers have no name, or the other way round.
	unmatched bool

	// worked says that it had processes, other than an MPS server.
	worked bool
	// owner says that it holds the device exclusively and that no other workload was seen there.
	owner bool
	// alone says that all the work on the device was its own.
	alone bool
	// unseen says that it may have had processes that were not seen.
	unseen bool

	memory, compute, sm, tensor, flop gpu.Num
	// disputed says that its virtualizer's figure for memory cannot be true.
	disputed bool
	// measured says that compute is part of the device's figure, not a provider's.
	measured bool
	// energyShare is its part of the whole GPU's energy.
	energyShare gpu.Num
	used        Usage
}

// workloadKey tells the workloads of a GPU apart.
func workloadKey(instance gpu.Opt[int], id workload.Identity) string {
	if instance.OK {
		return "gi" + strconv.Itoa(instance.V) + "/" + id.Key()
	}
	return id.Key()
}

func (w *workloadInterval) ranAtStart() bool {
	return slices.ContainsFunc(w.processes, func(use *ProcessUse) bool { return use.AtStart })
}

func (w *workloadInterval) runsAtEnd() bool {
	return slices.ContainsFunc(w.processes, func(use *ProcessUse) bool { return use.AtEnd })
}

func (w *workloadInterval) isMPSClient() bool {
	return slices.ContainsFunc(w.processes, func(use *ProcessUse) bool { return use.MPSClient })
}

func (w *workloadInterval) weight() float64 {
	var sum float64
	for _, use := range w.processes {
		sum += use.Weight.Measured
	}
	return sum
}

// exclusive reports whether it holds all of its device, or did until it ended in this interval.
func (w *workloadInterval) exclusive() bool { return w.holding != nil && w.holding.Whole }

// reported is its use by its virtualizer's account.
func (w *workloadInterval) reported() allocation.Usage {
	if w.allocation == nil {
		return allocation.Usage{}
	}
	return w.allocation.Used
}

// workloadSet collects the workloads of one GPU.
type workloadSet struct {
	byKey  map[string]*workloadInterval
	totals map[string]*WorkloadTotals
}

func (s workloadSet) add(instance gpu.Opt[int], id workload.Identity) *workloadInterval {
	key := workloadKey(instance, id)
	if s.byKey[key] == nil {
		s.byKey[key] = &workloadInterval{key: key, identity: id, instance: instance, totals: s.totals[key]}
	}
	w := s.byKey[key]
	w.identity = w.identity.Complete(id)
	return w
}

// byDevice returns the workloads of the whole GPU and then of each instance, in a fixed order.
func (s workloadSet) byDevice() [][]*workloadInterval {
	groups := map[gpu.Opt[int]][]*workloadInterval{}
	for _, key := range slices.Sorted(maps.Keys(s.byKey)) {
		w := s.byKey[key]
		groups[w.instance] = append(groups[w.instance], w)
	}
	return slices.SortedFunc(maps.Values(groups), func(a, b []*workloadInterval) int {
		return allocation.ByInstance(a[0].instance, b[0].instance)
	})
}

// findWorkloads returns a GPU's holders, the owners of its processes, and those that are owed a last record.
func (m *Meter) findWorkloads(table *allocation.Table, allocations []*allocation.Allocation) workloadSet {
	set := workloadSet{byKey: map[string]*workloadInterval{}, totals: m.Workloads}
	for _, a := range allocations {
		set.add(a.Device.Instance, a.Workload).allocation = a
	}
	for _, h := range m.Holdings {
		if !h.Dormant {
			set.add(h.Instance, h.Identity).holding = h
		}
	}
	if m.Latest == nil {
		return set
	}

	// The newest process comes first, so that a restarted container gets its new id.
	processes := slices.SortedFunc(m.Processes.all(), func(a, b *ProcessUse) int {
		return cmp.Or(cmp.Compare(b.Process.Started, a.Process.Started), cmp.Compare(a.Process.PID, b.Process.PID))
	})
	for _, use := range processes {
		use.Process.Workload = table.Names.Name(use.Process.Workload)
	}
	matcher := newHolderMatcher(processes, allocations)
	for _, use := range processes {
		w := set.add(use.Instance, matcher.workloadOf(use))
		w.processes = append(w.processes, use)
	}
	for key, totals := range m.Workloads {
		isDormant := m.Holdings[key] != nil && m.Holdings[key].Dormant
		if totals.NeedsFinalRecord && !isDormant {
			set.add(totals.Instance, totals.Identity)
		}
	}
	return set
}

// addWorkloads adds the workloads' records to a GPU's, and says how much of each device is held.
func (m *Meter) addWorkloads(g *GPU, table *allocation.Table, allocations []*allocation.Allocation) {
	g.Held = gpu.When(table.Complete || len(allocations) > 0, 0.0)
	for i := range g.Instances {
		g.Instances[i].Held = gpu.When(table.Complete, 0.0)
	}
	for _, workloads := range m.findWorkloads(table, allocations).byDevice() {
		d := m.newDeviceInterval(g, workloads)
		d.allKnown = table.Complete
		if g.Read {
			d.splitCompute()
			d.splitMemory()
		}
		m.addUsage(d)
		m.recordWorkloads(g, d)
	}
	if table.Doubtful {
		g.doubtWhatIsFree()
	}
	g.Ended = m.forgetEndedWorkloads(g.Time)
}

// doubtWhatIsFree keeps the held share of only those devices that can have no further holder.
func (g *GPU) doubtWhatIsFree() {
	const whole = 1 - 1e-9
	g.Held = gpu.When(g.Held.V > whole, g.Held.V)
	for i := range g.Instances {
		in := &g.Instances[i]
		in.Held = gpu.When(in.Held.V > whole, in.Held.V)
	}
}

func (m *Meter) recordWorkloads(g *GPU, d *deviceInterval) {
	held := gpu.Some(0.0)
	g.Workloads = slices.Grow(g.Workloads, len(d.workloads))
	for _, w := range d.workloads {
		record := m.recordWorkload(g, d, w)
		g.Workloads = append(g.Workloads, record)
		if w.allocation != nil {
			held = gpu.Sum(held, w.allocation.Share)
			g.Held = gpu.Sum(g.Held, record.Share)
		}
	}
	if in := g.instance(d.instance); in != nil && held != gpu.Some(0.0) {
		in.Held = held
	}
}
