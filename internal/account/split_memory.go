// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"cmp"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// reportedLead is how far the virtualizers' figures may be ahead of the device's memory, which is read a moment apart.
const reportedLead = 256 << 20

// splitMemory gives each workload its memory. It comes after splitCompute, which classifies the workloads.
func (d *deviceInterval) splitMemory() {
	for _, w := range d.workloads {
		w.memory = d.withinCapacity(d.listedMemory(w))
	}
	d.addReportedMemory()
}

// withinCapacity drops a figure that is larger than the device.
func (d *deviceInterval) withinCapacity(memory gpu.Num) gpu.Num {
	if d.memoryTotal.OK && memory.V > d.memoryTotal.V {
		return gpu.Num{}
	}
	return memory
}

// listedMemory is a workload's memory by the driver's account, where that can tell.
func (d *deviceInterval) listedMemory(w *workloadInterval) gpu.Num {
	sum := gpu.Some(0.0)
	for _, use := range w.processes {
		if use.AtEnd {
			sum = gpu.Sum(sum, use.Memory)
		}
	}
	running := w.runsAtEnd()
	switch {
	case running && sum.OK:
		return sum
	case !running && !w.unseen:
		return gpu.Some(0.0)
	case w.owner && w.allocation != nil:
		return d.memoryUsed
	default:
		return gpu.Num{}
	}
}

// addReportedMemory gives the workloads whose memory the driver does not show their virtualizer's figure.
// Tenants write those figures themselves, so the smallest come first and any that does not fit is left out.
func (d *deviceInterval) addReportedMemory() {
	left := d.memoryTotal.Or(gpu.Some[float64](gpu.MaxMemory)).V
	if d.memoryUsed.OK {
		left = min(left, d.memoryUsed.V+reportedLead)
	}
	var unknown []*workloadInterval
	for _, w := range d.workloads {
		left -= w.memory.V
		if !w.memory.OK && w.reported().Kept {
			unknown = append(unknown, w)
		}
	}
	slices.SortStableFunc(unknown, func(a, b *workloadInterval) int {
		return cmp.Compare(a.reported().Memory.V, b.reported().Memory.V)
	})
	for _, w := range unknown {
		figure := w.reported().Memory
		if figure.OK && figure.V <= max(left, 0) {
			w.memory = figure
			left -= figure.V
		} else {
			w.disputed = true
		}
	}
}

func (d *deviceInterval) processMemory(use *ProcessUse) gpu.Num {
	if !use.AtEnd {
		return gpu.Some(0.0)
	}
	return d.withinCapacity(use.Memory)
}
