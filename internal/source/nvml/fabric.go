// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// The states of a GPU's registration with its fabric.
const (
	noFabric = iota
	fabricNotStarted
	fabricInProgress
	fabricCompleted
)

// The health summaries that are faults.
const (
	summaryUnhealthy       = 2
	summaryLimitedCapacity = 3
)

// The health mask has fields of two bits, in which 1 is yes.
const (
	degradedBandwidthShift = 0
	routeUnhealthyShift    = 4
)

// fabricCalls run from the newest version to the oldest.
var fabricCalls = []Call{
	{Function: GetGpuFabricInfoV, Argument: 3},
	{Function: GetGpuFabricInfoV, Argument: 2},
	{Function: GetGpuFabricInfo},
}

func (d *device) readFabric() {
	for _, call := range fabricCalls {
		answer := d.ask(call)
		switch {
		case answer.Return == NotSupported:
		case answer.Return != Success:
			return
		case answer.Fabric.State == noFabric:
			d.refuse(call)
		default:
			answer.Fabric.store(&d.out.Values)
			return
		}
	}
}

func (f Fabric) store(values *gpu.Values) {
	switch f.State {
	case fabricNotStarted, fabricInProgress:
		values.Set(gpu.FabricPending, 1)
	case fabricCompleted:
		values.Set(gpu.FabricPending, 0)
		if !f.Status.unsupported() {
			values.Set(gpu.FabricUnhealthy, gpu.Flag(f.Status != Success || f.unhealthy()))
		}
	}
}

func (f Fabric) unhealthy() bool {
	if f.HealthSummary != 0 {
		return f.HealthSummary == summaryUnhealthy || f.HealthSummary == summaryLimitedCapacity
	}
	says := func(shift int) bool { return f.HealthMask>>shift&3 == 1 }
	return says(degradedBandwidthShift) || says(routeUnhealthyShift)
}
