//go:build linux && cgo

package nvml

import (
	"fmt"
	"slices"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// unassignedID lies in a gap between the ids.
const unassignedID = 14

// window takes two samples of the GPU, or of a MIG instance, with between running in between. Without GPM it gives none.
func (i *inquiry) window(instance int, between func()) (pair []nvml.GpmSample) {
	for n := 0; n < 2 && i.hasGPM(); n++ {
		if n > 0 {
			between()
		}
		sample, ret := i.lib.GpmSampleAlloc()
		if ret == nvml.SUCCESS && instance < 0 {
			ret = i.handle.GpmSampleGet(sample)
		} else if ret == nvml.SUCCESS {
			ret = i.handle.GpmMigSampleGet(instance, sample)
		}
		if ret != nvml.SUCCESS {
			i.add("sample", ret, 0)
			return nil
		}
		pair = append(pair, sample)
	}
	return pair
}

func (i *inquiry) windowOf(length time.Duration) []nvml.GpmSample {
	return i.window(-1, func() { time.Sleep(length) })
}

// metrics asks for ids in one call. It records the call's return, and then each entry's if the call succeeded.
func (i *inquiry) metrics(name string, pair []nvml.GpmSample, ids ...uint32) {
	if pair == nil {
		return
	}
	r := &i.request
	r.Sample1, r.Sample2, r.NumMetrics = pair[0], pair[1], uint32(len(ids))
	for n, id := range ids {
		r.Metrics[n] = nvml.GpmMetric{MetricId: id, NvmlReturn: uint32(nvml.ERROR_UNKNOWN)}
	}
	ret := i.lib.GpmMetricsGet(r)
	if ret != nvml.SUCCESS || len(ids) > maxIDsInACall {
		i.add(fmt.Sprint(name, "call with ", len(ids), " ids from ", ids[0]), ret, 0)
		return
	}
	for n, id := range ids {
		i.add(fmt.Sprint(name, "id ", id), nvml.Return(r.Metrics[n].NvmlReturn), r.Metrics[n].Value)
	}
}

func (i *inquiry) unknownIDs() {
	pair := i.windowOf(2 * minGPMWindow)
	i.metrics("with an unassigned id: ", pair, 2, unassignedID)
	i.metrics("with the newest id: ", pair, 2, uint32(len(i.request.Metrics)-1))
	// Each is one more than the room in some release's array.
	for _, count := range []int{99, 211, 334} {
		i.metrics("", pair, slices.Repeat([]uint32{2}, count)...)
	}
}

func (i *inquiry) shortWindows() {
	if state, ok := get(i.device, "nvmlGpmQueryIfStreamingEnabled", i.handle.GpmQueryIfStreamingEnabled); ok {
		i.add("streaming", nvml.SUCCESS, float64(state))
	}
	for _, length := range []time.Duration{0, 50 * time.Millisecond, minGPMWindow, time.Second} {
		i.metrics(length.String()+": ", i.windowOf(length), 1, 2)
	}
}

func (i *inquiry) longWindow() {
	var seconds float64
	pair := i.window(-1, func() {
		began := time.Now()
		i.wait()
		seconds = time.Since(began).Seconds()
	})
	i.add("seconds", nvml.SUCCESS, seconds)
	i.metrics("", pair, 1, 2, 21)
}

func (i *inquiry) everyID() {
	pair := i.windowOf(time.Second / 2)
	for id := 1; id < len(i.request.Metrics); id++ {
		i.metrics("", pair, uint32(id))
	}
}

// migZero looks at every GPU, since the one that carries the loads is not split.
func (i *inquiry) migZero() {
	for _, d := range i.devices {
		reading, _ := d.read(gpu.Full)
		for _, in := range reading.Instances {
			i.device = d
			name := fmt.Sprint("GPU ", d.identity.Index, " instance ", in.ID, ": ")
			i.add(name+"place is told", nvml.SUCCESS, gpu.Flag(in.Placement.OK))
			if d.lib.has("nvmlGpmMigSampleGet") {
				i.metrics(name, i.window(in.ID, func() { time.Sleep(2 * minGPMWindow) }), 1, 2)
			}
		}
	}
}
