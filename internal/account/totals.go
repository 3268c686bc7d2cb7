// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"cmp"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// forgetAfter is how long a workload's counters are kept while its GPU cannot be read.
const forgetAfter = time.Hour

// WorkloadTotals is what is kept about a workload on one device from one interval to the next.
type WorkloadTotals struct {
	Identity workload.Identity
	Instance gpu.Opt[int]
	Profile  string
	// Start and Seen are the times of its first record and of its last.
	Start, Seen time.Time
	// NeedsFinalRecord is true until the workload's last data points have been made.
	NeedsFinalRecord bool
	// Allocation and Share are those of its last record. Allocation is nil if it held nothing.
	Allocation *allocation.Allocation
	Share      gpu.Num
	// Unmanaged says that it has been found to use the device without holding it.
	Unmanaged bool

	HeldSeconds, ComputeSeconds, Joules gpu.Num
}

// recordWorkload adds a workload's interval to its totals, and returns its record.
func (m *Meter) recordWorkload(g *GPU, d *deviceInterval, w *workloadInterval) Workload {
	first := w.totals == nil
	if first {
		m.Workloads[w.key] = &WorkloadTotals{Identity: w.identity, Instance: w.instance, Profile: d.profile, Start: g.Time}
	}
	totals := m.Workloads[w.key]
	// What was known stays, since resource attributes must not change. Only the container's id follows a restart.
	totals.Identity = totals.Identity.Complete(w.identity)
	totals.Identity.ContainerID = cmp.Or(w.identity.ContainerID, totals.Identity.ContainerID)

	record := Workload{
		Identity:  totals.Identity,
		Instance:  w.instance,
		Profile:   totals.Profile,
		Start:     totals.Start,
		Ended:     w.allocation == nil && !w.runsAtEnd(),
		Memory:    w.memory,
		Disputed:  w.disputed,
		Compute:   w.compute,
		SM:        w.sm,
		Tensor:    w.tensor,
		Processes: d.processRecords(w),
	}
	d.describeAllocation(&record, w, totals)
	if g.Read {
		totals.addInterval(&record, m.usedInInterval(d, w, record.Share), first)
	}

	// A workload that came and went within one interval still needs a second record, to show what it used.
	totals.NeedsFinalRecord = !record.Ended || first
	totals.Seen = g.Time
	totals.Share = record.Share
	if !record.Ended {
		totals.Allocation = w.allocation
	}
	return record
}

func (d *deviceInterval) describeAllocation(record *Workload, w *workloadInterval, totals *WorkloadTotals) {
	switch {
	case w.allocation != nil:
		totals.Unmanaged = false
		d.describeMode(record, w.allocation)
		record.Share = gpu.Product(w.allocation.Share, d.share)
		record.Limits = w.allocation.Limits
	case record.Ended && totals.Allocation != nil:
		d.describeMode(record, totals.Allocation)
		record.Share = gpu.When(totals.Share.OK, 0.0)
	default:
		// The kubelet lists no init container's devices, so it is enough that the pod holds the device.
		podHoldsIt := w.identity.PodUID != "" && d.holdingPods[w.identity.PodUID]
		// This stays set: a provider's outage does not make it any more managed than it was.
		if d.allKnown && !w.unmatched && !podHoldsIt {
			totals.Unmanaged = true
		}
		if totals.Unmanaged {
			record.Mode = allocation.Unmanaged
		}
	}
}

func (d *deviceInterval) describeMode(record *Workload, a *allocation.Allocation) {
	record.Mode = a.Mode
	record.Provider = a.Provider
	record.XGPU = a.Mode == allocation.XGPU && a.Limits.Memory.OK
	// The device plugin's ids look alike under time-slicing and MPS.
	if a.Mode == allocation.TimeSlicing && d.mps {
		record.Mode = allocation.MPS
	}
}

// used is what one interval adds to a workload's counters.
type used struct {
	heldSeconds, computeSeconds, joules gpu.Num
}

// usedInInterval takes the share of the GPU that the workload holds now.
func (m *Meter) usedInInterval(d *deviceInterval, w *workloadInterval, shareNow gpu.Num) used {
	// An interval is charged to whoever held the device at its start.
	var share gpu.Num
	if w.totals != nil {
		share = w.totals.Share
	} else if w.ranAtStart() {
		share = shareNow
	}
	// It is held whether or not its compute can be measured.
	heldFor := cmp.Or(d.seconds, m.Interval.Seconds)

	// A single reading, the device's or a provider's, says nothing about the rest of the interval.
	metered := w.measured && (d.seconds > 0 || m.Interval.Seconds == 0)
	hasAllEnergy := w.energyShare.OK && w.energyShare == d.share
	energyKnown := (metered || hasAllEnergy) && m.Latest.Values[gpu.EnergyTotal].OK

	return used{
		heldSeconds:    gpu.When(share.OK || shareNow.OK, share.V*heldFor),
		computeSeconds: gpu.When(metered, w.compute.V*d.seconds),
		joules:         gpu.When(energyKnown, w.energyShare.V*m.Interval.Joules.V),
	}
}

// addInterval advances the counters, and puts them in the record. They read 0 in a workload's first record, and what
// it used before then shows in its second, because a backend sees only the increases between records.
func (t *WorkloadTotals) addInterval(record *Workload, u used, first bool) {
	t.HeldSeconds = gpu.SumKnown(t.HeldSeconds, u.heldSeconds)
	t.ComputeSeconds = gpu.SumKnown(t.ComputeSeconds, u.computeSeconds)
	t.Joules = gpu.SumKnown(t.Joules, u.joules)

	shown := func(total, added gpu.Num) gpu.Num {
		switch {
		case !added.OK && !record.Ended:
			return gpu.Num{}
		case first:
			return gpu.When(total.OK, 0.0)
		default:
			return total
		}
	}
	record.HeldSeconds = shown(t.HeldSeconds, u.heldSeconds)
	record.ComputeSeconds = shown(t.ComputeSeconds, u.computeSeconds)
	record.Joules = shown(t.Joules, u.joules)
}

func (m *Meter) forgetEndedWorkloads(now time.Time) {
	for key, totals := range m.Workloads {
		if !totals.NeedsFinalRecord || now.Sub(totals.Seen) > forgetAfter {
			delete(m.Workloads, key)
		}
	}
}
