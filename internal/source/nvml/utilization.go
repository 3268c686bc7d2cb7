// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// All of these are in seconds.
const (
	// A sample covers between a sixth of a second and a second, depending on the GPU.
	shortestPeriod = 1.0 / 6
	longestPeriod  = 1.0
	// bufferSeconds is how far back the driver remembers.
	bufferSeconds = 12
)

// sample is a usable entry of one of the driver's buffers.
type sample struct {
	stamp uint64
	pid   int
	share float64
}

// freshSamples returns the samples that are later than a stamp, oldest first. Junk entries have huge percentages.
func freshSamples(answer Answer, since uint64) []sample {
	var samples []sample
	for _, s := range answer.Samples {
		value := answer.SampleType.Decode(s.Bits)
		if s.Stamp > since && value.OK && value.V >= 0 && value.V <= 100 {
			samples = append(samples, sample{stamp: s.Stamp, pid: int(s.PID), share: percent.of(value.V)})
		}
	}
	slices.SortStableFunc(samples, func(a, b sample) int { return cmp.Compare(a.stamp, b.stamp) })
	return samples
}

func newestStamp(samples []sample) uint64 {
	if len(samples) == 0 {
		return 0
	}
	return samples[len(samples)-1].stamp
}

func secondsBetween(earlier, later uint64) float64 { return (float64(later) - float64(earlier)) / 1e6 }

// utilizationBuffer follows the driver's samples of a GPU's busy share. Their stamps may be on any clock, so they are
// compared only with each other. Some GPUs take no samples while they are idle.
type utilizationBuffer struct {
	// cursor is the newest stamp that the driver has returned.
	cursor uint64
	// period is the shortest time seen between two samples, or 0.
	period float64
	// countedUntil is where the next stretch begins. It is zero before the first drain.
	countedUntil time.Time
	// overhang is how many seconds past the newest sample have been counted, at the mean of those before it.
	// overcount is the work that this has added, which is taken back if the GPU turns out to have been idle then.
	overhang, overcount float64
	// showsIdle is set once a sample has been 0, and wasBusy says that the newest was not.
	showsIdle, wasBusy bool
	lastSampleAt       time.Time
	// silent says that the GPU was busy and gave no sample, so a lack of samples is no sign of idleness.
	silent bool
	// busy gathers the drains since the last full reading.
	busy gpu.Measure
}

// drainUtilization keeps the mean busy share of a GPU for which GPM does not give it.
func (d *device) drainUtilization() {
	b := &d.utilization
	if !d.wanted.Signals.Has(gpu.SampledBusy) || d.gpm.gives(gpu.GraphicsActive) {
		*b = utilizationBuffer{}
		return
	}
	samples, ok := d.fetchUtilization(b.cursor)
	now := d.driver.Now()
	switch {
	case !ok:
		b.countedUntil = time.Time{}
	case len(samples) > 0 || b.countedUntil.IsZero():
		b.add(samples, now)
	default:
		d.explainSilence(now)
	}
	if d.out.Full && b.busy.Seconds > 0 {
		b.busy.Signal = gpu.SampledBusy
		d.out.Activity = append(d.out.Activity, b.busy)
		b.busy = gpu.Measure{}
	}
}

func (d *device) fetchUtilization(since uint64) ([]sample, bool) {
	answer := d.ask(Call{Function: GetSamples, Argument: since})
	return freshSamples(answer, since), answer.Return == Success || answer.Return == NotFound
}

// explainSilence deals with a drain that brought no sample. Unless the GPU is idle, the stretch is left to the next.
func (d *device) explainSilence(now time.Time) {
	b := &d.utilization
	rates, ok := d.get(GetUtilizationRates)
	if !ok {
		return
	}
	if rates.Rates.GPU == 0 {
		if !b.silent {
			b.busy.Seconds += min(now.Sub(b.countedUntil).Seconds(), bufferSeconds)
			b.overhang = 0
			b.countedUntil = now
		}
		return
	}
	// The cursor is ahead of the whole buffer after the driver's clock has stepped back.
	if all, _ := d.fetchUtilization(0); len(all) > 0 && newestStamp(all) < b.cursor {
		b.cursor = 0
		b.add(all, now)
		return
	}
	b.silent = now.Sub(b.lastSampleAt).Seconds() > 2*longestPeriod
}

// add counts the stretch since the last drain. The samples of the first drain are from before any window.
func (b *utilizationBuffer) add(samples []sample, now time.Time) {
	b.learn(samples)
	if !b.countedUntil.IsZero() {
		stretch := b.measure(samples, now.Sub(b.countedUntil).Seconds())
		b.busy.Sum += stretch.Sum
		b.busy.Seconds += stretch.Seconds
	}
	b.countedUntil = now
	if len(samples) > 0 {
		b.cursor = newestStamp(samples)
		b.wasBusy = samples[len(samples)-1].share > 0
		b.lastSampleAt = now
		b.silent = false
	}
}

func (b *utilizationBuffer) learn(samples []sample) {
	previous := b.cursor
	for _, s := range samples {
		gap := max(secondsBetween(previous, s.stamp), shortestPeriod)
		if gap <= 1.25*longestPeriod && (b.period == 0 || gap < b.period) {
			b.period = gap
		}
		b.showsIdle = b.showsIdle || s.share == 0
		previous = s.stamp
	}
}

// tally is what some samples add up to, in seconds.
type tally struct {
	// work is the busy part of the time that they cover. span also has the gaps between them.
	work, covered, span float64
	// broken says that there is a gap before or between them.
	broken bool
}

// sum adds up the samples of the last so many seconds.
func (b *utilizationBuffer) sum(samples []sample, seconds float64) tally {
	var t tally
	period := max(b.period, shortestPeriod)
	previous := b.cursor
	wasBusy := b.wasBusy
	for _, s := range samples {
		length := secondsBetween(previous, s.stamp)
		// A driver that samples an idle GPU too would have done so, so there a short gap after work is only a late sample.
		late := b.showsIdle && wasBusy && length <= 1.25*longestPeriod
		afterGap := length > 1.5*period && !late
		if afterGap {
			length = period
		}
		previous = s.stamp
		wasBusy = s.share > 0
		// After the driver's clock has stepped ahead, old samples can pass for new.
		if age := secondsBetween(s.stamp, newestStamp(samples)); age <= seconds {
			t.work += s.share * length
			t.covered += length
			t.span = max(t.span, age+length)
			t.broken = t.broken || afterGap
		}
	}
	return t
}

// measure works out a stretch of so many seconds from its samples.
func (b *utilizationBuffer) measure(samples []sample, seconds float64) gpu.Measure {
	t := b.sum(samples, seconds)
	if t.covered == 0 {
		return gpu.Measure{}
	}
	edge := 1.5 * max(b.period, shortestPeriod)
	overhang := b.overhang + seconds - t.covered
	if !t.broken && overhang <= edge { // The samples fill the stretch, but for its edges.
		whole := t.work / t.covered * seconds
		b.overhang = 0.9 * max(overhang, -edge) // It fades, so that drift between the two clocks never adds up to a gap.
		b.overcount = min(max(b.overcount+whole-t.work, 0), edge)
		return gpu.Measure{Sum: whole, Seconds: seconds}
	}

	// The GPU was idle while it took no samples, as far back as the driver remembers.
	known := min(seconds, max(t.span, bufferSeconds))
	if b.showsIdle && seconds > bufferSeconds {
		known = t.span
	}
	takenBack := min(b.overcount, t.work)
	b.overhang = 0
	b.overcount -= takenBack
	return gpu.Measure{Sum: min(t.work-takenBack, known), Seconds: known}
}
