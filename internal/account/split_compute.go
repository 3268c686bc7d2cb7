// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// idleBelow is the busy share under which a device counts as idle.
	idleBelow = 0.001
	// mpsServer is the name of NVIDIA's MPS server, as the kernel cuts it.
	mpsServer = "nvidia-cuda-mps"
)

// sampleSums are the samples of a device's processes, taken together.
type sampleSums struct {
	total float64
	// mpsServer is the part that an MPS server ran for its clients, and mpsClients the number of their workloads.
	mpsServer  float64
	mpsClients int
}

// splitCompute gives each workload its part of the busy share and of the energy.
func (d *deviceInterval) splitCompute() {
	sums := d.sumSamples()
	d.classifyWorkloads()
	for _, w := range d.workloads {
		if w.owner || w.alone && d.instance.OK {
			w.compute = d.busy
			w.energyShare = d.share
		} else {
			w.compute = gpu.Product(d.busy, d.partOfWork(w, sums))
			w.energyShare = w.compute
		}
		if d.hasInstances {
			w.energyShare = gpu.Num{}
		}
		w.measured = w.compute.OK
		if w.alone {
			w.sm = d.activity.Mean(gpu.SMActive)
			w.tensor = d.activity.Mean(gpu.TensorActive)
			w.flop = d.activity.Mean(gpu.FLOPUse)
		}
	}
	d.addReportedCompute()
}

// sumSamples also takes an MPS server's samples away from its workload, and notes which workloads did work of their own.
func (d *deviceInterval) sumSamples() sampleSums {
	var sums sampleSums
	clientsSampled := false
	for _, w := range d.workloads {
		if w.isMPSClient() {
			sums.mpsClients++
		}
		for _, use := range w.processes {
			clientsSampled = clientsSampled || use.MPSClient && use.Weight.Measured > 0
		}
	}
	for _, w := range d.workloads {
		for _, use := range w.processes {
			// Any process can take the server's name, so the name counts only beside clients.
			isServer := sums.mpsClients > 0 && !use.MPSClient && use.Process.Name == mpsServer
			if isServer {
				sums.mpsServer += use.Weight.Measured
				use.Weight.Measured = 0
			} else {
				w.worked = true
			}
		}
	}
	if clientsSampled { // The driver has split the work among the clients itself.
		sums.mpsServer = 0
	}
	sums.total = d.processes.StrayWeight.Measured + sums.mpsServer
	for _, w := range d.workloads {
		sums.total += w.weight()
	}
	return sums
}

// classifyWorkloads says of each workload whether it is the owner, alone, or partly unseen.
func (d *deviceInterval) classifyWorkloads() {
	var working, present int
	for _, w := range d.workloads {
		if w.worked {
			working++
		}
		if w.worked || w.holding != nil {
			present++
		}
	}
	allSeen := !d.processes.incomplete()
	for _, w := range d.workloads {
		w.owner = present == 1 && w.exclusive()
		onlyWorker := w.worked && working == 1 && allSeen && !d.processes.Stray
		w.alone = w.owner || onlyWorker

		mayBeNameless := w.unmatched && w.allocation != nil
		onlyVirtualizerSeesIt := len(w.processes) == 0 && w.reported().Memory.V > 0
		w.unseen = !allSeen || mayBeNameless || onlyVirtualizerSeesIt
	}
}

// partOfWork is a workload's part of the work on a device that it may share.
func (d *deviceInterval) partOfWork(w *workloadInterval, sums sampleSums) gpu.Num {
	weight := w.weight()
	servedByMPS := sums.mpsServer > 0 && w.isMPSClient()
	switch {
	case servedByMPS && sums.mpsClients == 1 && w.ranAtStart():
		return gpu.Some((weight + sums.mpsServer) / sums.total)
	case d.busy.V < idleBelow && weight == 0:
		return gpu.Some(0.0)
	case servedByMPS: // The server's samples do not say whose work they were.
		return gpu.Num{}
	case weight > 0:
		return gpu.Some(weight / sums.total)
	case !w.worked && !w.unseen: // It had no process.
		return gpu.Some(0.0)
	case w.worked && sums.total > 0: // Others were sampled, so it would have been.
		return gpu.Some(0.0)
	case w.alone && w.ranAtStart():
		return gpu.Some(1.0)
	default:
		return gpu.Num{}
	}
}

// addReportedCompute gives the workloads that could not be measured their virtualizer's figure, within what is left.
func (d *deviceInterval) addReportedCompute() {
	left := d.busy.Or(d.share).V
	var reported float64
	for _, w := range d.workloads {
		if w.measured {
			left -= w.compute.V
		} else {
			reported += w.reported().Compute.V
		}
	}
	left = max(left, 0)
	scale := 1.0
	if reported > left {
		scale = left / reported
	}
	for _, w := range d.workloads {
		if !w.measured {
			w.compute = gpu.Product(w.reported().Compute, gpu.Some(scale))
		}
	}
}

// processRecords divides a workload's compute among its processes.
func (d *deviceInterval) processRecords(w *workloadInterval) []Process {
	var records []Process
	weight := w.weight()
	seen := map[int]bool{}
	for _, use := range w.processes {
		// A PID can have been used twice within the interval. The newest process comes first.
		if seen[use.Process.PID] {
			continue
		}
		seen[use.Process.PID] = true
		records = append(records, Process{
			Process: use.Process,
			Ended:   !use.AtEnd,
			Memory:  d.processMemory(use),
			Compute: w.processCompute(use, weight),
		})
	}
	return records
}

// processCompute takes the weight of all the workload's samples.
func (w *workloadInterval) processCompute(use *ProcessUse, weight float64) gpu.Num {
	onlyProcess := len(w.processes) == 1
	hiddenByMPS := use.MPSClient && use.Weight.Measured == 0 && !onlyProcess
	switch {
	case !w.measured || hiddenByMPS:
		return gpu.Num{}
	case weight > 0:
		return gpu.Some(w.compute.V * use.Weight.Measured / weight)
	case onlyProcess || w.compute.V == 0:
		return w.compute
	default:
		return gpu.Num{}
	}
}
