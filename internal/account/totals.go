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

// forgetAfter is how long a workload's counters are kept while nothing says whether it is there.
const forgetAfter = time.Hour

// WorkloadTotals is what is kept about a workload on one device from one interval to the next.
// It is part of the stored format.
type WorkloadTotals struct {
	Identity workload.Identity `json:"workload"`
	Instance gpu.Opt[int]      `json:"mig_instance"`
	Profile  string            `json:"mig_profile,omitzero"`
	// Start and Seen are the times of its first record and of its last.
	Start time.Time `json:"start"`
	Seen  time.Time `json:"seen"`
	// NeedsFinalRecord is true until the workload's last data points have been made.
	NeedsFinalRecord bool `json:"needs_final_record"`
	// Sharing is that of its last record.
	Sharing Sharing `json:"sharing,omitzero"`

	Life  Life  `json:"life"`
	Usage Usage `json:"usage"`
	// HeldByClock is the time held as the providers have shown it.
	HeldByClock float64 `json:"held_by_clock_seconds,omitzero"`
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

	totals.Life.addInterval(g.Time, d, w)

	record := Workload{
		MemoryPeak: totals.Life.MemoryPeak,
		Identity:   totals.Identity,
		Instance:   w.instance,
		Profile:    totals.Profile,
		Start:      totals.Start,
		Ended:      w.allocation == nil && !w.runsAtEnd(),
		Memory:     w.memory,
		Disputed:   w.disputed,
		Compute:    w.compute,
		SM:         w.sm,
		Tensor:     w.tensor,
		FLOP:       w.flop,
		Processes:  d.processRecords(w),
	}
	d.describeAllocation(&record, w, totals)
	record.Added = totals.add(w.used, w.owner)
	record.Usage = totals.shown(&record, first)

	// A workload that came and went within one interval still needs a second record, to show what it used.
	totals.NeedsFinalRecord = !record.Ended || first
	totals.Seen = g.Time
	totals.Sharing = record.Sharing
	return record
}

func (d *deviceInterval) describeAllocation(record *Workload, w *workloadInterval, totals *WorkloadTotals) {
	// The kubelet lists no init container's devices, so it is enough that the pod holds the device.
	podHoldsIt := d.holdingPods[w.identity.PodUID] && w.identity.PodUID != "" || d.holdingPods[w.identity.SlurmPod] && w.identity.SlurmPod != ""
	switch {
	case w.allocation != nil:
		record.Sharing = w.holding.Sharing
		record.Share = w.holding.Share
		record.Limits = w.allocation.Limits
	case record.Ended && w.holding != nil:
		record.Sharing = w.holding.Sharing
		record.Share = gpu.When(w.holding.Share.OK, 0.0)
	// A provider's outage does not make it any more managed than it was.
	case record.Ended && totals.Sharing.Mode != "" || totals.Sharing.Mode == allocation.Unmanaged:
		record.Sharing = totals.Sharing
	case d.allKnown && !w.unmatched && !podHoldsIt:
		record.Mode = allocation.Unmanaged
	}
	// The device plugin's ids look alike under time-slicing and MPS.
	if record.Mode == allocation.TimeSlicing && d.mps {
		record.Mode = allocation.MPS
	}
}

// add advances the counters, and returns by how much.
func (t *WorkloadTotals) add(u Usage, owner bool) Usage {
	if u.HeldSeconds.OK {
		t.HeldByClock += u.HeldSeconds.V
		held := t.HeldByClock - t.Usage.HeldSeconds.V
		// The providers show a holder a moment late, but it has had its device for as long as it has used it.
		if owner {
			usedBeyondHeld := t.Usage.ComputeSeconds.V + u.ComputeSeconds.V - t.Usage.HeldSeconds.V
			held = max(held, min(usedBeyondHeld, u.ComputeSeconds.V))
		}
		u.HeldSeconds.V = max(held, 0)
		u.UnmeasuredSeconds.V = min(u.UnmeasuredSeconds.V, u.HeldSeconds.V)
	}
	t.Usage = t.Usage.combine(u, gpu.SumKnown)
	return u
}

// shown returns the counters for a record. They read 0 in a workload's first, and what it used before then shows in its
// second, because a backend sees only the increases between records.
func (t *WorkloadTotals) shown(record *Workload, first bool) Usage {
	return t.Usage.combine(record.Added, func(total, added gpu.Num) gpu.Num {
		switch {
		case !added.OK && !record.Ended:
			return gpu.Num{}
		case first:
			return gpu.When(total.OK, 0.0)
		default:
			return total
		}
	})
}

// forgetEndedWorkloads returns them, in a fixed order.
func (m *Meter) forgetEndedWorkloads(now time.Time) []*WorkloadTotals {
	ended := map[string]*WorkloadTotals{}
	for key, totals := range m.Workloads {
		if !totals.NeedsFinalRecord || now.Sub(totals.Seen) > forgetAfter {
			ended[key] = totals
			delete(m.Workloads, key)
		}
	}
	return byKey(ended)
}
