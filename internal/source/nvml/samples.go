//go:build linux && cgo

package nvml

import (
	"math"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// samplePeriod is about how often the driver takes a sample, in seconds.
	samplePeriod = 1.0 / 6
	// bufferSeconds is how far back the driver remembers.
	bufferSeconds = 12
	// bufferReach is a little more than the driver remembers, in microseconds.
	bufferReach = 15e6
)

type sampleState struct {
	device, processes cursor
	// busy gathers the drains since the last full reading.
	busy gpu.Measure
	// everySample is set once the driver has shown that it returns each sample, not one mean for each process.
	everySample bool
}

// sample is an entry in one of the driver's buffers. Its time is the wall clock's, in microseconds.
type sample struct {
	time  uint64
	pid   int
	share float64
}

// cursor follows one of the driver's sample buffers.
type cursor struct {
	newest uint64
	// at is when the buffer was last drained; zero before the first time.
	at     time.Time
	misses int
}

// drain returns the samples that are new, and the seconds since the last drain. The first drain returns none,
// because they are from before the window.
func (c *cursor) drain(now time.Time, fetch func(since uint64) ([]sample, bool)) (fresh []sample, seconds float64) {
	samples, ok := fetch(c.newest)
	if !ok {
		*c = cursor{}
		return nil, 0
	}
	since, last := c.newest, c.at
	for _, s := range samples {
		if s.time > since {
			fresh, c.newest = append(fresh, s), max(c.newest, s.time)
		}
	}
	c.at = now
	if c.misses++; len(fresh) > 0 {
		c.misses = 0
	} else {
		// Keep up through an idle stretch, or the next mean would be spread over it.
		c.newest = max(c.newest, uint64(now.Add(-time.Second/2).UnixMicro()))
		if c.misses%3 == 0 {
			c.rewind(fetch)
		}
	}
	if last.IsZero() {
		return nil, 0
	}
	return fresh, now.Sub(last).Seconds()
}

// rewind mends a cursor that is ahead of the whole buffer, as it is after the wall clock has stepped back.
func (c *cursor) rewind(fetch func(since uint64) ([]sample, bool)) {
	samples, _ := fetch(0)
	var newest uint64
	for _, s := range samples {
		newest = max(newest, s.time)
	}
	if newest > 0 && newest+bufferReach < c.newest {
		c.newest = newest
	}
}

// drainUtilization keeps the mean busy share of a GPU for which GPM does not give it.
func (d *device) drainUtilization() {
	s := &d.samples
	if !d.wanted.Signals.Has(gpu.SampledBusy) || d.gpm.gives.Has(gpu.GraphicsActive) {
		s.device, s.busy = cursor{}, gpu.Measure{}
		return
	}
	last := s.device.at
	fresh, seconds := s.device.drain(time.Now(), d.fetchUtilization)
	if len(fresh) > 0 {
		sum, oldest := 0.0, uint64(math.MaxUint64)
		for _, one := range fresh {
			sum, oldest = sum+one.share, min(oldest, one.time)
		}
		// Samples that span much less than the time since the last drain leave the rest unmeasured.
		if span := float64(s.device.newest-oldest) / 1e6; span+1.5 < seconds {
			seconds = span + samplePeriod
		}
		s.busy.Sum += sum / float64(len(fresh)) * seconds
		s.busy.Seconds += seconds
	} else if seconds > 0 {
		s.device.at = last // The next sample will cover this stretch too.
	}
	if d.out.Full && s.busy.Seconds > 0 {
		s.busy.Signal = gpu.SampledBusy
		d.out.Activity, s.busy = append(d.out.Activity, s.busy), gpu.Measure{}
	}
}

func (d *device) fetchUtilization(since uint64) (samples []sample, ok bool) {
	ret := d.ask(question{symbol: "nvmlDeviceGetSamples"}, func() nvml.Return {
		kind, raw, ret := d.handle.GetSamples(nvml.GPU_UTILIZATION_SAMPLES, since)
		for _, r := range raw {
			if share := percent.of(decode(kind, r.SampleValue)); ret == nvml.SUCCESS && share >= 0 && share <= 1 {
				samples = append(samples, sample{time: r.TimeStamp, share: share})
			}
		}
		return ret
	})
	return samples, ret == nvml.SUCCESS || ret == nvml.ERROR_NOT_FOUND
}

func (d *device) drainProcessSamples() {
	s := &d.samples
	fresh, seconds := s.processes.drain(time.Now(), d.fetchProcessSamples)
	d.out.Sampled = seconds > 0 && seconds <= bufferSeconds
	sums := make(map[int]float64, len(fresh))
	for _, one := range fresh {
		_, again := sums[one.pid]
		s.everySample = s.everySample || again
		sums[one.pid] += one.share
	}
	if s.everySample {
		seconds = samplePeriod
	}
	for pid, sum := range sums {
		if sum > 0 {
			d.out.Samples = append(d.out.Samples, gpu.Sample{PID: pid, Weight: sum * seconds})
		}
	}
}

func (d *device) fetchProcessSamples(since uint64) (samples []sample, ok bool) {
	ret := d.ask(question{symbol: "nvmlDeviceGetProcessUtilization"}, func() nvml.Return {
		raw, ret := d.handle.GetProcessUtilization(since)
		for _, r := range raw {
			// Junk entries have no PID, or huge percentages.
			if ret == nvml.SUCCESS && r.Pid > 0 && r.Pid <= maxPID && r.SmUtil <= 100 {
				samples = append(samples, sample{r.TimeStamp, int(r.Pid), percent.of(float64(r.SmUtil))})
			}
		}
		if ret == nvml.ERROR_INSUFFICIENT_SIZE && len(raw) == 0 {
			return nvml.ERROR_NOT_FOUND
		}
		return ret
	})
	// A buffer that grew during the read keeps its samples for the next drain.
	return samples, ret == nvml.SUCCESS || ret == nvml.ERROR_NOT_FOUND || ret == nvml.ERROR_INSUFFICIENT_SIZE
}
