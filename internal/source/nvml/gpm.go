//go:build linux && cgo

package nvml

import (
	"slices"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// The counters refresh every 100 ms, and two samples from one refresh give 0/0.
	minGPMWindow = 105 * time.Millisecond
	// When the counters wrap is not published, so a very long window is not trusted.
	maxGPMWindow = 10 * time.Minute

	// Old drivers have room for no more.
	maxIDsInACall = 98

	metricsSymbol = "nvmlGpmMetricsGet"
)

type gpmState struct {
	supported gpu.Opt[bool]
	window    gpmWindow
	// gives holds the signals that GPM is expected to deliver. The others need their fall-backs.
	gives gpu.Set[gpu.Signal]
}

// gpmWindow is a pair of sample buffers that take turns, so that each window begins where the last one ended.
type gpmWindow struct {
	older, newer nvml.GpmSample
	olderAt      time.Time
	batches      [][]gpmID
}

func (w *gpmWindow) free() {
	for _, sample := range []nvml.GpmSample{w.older, w.newer} {
		if sample != nil {
			_ = sample.Free() // Nothing can be done about a buffer that the library keeps.
		}
	}
	*w = gpmWindow{}
}

func (d *device) hasGPM() bool {
	if !d.gpm.supported.OK {
		var support nvml.GpmSupport
		ret := d.ask(question{symbol: "nvmlGpmQueryDeviceSupport"}, func() (ret nvml.Return) {
			support, ret = d.handle.GpmQueryDeviceSupport()
			return ret
		})
		if ret == nvml.SUCCESS || ret == nvml.ERROR_NOT_SUPPORTED {
			d.gpm.supported = gpu.Some(ret == nvml.SUCCESS && support.IsSupportedDevice != 0 &&
				d.lib.has("nvmlGpmSampleAlloc") && d.lib.has("nvmlGpmSampleFree") && d.lib.has(metricsSymbol))
		}
	}
	return d.gpm.supported.V
}

func (d *device) readGPM() {
	const sampleSymbol = "nvmlGpmSampleGet"
	if !d.hasGPM() || d.refused[question{symbol: sampleSymbol}] {
		d.gap("GPM", gpu.Note, "has no GPM, which needs Hopper or later: SM, tensor, pipe and PCIe activity are absent.")
		return
	}
	w := &d.gpm.window
	if w.batches == nil {
		signals, links := d.wanted.Signals, maxLinks
		if signals.Has(gpu.GraphicsActive) {
			signals = signals.With(gpu.SMActive) // It shows up the false zero.
		}
		if d.countLinks(); d.links.counted {
			links = len(d.links.links)
		}
		w.batches, d.gpm.gives = gpmBatches(signals, links), signals
	}
	activity, tried := d.advance(w, func(s nvml.GpmSample) bool {
		return d.call(sampleSymbol, func() nvml.Return { return d.handle.GpmSampleGet(s) })
	})
	if !tried {
		return
	}
	// Without the MIG configuration capability, the graphics engine of a busy card reads 0 with a success status.
	if activity.Get(gpu.GraphicsActive).Sum == 0 {
		if sm := activity.Mean(gpu.SMActive); d.mig && !sm.OK || sm.V >= 0.01 {
			activity = slices.DeleteFunc(activity, func(m gpu.Measure) bool { return m.Signal == gpu.GraphicsActive })
		}
	}
	d.out.Activity, d.gpm.gives = activity, 0
	for _, m := range activity {
		d.gpm.gives = d.gpm.gives.With(m.Signal)
	}
}

// advance takes a sample, and returns the activity since the one before.
// tried is false if there was no window to compute: the sample is the first, or would have come too soon.
func (d *device) advance(w *gpmWindow, sample func(nvml.GpmSample) bool) (activity gpu.Activity, tried bool) {
	if len(w.batches) == 0 {
		return nil, true
	}
	if time.Since(w.olderAt) < minGPMWindow {
		return nil, false
	}
	if w.newer == nil {
		var ok bool
		if w.newer, ok = get(d, "nvmlGpmSampleAlloc", d.lib.GpmSampleAlloc); !ok {
			return nil, true
		}
	}
	if !sample(w.newer) {
		// A fall-back may cover this stretch, so the next window must not cover it again.
		w.olderAt = time.Time{}
		return nil, true
	}
	now := time.Now()
	if window := now.Sub(w.olderAt); window <= maxGPMWindow {
		activity, tried = d.compute(w, window.Seconds()), true
	}
	w.older, w.newer, w.olderAt = w.newer, w.older, now
	return activity, tried
}

// compute fetches every batch, and drops from it the ids that this GPU refuses.
func (d *device) compute(w *gpmWindow, seconds float64) gpu.Activity {
	activity, accepted := make(gpu.Activity, 0, len(w.batches[0])), true
	for i, batch := range w.batches {
		if len(batch) == 0 {
			continue
		}
		kept, ret := d.fetch(w, batch, seconds, &activity)
		if rejected(ret) && len(batch) > 1 {
			kept = nil
			for n := range batch {
				single, _ := d.fetch(w, batch[n:n+1], seconds, &activity)
				kept = append(kept, single...)
			}
		}
		// If even the core ids are all rejected, the samples are at fault, not the ids.
		if i == 0 && len(kept) == 0 && ret == nvml.ERROR_INVALID_ARGUMENT {
			d.fail(metricsSymbol, ret)
			return nil
		}
		w.batches[i], accepted = kept, accepted && (ret == nvml.SUCCESS || rejected(ret))
	}
	// The ids that are left are known to the driver, so they can share a call.
	if accepted && len(w.batches) > 1 {
		if all := slices.Concat(w.batches...); len(all) <= maxIDsInACall {
			w.batches = [][]gpmID{all}
		}
	}
	return activity
}

func rejected(ret nvml.Return) bool { return unsupported(ret) || ret == nvml.ERROR_INVALID_ARGUMENT }

// fetch makes one call, adds its values to activity, and returns the ids that are worth asking for again.
func (d *device) fetch(w *gpmWindow, ids []gpmID, seconds float64, activity *gpu.Activity) ([]gpmID, nvml.Return) {
	r := &d.request
	r.Sample1, r.Sample2, r.NumMetrics = w.older, w.newer, uint32(len(ids))
	for i, id := range ids {
		// Zero means success, so an entry that the driver skips would pass as a valid reading.
		r.Metrics[i] = nvml.GpmMetric{MetricId: id.id, NvmlReturn: uint32(nvml.ERROR_UNKNOWN)}
	}
	if ret := d.invoke(metricsSymbol, func() nvml.Return { return d.lib.GpmMetricsGet(r) }); rejected(ret) {
		return nil, ret
	} else if ret != nvml.SUCCESS {
		d.fail(metricsSymbol, ret)
		return ids, ret
	}
	kept := make([]gpmID, 0, len(ids))
	for i, id := range ids {
		ret := nvml.Return(r.Metrics[i].NvmlReturn)
		if rejected(ret) {
			continue
		}
		kept = append(kept, id)
		mean := mebi.of(r.Metrics[i].Value)
		if id.signal.IsShare() {
			mean = percent.of(r.Metrics[i].Value)
		}
		// The margin allows for counters that are read a moment apart. NaN fails both comparisons.
		if limit := id.signal.Max(); ret == nvml.SUCCESS && mean >= 0 && mean <= limit*1.01 {
			*activity = append(*activity, gpu.Measure{Signal: id.signal, Unit: id.unit, Sum: min(mean, limit) * seconds, Seconds: seconds})
		}
	}
	return kept, nvml.SUCCESS
}
