package nvml_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// sampler is a driver's buffer of utilization samples, for a GPU that is busy for the first 4.2 s of every 15.
type sampler struct {
	period time.Duration
	// zero is the stamp at the start.
	zero      time.Duration
	dryAtIdle bool
}

func isBusy(elapsed time.Duration) bool { return (elapsed-1)%(15*time.Second) < 4200*time.Millisecond }

func (s *sampler) install(c *card) {
	start := c.Now()
	c.On(nvml.GetUtilizationRates, func(nvml.Call) nvml.Answer {
		return nvml.Answer{Rates: nvml.Rates{GPU: uint32(100 * gpu.Flag(isBusy(c.Now().Sub(start))))}}
	})
	c.On(nvml.GetSamples, func(call nvml.Call) nvml.Answer {
		answer := nvml.Answer{Return: nvml.NotFound, SampleType: nvml.Uint32}
		now := c.Now().Sub(start)
		for at := s.period; at <= now; at += s.period {
			stamp := uint64((s.zero + at).Microseconds())
			remembered := at > now-12*time.Second
			if remembered && stamp > call.Argument && (isBusy(at) || !s.dryAtIdle) {
				answer.Return = nvml.Success
				answer.Samples = append(answer.Samples, nvml.Sample{Stamp: stamp, Bits: uint64(100 * gpu.Flag(isBusy(at)))})
			}
		}
		return answer
	})
}

// interval drains as the receiver does within 15 s, and returns the busy share.
func (c *card) interval() gpu.Measure {
	for range 3 {
		c.after(4*time.Second, gpu.Drain)
	}
	return c.after(3*time.Second, gpu.Full).Activity.Get(gpu.SampledBusy)
}

func TestBusyShareIsTrueOnAnyClockAndWithABufferThatRunsDry(t *testing.T) {
	const wallClock, bootClock = 1_700_000_000 * time.Second, 500 * time.Second
	for _, s := range []sampler{
		{200 * time.Millisecond, wallClock, false},
		{200 * time.Millisecond, wallClock, true},
		{200 * time.Millisecond, bootClock, true},
		{600 * time.Millisecond, bootClock, true},
	} {
		c := newCard(t, "580.82.07")
		s.install(c)
		c.after(0, gpu.Full)
		for range 4 {
			busy := c.interval()
			assert.InDelta(t, 0.28, busy.Mean().V, 0.001, "%+v", s)
			assert.InDelta(t, 15, busy.Seconds, 1e-6)
		}
	}
}

func TestSamplesAreFoundAgainAfterTheirClockStepsBack(t *testing.T) {
	c := newCard(t, "580.82.07")
	s := sampler{period: 200 * time.Millisecond, zero: 5 * time.Hour}
	s.install(c)
	c.after(0, gpu.Full)
	c.interval()
	s.zero -= time.Hour
	c.interval()
	assert.InDelta(t, 0.28, c.interval().Mean().V, 0.025)
}

func TestBusyGPUThatGivesNoSamplesIsNotCalledIdle(t *testing.T) {
	c := newCard(t, "580.82.07")
	c.Always(nvml.GetSamples, nvml.Answer{Return: nvml.NotFound})
	c.Always(nvml.GetUtilizationRates, nvml.Answer{Rates: nvml.Rates{GPU: 90}})
	c.after(0, gpu.Full)
	assert.False(t, c.interval().Mean().OK)
}

// useSince is one mean of 50% for PID 7, stamped now.
func (c *card) useSince(nvml.Call) nvml.Answer {
	return nvml.Answer{SampleType: nvml.Uint32, Samples: []nvml.Sample{{Stamp: uint64(c.Now().UnixMicro()), PID: 7, Bits: 50}}}
}

func TestProcessSamplesThatKeepOutgrowingTheBufferAreLeftToTheNextDrain(t *testing.T) {
	c := newCard(t, "580.82.07")
	c.On(nvml.GetProcessUtilization, c.useSince)
	c.after(0, gpu.Full)

	c.Always(nvml.GetProcessUtilization, nvml.Answer{Return: nvml.InsufficientSize})
	reading := c.after(4*time.Second, gpu.Drain)
	assert.True(t, reading.Sampled)
	assert.Empty(t, reading.Failures)

	c.On(nvml.GetProcessUtilization, c.useSince)
	reading = c.after(4*time.Second, gpu.Full)
	assert.True(t, reading.Sampled)
	assert.Equal(t, []gpu.Sample{{PID: 7, Weight: 0.5 * 8}}, reading.Samples)
}

func TestProcessUseIsNotKnownAcrossMoreThanTheDriverRemembers(t *testing.T) {
	c := newCard(t, "580.82.07")
	c.On(nvml.GetProcessesUtilizationInfo, c.useSince)
	c.after(0, gpu.Full)
	assert.True(t, c.after(10*time.Second, gpu.Full).Sampled)
	assert.False(t, c.after(20*time.Second, gpu.Full).Sampled)
}
