// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Node is what is known of the node apart from the claims.
type Node struct {
	Time time.Time
	// BetweenScrapes says that no snapshot follows, so that a claim can wait for its pod's names at no cost.
	BetweenScrapes bool
	GPUs           []GPU
	Names          workload.Directory
	// Owners has the processes of the claims' slots.
	Owners    workload.Owners
	Sightings []Sighting
}

// GPU is a GPU, as far as claims can refer to it.
type GPU struct {
	Device    gpu.Device
	Memory    gpu.Num
	Instances []gpu.Instance
	// Watched says that its processes are listed and can be looked up.
	Watched bool
	// Partial says that Instances may lack some, and Renumbered that its index is not the one it had.
	Partial, Renumbered bool
	// Displaced says that it gives no readings, and that a GPU which does has its index.
	Displaced bool
}

// Sighting is a device on which a workload has had a process in this interval.
type Sighting struct {
	Workload *workload.Identity
	Device   DeviceID
}

// SlotPIDs returns the PIDs that Node.Owners must have been asked about.
func SlotPIDs(reports []Report) []int {
	var pids []int
	for _, r := range reports {
		for i := range r.Claims {
			for _, slot := range r.Claims[i].Slots.V {
				if slot.PID > 0 {
					pids = append(pids, slot.PID)
				}
			}
		}
	}
	return pids
}

// runsFor reports whether a slot's process is alive and in a workload's pod.
// That is unknown without a PID, or where PIDs cannot be looked up.
func (n *Node) runsFor(slot Slot, id workload.Identity) gpu.Opt[bool] {
	process, found := n.Owners.ByPID[slot.PID]
	runs := found && !process.Gone && process.Workload.PodUID == id.PodUID
	return gpu.When(n.Owners.Known && slot.PID > 0, runs)
}

// devicesInUse holds where each workload has had processes, in a fixed order.
type devicesInUse map[string][]DeviceID

// anyContainerOf is the key of a container whose name cannot be read. It stands for any of its pod's.
func anyContainerOf(id workload.Identity) string { return "pod/" + id.PodUID }

func (n *Node) devicesInUse() devicesInUse {
	inUse := devicesInUse{}
	for _, sighting := range n.Sightings {
		id := n.Names.Name(*sighting.Workload)
		key := id.Key()
		if id.Nameless() {
			key = anyContainerOf(id)
		}
		if !slices.Contains(inUse[key], sighting.Device) {
			inUse[key] = append(inUse[key], sighting.Device)
		}
	}
	for _, devices := range inUse {
		slices.SortFunc(devices, func(a, b DeviceID) int {
			return cmp.Or(cmp.Compare(a.GPU, b.GPU), ByInstance(a.Instance, b.Instance))
		})
	}
	return inUse
}

func (d devicesInUse) by(id workload.Identity) []DeviceID {
	if devices := d[id.Key()]; devices != nil {
		return devices
	}
	return d[anyContainerOf(id)]
}
