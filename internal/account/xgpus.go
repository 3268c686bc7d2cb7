// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Policy is how a GPU's xGPUs are isolated, numbered as in Huawei CCE.
type Policy int

// The policies.
const (
	MemoryIsolated Policy = iota
	BothIsolated
	NoXGPU
)

// XGPUs sums up the xGPUs of one GPU.
type XGPUs struct {
	Count                 int
	Memory, MemoryLimit   gpu.Num
	Compute, ComputeLimit gpu.Num
	Policy                Policy
}

func sumXGPUs(g *GPU) XGPUs {
	zero := gpu.Some(0.0)
	x := XGPUs{Memory: zero, MemoryLimit: zero, Compute: zero, ComputeLimit: zero, Policy: NoXGPU}
	for i := range g.Workloads {
		if w := &g.Workloads[i]; w.XGPU {
			x.add(w)
		}
	}
	return x
}

func (x *XGPUs) add(w *Workload) {
	if w.Ended { // What it used before it ended is part of the interval.
		x.Compute = gpu.Sum(x.Compute, gpu.Some(w.Compute.V))
		return
	}
	x.Count++
	x.MemoryLimit = gpu.Sum(x.MemoryLimit, w.Limits.Memory)
	x.Compute = gpu.Sum(x.Compute, w.Compute)
	x.ComputeLimit = gpu.Sum(x.ComputeLimit, w.Limits.Compute)
	// A tenant that forges its figure must not blank out its neighbours'.
	if !w.Disputed {
		x.Memory = gpu.Sum(x.Memory, w.Memory)
	}
	if w.Limits.Isolated {
		x.Policy = BothIsolated
	} else if x.Policy == NoXGPU {
		x.Policy = MemoryIsolated
	}
}

// NodeXGPUs sums up the xGPUs of a node.
type NodeXGPUs struct {
	Count, Pending      int
	Memory, MemoryLimit gpu.Num
	// MemoryShare and ComputeShare are of all the node's GPUs, with or without xGPUs.
	MemoryShare, ComputeShare gpu.Num
}

func sumNodeXGPUs(gpus []GPU, memory gpu.Num, pending int) NodeXGPUs {
	anyRead := slices.ContainsFunc(gpus, func(g GPU) bool { return g.Read })
	compute := gpu.When(anyRead, 0.0)
	n := NodeXGPUs{Pending: pending, Memory: gpu.When(anyRead, 0.0), MemoryLimit: gpu.Some(0.0)}
	for i := range gpus {
		g := &gpus[i]
		x := g.XGPU.V
		n.Count += x.Count
		n.MemoryLimit = gpu.Sum(n.MemoryLimit, x.MemoryLimit)
		// A GPU that has failed and says nothing must not blank out the rest of the node.
		if g.Read || g.Health != gpu.Failed {
			n.Memory = gpu.Sum(n.Memory, x.Memory)
			compute = gpu.Sum(compute, x.Compute)
		}
	}
	n.MemoryShare = gpu.Ratio(n.Memory, memory)
	n.ComputeShare = gpu.Ratio(compute, gpu.Some(float64(len(gpus))))
	return n
}
