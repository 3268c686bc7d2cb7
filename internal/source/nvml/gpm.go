// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// The counters refresh every 100 ms, and two samples from one refresh give 0/0.
	minGPMWindow = 105 * time.Millisecond
	// When the counters wrap is not published, so a very long window is not trusted.
	maxGPMWindow = 10 * time.Minute
	// Old drivers have room for no more.
	maxIDsInACall = 98
)

type gpmState struct {
	supported gpu.Opt[bool]
	window    gpmWindow
	// planned holds the signals that are asked for, and last what the last window gave of them.
	planned gpu.Set[gpu.Signal]
	last    gpu.Opt[gpu.Activity]
}

// gives reports whether GPM is expected to deliver a signal. The others need their fall-backs.
func (g *gpmState) gives(signal gpu.Signal) bool {
	if !g.last.OK {
		return g.planned.Has(signal)
	}
	return slices.ContainsFunc(g.last.V, func(m gpu.Measure) bool { return m.Signal == signal })
}

// gpmWindow is a pair of sample buffers that take turns, so that each window begins where the last one ended.
type gpmWindow struct {
	older, newer Object
	olderAt      time.Time
	// batches holds the ids of each call, less those that the GPU has refused.
	batches [][]gpmID
}

func (d *device) freeSamples(w *gpmWindow) {
	for _, sample := range []Object{w.older, w.newer} {
		if sample != 0 {
			d.driver.Call(Call{Function: GpmSampleFree, Object: sample})
		}
	}
}

func (d *device) hasGPM() bool {
	if d.gpm.supported.OK {
		return d.gpm.supported.V
	}
	answer, ok := d.get(GpmQueryDeviceSupport)
	if ok || answer.Return == NotSupported {
		complete := d.driver.Has(GpmSampleAlloc) && d.driver.Has(GpmSampleFree) && d.driver.Has(GpmMetricsGet)
		d.gpm.supported = gpu.Some(answer.Value != 0 && complete)
	}
	return d.gpm.supported.V
}

func (d *device) readGPM() {
	sample := Call{Function: GpmSampleGet}
	if !d.hasGPM() || d.refused[questionOf(sample)] {
		d.gap(gpu.Problem{Subject: "GPM", Severity: gpu.Note, Cause: "has no GPM, which needs Hopper or later: SM, tensor, pipe and PCIe activity are absent"})
		return
	}
	if d.gpm.window.batches == nil {
		d.planGPM()
	}
	activity, tried := d.advance(&d.gpm.window, sample)
	if !tried {
		return
	}
	if d.isFalseZero(activity) {
		activity = slices.DeleteFunc(activity, func(m gpu.Measure) bool { return m.Signal == gpu.GraphicsActive })
	}
	d.out.Activity = activity
	d.gpm.last = gpu.Some(slices.Clone(activity))
}

func (d *device) planGPM() {
	signals := d.wanted.Signals
	if signals.Has(gpu.GraphicsActive) {
		signals = signals.With(gpu.SMActive) // It shows up the false zero.
	}
	d.countLinks()
	links := maxLinks
	if d.links.counted {
		links = len(d.links.errors)
	}
	d.gpm.window.batches = gpmBatches(signals, links)
	d.gpm.planned = signals
}

// isFalseZero reports whether the graphics engine reads 0 on a GPU that may be busy. It does, with a success status,
// for a caller without the MIG configuration capability.
func (d *device) isFalseZero(activity gpu.Activity) bool {
	if activity.Get(gpu.GraphicsActive).Sum != 0 {
		return false
	}
	sm := activity.Mean(gpu.SMActive)
	return sm.V >= 0.01 || d.mig && !sm.OK
}

// advance takes a sample with the given call, and returns the activity since the one before.
// tried is false if there was no window to compute: the sample is the first, or would have come too soon.
func (d *device) advance(w *gpmWindow, sample Call) (activity gpu.Activity, tried bool) {
	if len(w.batches) == 0 {
		return nil, true
	}
	if d.driver.Now().Sub(w.olderAt) < minGPMWindow {
		return nil, false
	}
	if w.newer == 0 {
		allocated, ok := d.get(GpmSampleAlloc)
		if !ok {
			return nil, true
		}
		w.newer = allocated.Made
	}
	sample.Object = w.newer
	if d.ask(sample).Return != Success {
		// A fall-back may cover this stretch, so the next window must not cover it again.
		w.olderAt = time.Time{}
		return nil, true
	}
	now := d.driver.Now()
	length := now.Sub(w.olderAt)
	tried = length <= maxGPMWindow
	if tried {
		activity = d.compute(w, length.Seconds())
	}
	w.older, w.newer = w.newer, w.older
	w.olderAt = now
	return activity, tried
}

// compute fetches every batch, and drops from it the ids that this GPU refuses.
func (d *device) compute(w *gpmWindow, seconds float64) gpu.Activity {
	activity := make(gpu.Activity, 0, len(w.batches[0]))
	allAnswered := true
	for i, batch := range w.batches {
		metrics, ret := d.fetchBatch(w, batch)
		var kept []gpmID
		for n, metric := range metrics {
			if metric.Return.RejectsID() {
				continue
			}
			kept = append(kept, batch[n])
			if mean := metric.mean(batch[n].signal); mean.OK {
				activity = append(activity, gpu.Measure{Signal: batch[n].signal, Unit: batch[n].unit, Sum: mean.V * seconds, Seconds: seconds})
			}
		}
		// If even the core ids are all invalid, the samples are at fault, not the ids.
		if i == 0 && len(kept) == 0 && ret == InvalidArgument {
			d.check(GpmMetricsGet, ret)
			return nil
		}
		w.batches[i] = kept
		allAnswered = allAnswered && (ret == Success || ret.RejectsID())
	}
	if allAnswered && len(w.batches) > 1 {
		w.joinBatches()
	}
	return activity
}

// joinBatches lets ids that the driver is known to accept share one call.
func (w *gpmWindow) joinBatches() {
	if all := slices.Concat(w.batches...); len(all) <= maxIDsInACall {
		w.batches = [][]gpmID{all}
	}
}

// fetchBatch returns an entry for each id, and the return code of the call for them all.
// If the driver rejects that call, the ids are asked for one by one.
func (d *device) fetchBatch(w *gpmWindow, batch []gpmID) ([]Metric, Return) {
	if len(batch) == 0 {
		return nil, Success
	}
	metrics, ret := d.fetchMetrics(w, batch)
	if ret.RejectsID() && len(batch) > 1 {
		for n := range batch {
			single, _ := d.fetchMetrics(w, batch[n:n+1])
			metrics[n] = single[0]
		}
	}
	return metrics, ret
}

// fetchMetrics makes one call. If that fails, each entry has its return code.
func (d *device) fetchMetrics(w *gpmWindow, batch []gpmID) ([]Metric, Return) {
	call := Call{Function: GpmMetricsGet, Handle: d.handle, Older: w.older, Object: w.newer, MetricIDs: make([]uint32, len(batch))}
	for n, id := range batch {
		call.MetricIDs[n] = id.id
	}
	// This passes by try, since a refusal is of these ids and not of the function.
	answer := d.driver.Call(call)
	if answer.Return == Success {
		return answer.Metrics, Success
	}
	if !answer.Return.RejectsID() {
		d.check(GpmMetricsGet, answer.Return)
	}
	return slices.Repeat([]Metric{{Return: answer.Return}}, len(batch)), answer.Return
}

// mean is the entry's value in the base unit of its signal.
func (m Metric) mean(signal gpu.Signal) gpu.Num {
	mean := mebi.of(float64(m.Value))
	if signal.IsShare() {
		mean = percent.of(float64(m.Value))
	}
	// The margin allows for counters that are read a moment apart. NaN fails both comparisons.
	possible := mean >= 0 && mean <= signal.Max()*1.01
	if m.Return != Success || !possible {
		return gpu.Num{}
	}
	return gpu.Some(min(mean, signal.Max()))
}
