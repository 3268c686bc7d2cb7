// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// deviceInterval is a whole GPU or one MIG instance during one interval, with the workloads that divide it.
type deviceInterval struct {
	instance gpu.Opt[int]
	profile  string
	// share is its part of the GPU.
	share gpu.Num
	// hasInstances marks a GPU that is split by MIG. Its energy is then its instances'.
	hasInstances bool

	// busy is its busy share of the whole GPU, and seconds how much of the interval that was measured for.
	busy                    gpu.Num
	seconds                 float64
	memoryUsed, memoryTotal gpu.Num
	activity                gpu.Activity

	workloads []*workloadInterval
	// processes are those of the whole GPU. mps says that some of them are MPS clients.
	processes *ProcessLog
	mps       bool
	// holdingPods holds the UIDs of the pods that hold part of it. An empty one is for pods known only by name.
	holdingPods map[string]bool
	// heldInTurn says that each workload that has held it had all of it at the time.
	heldInTurn bool
	// allKnown says that whoever has no allocation holds nothing.
	allKnown bool
}

// newDeviceInterval takes the workloads of one device, of which there is at least one.
func (m *Meter) newDeviceInterval(g *GPU, workloads []*workloadInterval) *deviceInterval {
	d := &deviceInterval{
		instance:    workloads[0].instance,
		workloads:   workloads,
		processes:   &m.Processes,
		mps:         m.Processes.hasMPSClients(),
		holdingPods: map[string]bool{},
		heldInTurn:  true,
	}
	if d.instance.OK {
		d.describeInstance(m, g)
	} else {
		d.describeGPU(m, g)
	}
	for _, w := range workloads {
		if w.holding != nil {
			d.heldInTurn = d.heldInTurn && w.exclusive()
		}
		if w.allocation != nil && w.identity.Kind == workload.Kubernetes {
			d.holdingPods[w.identity.PodUID] = true
		}
	}
	d.markUnmatched()
	return d
}

func (d *deviceInterval) describeGPU(m *Meter, g *GPU) {
	d.share = gpu.Some(1.0)
	d.hasInstances = len(m.Layout) > 0
	if !g.Read || m.Latest.MIG {
		return
	}
	d.busy = g.Busy
	d.seconds = g.Activity.Get(gpu.Busy).Seconds
	d.memoryUsed = g.Values[gpu.MemoryUsed]
	d.memoryTotal = g.Values[gpu.MemoryTotal]
	d.activity = g.Activity
}

func (d *deviceInterval) describeInstance(m *Meter, g *GPU) {
	layout, _ := findInstance(m.Layout, d.instance.V)
	d.share = layout.Share
	d.profile = layout.Profile
	in := g.instance(d.instance)
	if in == nil {
		return
	}
	sm := in.Activity.Get(gpu.SMActive)
	d.busy = gpu.Product(sm.Mean(), in.Share)
	d.seconds = sm.Seconds
	d.memoryUsed = in.MemoryUsed
	d.memoryTotal = in.MemoryTotal
	d.activity = in.Activity
}

// instance returns the record of a MIG instance, or nil.
func (g *GPU) instance(id gpu.Opt[int]) *Instance {
	for i := range g.Instances {
		if id == gpu.Some(g.Instances[i].ID) {
			return &g.Instances[i]
		}
	}
	return nil
}
