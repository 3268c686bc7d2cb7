// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package jobreport

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Report is how a job has used its GPUs. Shares run from 0 to 1, and what is not known is left out.
type Report struct {
	Kind      string `json:"kind"`
	ID        string `json:"id"`
	Cluster   string `json:"cluster,omitzero"`
	Namespace string `json:"namespace,omitzero"`
	Account   string `json:"account,omitzero"`
	User      string `json:"user,omitzero"`

	// Start and End are the times of its first and last samples.
	Start   time.Time `json:"start"`
	End     time.Time `json:"end"`
	Running bool      `json:"running"`
	Nodes   int       `json:"nodes"`
	// Figures are sums over GPUs. MemoryPeak is the highest of theirs.
	Figures
	GPUs   []GPU    `json:"gpus"`
	Advice []string `json:"advice"`
}

// Figures add up over workloads and GPUs. The seconds are those of a whole GPU.
type Figures struct {
	Held       gpu.Num `json:"held_seconds,omitzero"`
	Used       gpu.Num `json:"used_seconds,omitzero"`
	Unmeasured gpu.Num `json:"unmeasured_seconds,omitzero"`
	Joules     gpu.Num `json:"joules,omitzero"`
	MemoryPeak gpu.Num `json:"memory_peak_bytes,omitzero"`
	// Busy is Used, as a share of what was held and measured. Where nothing says what was held, it is a share of the GPU.
	Busy gpu.Num `json:"busy,omitzero"`
}

// GPU is a job's part of one GPU or MIG instance.
type GPU struct {
	Node     string `json:"node"`
	UUID     string `json:"uuid"`
	Model    string `json:"model,omitzero"`
	Instance string `json:"mig_instance,omitzero"`
	Figures
	// These are means over the time in which the job was alone there.
	SM     gpu.Num `json:"sm,omitzero"`
	Tensor gpu.Num `json:"tensor,omitzero"`
	FLOP   gpu.Num `json:"flop,omitzero"`
	// Share is the most of the GPU that it held.
	Share gpu.Num `json:"share,omitzero"`

	// Xids and Throttling are the whole GPU's, in the time for which the job was there.
	Xids       []Xid      `json:"xids,omitzero"`
	Throttling []Throttle `json:"throttling,omitzero"`
}

// Xid is a number of the driver's error reports with one code.
type Xid struct {
	Code  int `json:"code"`
	Count int `json:"count"`
}

// Throttle is the share of the time for which a reason held a GPU's clocks down.
type Throttle struct {
	Reason string  `json:"reason"`
	Share  float64 `json:"share"`
}

// DeviceWord is what one of the report's rows is called.
func (r *Report) DeviceWord() string {
	if r.count(func(g *GPU) bool { return g.Instance != "" }) == len(r.GPUs) {
		return "MIG instance"
	}
	return "GPU"
}

func highest(a, b gpu.Num) gpu.Num { return gpu.When(a.OK || b.OK, max(a.V, b.V)) }

func (f *Figures) add(other *Figures) {
	f.Held = gpu.SumKnown(f.Held, other.Held)
	f.Used = gpu.SumKnown(f.Used, other.Used)
	f.Unmeasured = gpu.SumKnown(f.Unmeasured, other.Unmeasured)
	f.Joules = gpu.SumKnown(f.Joules, other.Joules)
	f.MemoryPeak = highest(f.MemoryPeak, other.MemoryPeak)
}

// measured is the time held whose use is known.
func (f *Figures) measured() gpu.Num { return gpu.When(f.Held.OK, f.Held.V-f.Unmeasured.V) }
