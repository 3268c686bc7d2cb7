// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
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

// AnyNumber is the value of Claim.Floating where the number of GPUs is not known either.
const AnyNumber = -1

// Limits are what a virtualizer enforces.
type Limits struct {
	Memory gpu.Num
	// Compute is a share of the whole GPU.
	Compute gpu.Num
	// Isolated says that compute is divided, even where the share is not known.
	Isolated bool
}

// NewLimits takes bytes, and a percentage of the GPU. For either, 0 means no limit.
func NewLimits(memory, percent float64) Limits {
	if percent == 0 {
		percent = 100
	}
	return Limits{Memory: gpu.When(memory > 0, memory), Compute: gpu.Some(percent / 100), Isolated: percent < 100}
}

// Slot is one process in a virtualizer's own account of a workload's use.
type Slot struct {
	// PID is the virtualizer's guess at the host's PID, or 0.
	PID             int
	Memory, Compute gpu.Num
}

// Claim is one provider's statement that a workload holds part of a device.
type Claim struct {
	// Workload needs its Kind, and enough to tell it from others.
	Workload workload.Identity
	// Target is the device, as the provider names it.
	Target Target
	// Authority decides between this claim and other providers' claims for the workload.
	Authority Authority
	// Provider becomes the attribute nvidia.gpu.sharing.provider, and Mode nvidia.gpu.sharing.mode.
	Provider string
	Mode     Mode
	// Floating is the number of GPUs of a claim that names none. They are those on which the workload's processes run.
	Floating int
	// SelfDeclared says that the workload's tenant can have written it, as with an annotation or an environment.
	SelfDeclared bool
	// OfInitContainer says that its devices are a device plugin's, and that the pod's other containers may have some.
	OfInitContainer bool
	// Void says that the workload holds nothing, whatever claims of a lower rank say, as with a pod that only
	// reserves a GPU for others.
	Void bool
	// Share is of the target. Where there is a memory request, or else a limit, it follows from that.
	Share gpu.Num
	// MemoryRequest is the bytes that the scheduler has set aside, where that differs from the limit.
	MemoryRequest gpu.Num
	// Grain is for a virtualizer that takes a share of the memory. It makes Share a memory limit, rounded down to a
	// multiple of this many bytes.
	Grain float64
	// Limits are those of an xGPU.
	Limits Limits
	// Slots are known where the virtualizer keeps an account of the workload's use.
	Slots gpu.Opt[[]Slot]
	// Defect says why the claim could not be read. It is reported if the workload is still there.
	Defect string

	// source is that of its report.
	source string
}
