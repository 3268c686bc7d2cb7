// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"cmp"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Life is what is known of a workload's whole time on a device, beside its counters. It is part of the stored format.
type Life struct {
	// Began and Until are when it was first and last known to be there.
	Began      time.Time `json:"began"`
	Until      time.Time `json:"until"`
	MemoryPeak gpu.Num   `json:"memory_peak_bytes"`
	// These cover the time in which it was alone there.
	SM     Mean `json:"sm,omitzero"`
	Tensor Mean `json:"tensor,omitzero"`
	FLOP   Mean `json:"flop,omitzero"`
}

// Mean is a share over time.
type Mean struct {
	Sum     float64 `json:"sum"`
	Seconds float64 `json:"seconds"`
}

// Value is unknown until some time has been measured.
func (m Mean) Value() gpu.Num { return gpu.Ratio(gpu.Some(m.Sum), gpu.Some(m.Seconds)) }

// add takes a device's activity in an interval, within which the workload was there for so many seconds at most.
func (m *Mean) add(measure gpu.Measure, there float64) {
	seconds := min(measure.Seconds, there)
	m.Sum += min(measure.Sum, seconds)
	m.Seconds += seconds
}

func (l *Life) addInterval(now time.Time, d *deviceInterval, w *workloadInterval) {
	if w.holding == nil && len(w.processes) == 0 {
		return
	}
	until := now
	if w.holding != nil {
		l.Began = cmp.Or(l.Began, w.holding.Since)
		if !w.runsAtEnd() {
			until = w.holding.Until
		}
	}
	l.Began = cmp.Or(l.Began, now)
	l.Until = until
	l.addMemory(w.memory)
	for _, use := range w.processes {
		l.addMemory(d.withinCapacity(use.MemoryPeak))
	}
	if !w.alone {
		return
	}

	// The device's work was all its own, so an interval that it held a part of counts for that part.
	there := d.seconds
	if w.exclusive() && w.holding.Share.V > 0 {
		there = max(w.holding.Seconds.V, w.compute.V*d.seconds) / w.holding.Share.V
	}
	l.SM.add(d.activity.Get(gpu.SMActive), there)
	l.Tensor.add(d.activity.Get(gpu.TensorActive), there)
	l.FLOP.add(d.activity.Get(gpu.FLOPUse), there)
}

func (l *Life) addMemory(bytes gpu.Num) {
	if bytes.OK {
		l.MemoryPeak = gpu.Some(max(l.MemoryPeak.V, bytes.V))
	}
}
