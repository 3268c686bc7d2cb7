// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// GPU is one GPU's record for an interval.
type GPU struct {
	Device gpu.Device
	// Time is that of its last reading, or without one the end of the interval.
	Time   time.Time
	Health gpu.Health
	// HealthTime is when its health was last borne out.
	HealthTime time.Time
	Issues     []health.Issue
	Xids       []health.XidTotal
	LastXid    gpu.Num
	// Start is when its counters were 0, but for those in CounterStarts.
	Start         time.Time
	CounterStarts map[gpu.Field]time.Time
	// Read is false if it has no reading.
	Read bool
	// Repeated says that it is the last interval's record again, because the GPU is waiting for its turn in a slow poll.
	Repeated bool
	Values   gpu.Values
	Busy     gpu.Num
	// Activity covers the interval. Totals holds the same signals, summed since Start.
	Activity, Totals gpu.Activity
	// Held is the share of it that workloads hold.
	Held      gpu.Num
	Instances []Instance
	Workloads []Workload
	// Ended are the workloads of which nothing more will be heard.
	Ended []*WorkloadTotals
	XGPU  gpu.Opt[XGPUs]
}

// Instance is one MIG instance's record for an interval.
type Instance struct {
	gpu.Instance
	Start time.Time
	// Held is the share of it that workloads hold.
	Held gpu.Num
}

// Workload is one workload's record on one GPU or MIG instance. Its shares are of the whole GPU.
type Workload struct {
	Identity workload.Identity
	Instance gpu.Opt[int]
	Profile  string
	Start    time.Time
	// Ended marks a last record: the workload was there during the interval, and is gone at its end.
	Ended bool

	Sharing
	Share  gpu.Num
	Limits allocation.Limits

	Memory, MemoryPeak, Compute gpu.Num
	// Disputed says that Memory is unknown because its virtualizer reports more than the device holds.
	Disputed bool
	// These are those of its GPU or instance, where it is alone there.
	SM, Tensor, FLOP gpu.Num

	// Usage has its counters, and Added what this interval has added to them.
	Usage
	Added Usage

	Processes []Process
}

// Process is one process's record.
type Process struct {
	workload.Process
	// Ended says that it has left the GPU.
	Ended           bool
	Memory, Compute gpu.Num
}
