// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/test/usage"
)

// evidence is all that was seen. It is saved as it is, so that it can become a scenario for the stand-in.
type evidence struct {
	Device gpu.Device
	Phases map[string]*phase
	// Cost is the collector's and its worker's, over Scrapes.
	Cost    usage.Usage
	Scrapes int
	// BusySeconds is the collector's count for the time of the long window.
	BusySeconds gpu.Num
	Log         string
	// OnlyRoot says why this host cannot start a program as another user.
	OnlyRoot string `json:",omitempty"`
	Answers  []answer
}

// answer is the driver's, and the load under which it was given.
type answer struct {
	Question question
	During   string
	Entries  []entry
	// Error says why it is not complete.
	Error string `json:",omitempty"`
}

// phase is a stretch of time with known loads.
type phase struct {
	Loads []loadResult
	// Scrapes are those whose whole interval lay within it. Before and After enclose it.
	Scrapes       []scrape
	Before, After scrape
	// XML and Dmon are what nvidia-smi printed meanwhile, and Reported is the GPU's part of XML.
	XML, Dmon string
	Reported  gpu.Result
}

// The phases. Most are named after their load.
const (
	idle       = "idle"
	matmul     = "matmul"
	fp32       = "fp32"
	fp64       = "fp64"
	deviceCopy = "copy"
	upload     = "upload"
	onOff      = "on-off"
	split      = "split"
	nonRoot    = "non-root"
	// These three run matrix products with nothing else beside them but, in the second, the collector.
	aloneFirst = "alone first"
	watched    = "watched"
	aloneLast  = "alone last"
)

// load is an order to a PyTorch process. With a Period, it works from From to Until within each, by the wall clock.
type load struct {
	Kind                         string
	Seconds, Period, From, Until float64
	// Hold is how many bytes it allocates beside its work.
	Hold int64
}

type loadResult struct {
	load
	PID int
	// Began and Ended are Unix seconds.
	Began, Ended float64
	// Rounds counts its steps. Bytes is what it sent to the GPU, and Reserved the memory that PyTorch held.
	Rounds, Bytes, Reserved float64
	Error                   string `json:",omitempty"`
}

// scrape is what the collector said of the GPU at one time.
type scrape struct {
	Time      time.Time
	Device    gpu.Device
	Values    map[quantity]float64
	Processes map[int]map[quantity]float64
}

// quantity is a metric's name, and the value of its own attribute if it has one.
type quantity string

const (
	busy           quantity = "hw.gpu.utilization general"
	busyTime       quantity = "nvidia.gpu.busy.time"
	graphics       quantity = "nvidia.gpu.graphics_engine.utilization"
	smActive       quantity = "nvidia.gpu.sm.utilization"
	occupancy      quantity = "nvidia.gpu.sm.occupancy"
	tensor         quantity = "nvidia.gpu.tensor_pipe.utilization"
	fp32Pipe       quantity = "nvidia.gpu.pipe.utilization fp32"
	fp64Pipe       quantity = "nvidia.gpu.pipe.utilization fp64"
	bandwidth      quantity = "nvidia.gpu.memory_interface.utilization"
	received       quantity = "hw.gpu.io receive"
	memoryTotal    quantity = "hw.gpu.memory.limit"
	memoryUsed     quantity = "hw.gpu.memory.usage"
	power          quantity = "hw.power"
	powerLimit     quantity = "nvidia.gpu.power.limit"
	temperature    quantity = "hw.temperature gpu"
	smClock        quantity = "nvidia.gpu.sm.clock"
	memoryClock    quantity = "nvidia.gpu.memory.clock"
	processCompute quantity = "nvidia.gpu.process.compute.utilization"
	processMemory  quantity = "nvidia.gpu.process.memory.usage"
)

// mean is over the scrapes of a phase. It is unknown if any lacks the value.
func (p *phase) mean(values func(scrape) map[quantity]float64, q quantity) gpu.Num {
	sum := gpu.Some(0.0)
	for _, s := range p.Scrapes {
		sum = gpu.Sum(sum, get(values(s), q))
	}
	return gpu.Ratio(sum, gpu.Some(float64(len(p.Scrapes))))
}

func ofGPU(s scrape) map[quantity]float64 { return s.Values }

func get[K comparable](values map[K]float64, key K) gpu.Num {
	v, ok := values[key]
	return gpu.Num{V: v, OK: ok}
}

func increase(before, after scrape, q quantity) gpu.Num {
	return gpu.Sum(get(after.Values, q), gpu.Product(get(before.Values, q), gpu.Some(-1.0)))
}
