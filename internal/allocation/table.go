// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"cmp"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Table is who holds what on a node.
type Table struct {
	Allocations []Allocation
	// Pending counts the xGPUs whose GPU is not known yet.
	Pending int
	// Complete says that what is not in Allocations is not held.
	Complete bool
	// Doubtful says that something may be held that is not in Allocations.
	Doubtful bool
	// Silent holds the sources that do not answer, and AwaitsNames says that a new pod's claim is not in the table yet.
	Silent      []string
	AwaitsNames bool
	Virtualizer bool
	Problems    []gpu.Problem
	// Names are those that the allocations' workloads were given.
	Names workload.Directory
}

// DeviceID names a GPU, or a MIG instance of it.
type DeviceID struct {
	// GPU is the UUID.
	GPU      string
	Instance gpu.Opt[int]
}

// ByInstance orders the devices of one GPU: the whole GPU, then its instances.
func ByInstance(a, b gpu.Opt[int]) int {
	return cmp.Or(cmp.Compare(gpu.Flag(a.OK), gpu.Flag(b.OK)), cmp.Compare(a.V, b.V))
}

// Allocation is what one workload holds of one device.
type Allocation struct {
	Workload workload.Identity
	Device   DeviceID
	// Source is that of the report in which it was claimed.
	Provider, Source string
	Mode             Mode
	// Since is when it began, if that was before its device or its workload was known.
	Since time.Time
	// Share is of the device.
	Share  gpu.Num
	Limits Limits
	// Used is from the virtualizer's slots whose processes are alive.
	Used Usage

	// These are its claim's, and refused says that it has lost a dispute.
	authority                     Authority
	selfDeclared, ofInitContainer bool
	refused                       bool
}

// Whole reports whether it is all of its device, and exclusive.
func (a *Allocation) Whole() bool {
	wholeInstance := a.Mode == MIG && a.Share == gpu.Some(1.0)
	return a.Mode == Exclusive || wholeInstance
}

// Usage is a workload's use by its virtualizer's account, at one moment.
type Usage struct {
	// Kept says that the virtualizer keeps such an account.
	Kept            bool
	Memory, Compute gpu.Num
	PIDs            []int
}
