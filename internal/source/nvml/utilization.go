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
	// overhang is how many seconds past the newest sample have been counted at the mean of those before it.
	overhang     float64
	lastSampleAt time.Time
	// silent says that the GPU was busy and gave no sample, so a lack of samples is no sign of idleness.
	silent bool
	// busy gathers the drains since the last full reading.
	busy gpu.Measure
}

// drainUtilization keeps the mean busy share of a GPU for which GPM does not give it.
func (d *device) drainUtilization() {
	b := &d.utilization
	if !d.wanted.Signals.Has(gpu.SampledBusy) || d.gpm.gives.Has(gpu.GraphicsActive) {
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
			b.busy.Seconds += now.Sub(b.countedUntil).Seconds()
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
	b.learnPeriod(samples)
	if !b.countedUntil.IsZero() {
		stretch := b.measure(samples, now.Sub(b.countedUntil).Seconds())
		b.busy.Sum += stretch.Sum
		b.busy.Seconds += stretch.Seconds
	}
	b.countedUntil = now
	if len(samples) > 0 {
		b.cursor = newestStamp(samples)
		b.lastSampleAt = now
		b.silent = false
	}
}

func (b *utilizationBuffer) learnPeriod(samples []sample) {
	previous := b.cursor
	for _, s := range samples {
		gap := max(secondsBetween(previous, s.stamp), shortestPeriod)
		if gap <= 1.25*longestPeriod && (b.period == 0 || gap < b.period) {
			b.period = gap
		}
		previous = s.stamp
	}
}

// measure works out a stretch of so many seconds from its samples.
func (b *utilizationBuffer) measure(samples []sample, seconds float64) gpu.Measure {
	period := max(b.period, shortestPeriod)
	// Samples that are no further apart than this follow each other directly.
	adjacent := 1.5 * period
	var work, covered, span float64
	previous := b.cursor
	for _, s := range samples {
		length := secondsBetween(previous, s.stamp)
		if length > adjacent {
			length = period
		}
		previous = s.stamp
		// After the driver's clock has stepped ahead, old samples can pass for new.
		if age := secondsBetween(s.stamp, newestStamp(samples)); age <= seconds {
			work += s.share * length
			covered += length
			span = max(span, age+length)
		}
	}
	overhang := b.overhang
	b.overhang = 0
	switch {
	case covered == 0:
		return gpu.Measure{}
	case covered+adjacent >= seconds: // The samples fill the stretch, but for its edges.
		b.overhang = min(max(overhang+seconds-covered, 0), period)
		return gpu.Measure{Sum: work / covered * seconds, Seconds: seconds}
	case seconds > bufferSeconds: // The driver may have forgotten the rest.
		return gpu.Measure{Sum: work, Seconds: span}
	}
	// The GPU was idle while it took no samples.
	if secondsBetween(b.cursor, samples[0].stamp) <= adjacent {
		work = max(work-overhang*samples[0].share, 0)
	}
	return gpu.Measure{Sum: work, Seconds: seconds}
}
