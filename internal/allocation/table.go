package allocation

import (
	"cmp"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// DeviceID is a GPU, or a MIG instance of it.
type DeviceID struct {
	GPU      string
	Instance gpu.Opt[int]
}

// ByInstance orders the devices of one GPU: the whole GPU, then its instances.
func ByInstance(a, b gpu.Opt[int]) int {
	return cmp.Or(cmp.Compare(gpu.Flag(a.OK), gpu.Flag(b.OK)), cmp.Compare(a.V, b.V))
}

// Sighting is a device on which a workload has had a process in this interval.
type Sighting struct {
	Workload *workload.Identity
	Device   DeviceID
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

// Host answers the questions that claims raise.
type Host interface {
	// Learn replaces the workloads that the providers know.
	Learn([]workload.Identity)
	// Name completes a workload's identity.
	Name(workload.Identity) workload.Identity
	// Pod returns a workload's pod, and whether it is there. That is unknown where pods cannot be listed.
	Pod(workload.Identity) (workload.Pod, gpu.Opt[bool])
	// Owner returns the workload of a live process. It is unknown where PIDs cannot be looked up.
	Owner(pid int) (id workload.Identity, alive gpu.Opt[bool])
	// Places returns where a workload has had processes in this interval, in a fixed order.
	Places(workload.Identity) []DeviceID
}

// Allocation is what one workload holds of one place.
type Allocation struct {
	Workload workload.Identity
	Device   DeviceID
	Provider string
	Mode     Mode
	// Share is of the place.
	Share  gpu.Num
	Limits Limits
	// Used is from the live slots of the virtualizer's ledger.
	Used Usage
}

// Whole reports whether it is all of its place, and exclusive.
func (h *Allocation) Whole() bool {
	return h.Mode == Exclusive || h.Mode == MIG && h.Share == gpu.Some(1.0)
}

// Usage is a workload's use by its virtualizer's account, at one moment.
type Usage struct {
	// Kept says that there is a ledger.
	Kept            bool
	Memory, Compute gpu.Num
	PIDs            []int
}

// Table is who holds what on a node.
type Table struct {
	Allocations []Allocation
	// Pending counts the xGPUs whose card is not known yet.
	Pending int
	// Complete says that what is not in Allocations is not held.
	Complete    bool
	Virtualizer bool
	Problems    []gpu.Problem

	host  Host
	known map[string]workload.Identity
}

// Name completes a workload's identity with all that is known of it.
func (t *Table) Name(id workload.Identity) workload.Identity {
	if t.host == nil {
		return id
	}
	id = t.host.Name(id)
	if len(t.known) > 0 {
		id = id.Complete(t.known[id.Key()])
	}
	return id
}
