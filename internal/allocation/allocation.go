// Package allocation says who holds which part of which GPU. Each way of sharing GPUs has a Provider in a package
// of its own; this one runs them and merges what they say.
package allocation

import (
	"context"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Mode is how a workload shares a GPU.
type Mode string

// The modes.
const (
	Exclusive   Mode = "exclusive"
	TimeSlicing Mode = "time_slicing"
	MPS         Mode = "mps"
	MIG         Mode = "mig"
	XGPU        Mode = "xgpu"
	// Unmanaged is the mode of a workload that uses a GPU which it does not hold.
	Unmanaged Mode = "unmanaged"
)

// Authority ranks the sources of claims. Of a workload's claims, only those of the highest rank say what it holds.
type Authority uint8

// The ranks, from lowest to highest.
const (
	// FromDeviceIDs is a device id that the kubelet or a scheduler handed out.
	FromDeviceIDs Authority = iota
	// FromFolder is a virtualizer's folder for a container. It can outlast the pod, and a tenant may have written it.
	FromFolder
	// FromPodSpec is what the API server holds.
	FromPodSpec
)

// Target names a GPU or a MIG instance in whichever way a provider knows it. Its zero value names none.
type Target struct {
	// UUID is a GPU's or a MIG device's.
	UUID         string
	Minor, Index gpu.Opt[int]
	// Ordinal says that Index counts MIG devices too, in an order of the provider's own.
	Ordinal bool
	// Instance is a GPU instance's id, and Placement its first memory slice.
	Instance, Placement gpu.Opt[int]
}

// AnyNumber is the value of Claim.Floating where the number of cards is not known either.
const AnyNumber = -1

// Limits are what a virtualizer enforces.
type Limits struct {
	Memory gpu.Num
	// Compute is a share of the whole card.
	Compute gpu.Num
	// Isolated says that compute is divided, even where the share is not known.
	Isolated bool
}

// NewLimits takes bytes, and a percentage of the card. For either, 0 means no limit.
func NewLimits(memory, percent float64) Limits {
	if percent == 0 {
		percent = 100
	}
	return Limits{Memory: gpu.Num{V: memory, OK: memory > 0}, Compute: gpu.Some(percent / 100), Isolated: percent < 100}
}

// Slot is one process in a virtualizer's own ledger.
type Slot struct {
	// PID is the virtualizer's guess at the host's PID, or 0.
	PID             int
	Memory, Compute gpu.Num
}

// Claim is one provider's statement that a workload holds part of a device.
type Claim struct {
	Workload  workload.Identity
	Target    Target
	Authority Authority
	Provider  string
	Mode      Mode
	// Floating is the number of cards of a claim that names none. It is placed where the workload's processes run.
	Floating int
	// Annotated says that it rests on an annotation, which a pod's author can write too.
	Annotated bool
	// Void says that the workload holds nothing, whatever claims of a lower rank say.
	Void bool
	// Share is of the target. Where there is a memory limit or request, it follows from that.
	Share         gpu.Num
	MemoryRequest gpu.Num
	// Grain makes Share a memory limit, rounded down to a multiple of this many bytes.
	Grain  float64
	Limits Limits
	// Slots is known where the virtualizer keeps one.
	Slots gpu.Opt[[]Slot]
	// Defect says why the claim could not be read. It is reported if the workload is still there.
	Defect string
}

// Report is all that a provider knows.
type Report struct {
	Claims []Claim
	// Complete says that no GPU is held in a way that the provider cannot see, so the rest is free.
	Complete bool
	// Virtualizer says that the node has one, whether or not it has slices now.
	Virtualizer bool
	// Known describes workloads, whether or not they hold anything.
	Known []workload.Identity
	// Active holds every pod that may hold a device now. It is nil where the provider cannot tell.
	Active   map[workload.PodName]bool
	Problems []gpu.Problem

	// stale marks the last report of a provider that fails or is late.
	stale bool
}

// Provider reads one mechanism's allocations. On a node without that mechanism it returns an empty report.
type Provider interface {
	Name() string
	// Read is never called concurrently. Its error names the cause and the remedy.
	Read(ctx context.Context) (Report, error)
}
