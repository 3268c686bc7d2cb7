// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"maps"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

const grace = 5 * time.Minute

var defaults = &health.Config{GracePeriod: grace}

type values map[gpu.Field]float64

// with returns a copy with more values.
func (v values) with(more values) values {
	joined := maps.Clone(v)
	maps.Copy(joined, more)
	return joined
}

func (v values) reading() *gpu.Reading {
	r := &gpu.Reading{Full: true, Listening: true, Values: gpu.Values{}}
	for field, value := range v {
		r.Values.Set(field, value)
	}
	return r
}

func at(second int) time.Time { return time.Unix(1_000_000+int64(second), 0) }

func observe(t *health.Tracker, second int, v values) gpu.Health {
	t.AddReading(at(second), &health.Observation{Reading: v.reading()}, defaults)
	return t.Status(defaults).State
}

func reasonsOf(s health.Status) (reasons []health.Reason) {
	for _, issue := range s.Active() {
		reasons = append(reasons, issue.Reason)
	}
	return reasons
}

func TestOneMissingValueClearsNothing(t *testing.T) {
	var tracker health.Tracker
	assert.Equal(t, gpu.Failed, observe(&tracker, 0, values{gpu.RemapFailed: 1}))
	assert.Equal(t, gpu.Failed, observe(&tracker, 299, nil))
	assert.Equal(t, gpu.Healthy, observe(&tracker, 301, nil))
}

func TestFatalXidClearsOnlyOnSignsOfAReset(t *testing.T) {
	idle := values{gpu.Power: 100}
	for name, c := range map[string]struct {
		fault         gpu.Fault
		before, after values
		want          gpu.Health
	}{
		"time passes":            {"", values{gpu.EnergyTotal: 5, gpu.ResetRequired: 0}, values{gpu.EnergyTotal: 9, gpu.ResetRequired: 0}, gpu.Failed},
		"it answers again":       {gpu.Stuck, idle, idle, gpu.Failed},
		"it was never away":      {gpu.Lost, values{gpu.EnergyTotal: 5}, values{gpu.EnergyTotal: 9}, gpu.Failed},
		"it is found again":      {gpu.Lost, idle, idle, gpu.Healthy},
		"its counters restart":   {"", values{gpu.EnergyTotal: 5}, idle.with(values{gpu.EnergyTotal: 1}), gpu.Healthy},
		"its reset is done":      {"", values{gpu.ResetRequired: 1}, values{gpu.ResetRequired: 0}, gpu.Healthy},
		"it was reset 40 s ago":  {"", values{gpu.EnergyTotal: 1e9}, idle.with(values{gpu.EnergyTotal: 4000}), gpu.Healthy},
		"the Xid followed reset": {"", values{gpu.EnergyTotal: 1e9}, idle.with(values{gpu.EnergyTotal: 6000}), gpu.Failed},
	} {
		var tracker health.Tracker
		observe(&tracker, 0, c.before)
		tracker.AddFatalXid(at(50))
		if c.fault != gpu.NoFault {
			tracker.AddFault(c.fault)
		}
		assert.Equal(t, c.want, observe(&tracker, 100, c.after), name)
	}
}

func TestOnlyAnXidThatIsSurelyOlderThanTheEnergyCounterIsForgotten(t *testing.T) {
	idle := values{gpu.Power: 70, gpu.PowerLimit: 700}
	busy := values{gpu.Power: 700, gpu.PowerLimit: 700}
	for name, c := range map[string]struct {
		before, after values
		want          gpu.Health
	}{
		"reset, idle, Xid, then busy":     {idle.with(values{gpu.EnergyTotal: 1e9}), busy.with(values{gpu.EnergyTotal: 70 * 900}), gpu.Failed},
		"reset, and no power to date it":  {values{gpu.EnergyTotal: 1e9}, values{gpu.EnergyTotal: 1}, gpu.Failed},
		"first seen long after its reset": {nil, idle.with(values{gpu.EnergyTotal: 70 * 100}), gpu.Healthy},
		"first seen, and never reset":     {nil, idle.with(values{gpu.EnergyTotal: 70 * 500}), gpu.Failed},
		"first seen busy":                 {nil, busy.with(values{gpu.EnergyTotal: 70 * 500}), gpu.Failed},
	} {
		var tracker health.Tracker
		observe(&tracker, 0, c.before)
		tracker.AddFatalXid(at(500))
		assert.Equal(t, c.want, observe(&tracker, 1000, c.after), name)
	}
}

func TestXidThatIsHeardOfOnlyAfterTheResetThatClearedItIsNoFault(t *testing.T) {
	var tracker health.Tracker
	observe(&tracker, 0, values{gpu.EnergyTotal: 1e9})
	observe(&tracker, 100, values{gpu.EnergyTotal: 1000, gpu.Power: 100})
	tracker.AddFatalXid(at(50))
	tracker.AddRecovery(at(50), gpu.RebootRecovery)
	assert.Equal(t, gpu.Healthy, tracker.Status(defaults).State)
}

func TestFabricThatIsStillRegisteringFailsOnlyAfterTheGracePeriod(t *testing.T) {
	var tracker health.Tracker
	assert.Equal(t, gpu.Healthy, observe(&tracker, 1, values{gpu.FabricPending: 1}))
	assert.Equal(t, gpu.Healthy, observe(&tracker, 300, values{gpu.FabricPending: 1}))
	assert.Equal(t, gpu.Failed, observe(&tracker, 301, values{gpu.FabricPending: 1}))
	assert.Equal(t, gpu.Healthy, observe(&tracker, 302, values{gpu.FabricPending: 0}))
	assert.Equal(t, gpu.Healthy, observe(&tracker, 600, values{gpu.FabricPending: 1}), "each registration has its own")
}

func TestRecoveryThatAnEventAsksForLastsUntilTheDriverTakesItBack(t *testing.T) {
	var tracker health.Tracker
	tracker.AddRecovery(at(0), gpu.ResetRecovery)
	tracker.AddRecovery(at(0), gpu.OtherRecovery)
	assert.Equal(t, gpu.Failed, observe(&tracker, 1, values{gpu.ResetRequired: 0}))
	tracker.AddRecovery(at(1), gpu.NoRecovery)
	assert.Equal(t, gpu.Healthy, observe(&tracker, 2, values{gpu.ResetRequired: 0}))
}

// throttledFor reads a GPU every 15 s for an hour, and returns the seconds at which it became and ceased to be degraded.
func throttledFor(isThrottled func(second int) bool) (changes []int) {
	var tracker health.Tracker
	state := gpu.Healthy
	for second := 0; second < 3600; second += 15 {
		next := observe(&tracker, second, values{gpu.ThrottledHWThermal: gpu.Flag(isThrottled(second))})
		if next != state {
			changes = append(changes, second)
		}
		state = next
	}
	return changes
}

func TestThrottlingIsAFaultOnlyOnceItHasLasted(t *testing.T) {
	assert.Empty(t, throttledFor(func(second int) bool { return second == 60 }), "one sample")
	assert.Empty(t, throttledFor(func(second int) bool { return second%30 == 0 }), "every other sample")
	assert.Empty(t, throttledFor(func(second int) bool { return second%600 < 240 }), "four minutes in ten")
	assert.Equal(t, []int{300, 645}, throttledFor(func(second int) bool { return second < 600 }), "ten minutes")
	assert.Len(t, throttledFor(func(second int) bool { return second%120 != 0 }), 1, "seven samples in eight, without flapping")
}

func TestTwoThrottledSamplesFarApartAreNoFault(t *testing.T) {
	var tracker health.Tracker
	observe(&tracker, 0, values{gpu.ThrottledHWSlowdown: 1})
	assert.Equal(t, gpu.Healthy, observe(&tracker, 3600, values{gpu.ThrottledHWSlowdown: 1}))
}

func TestGPUIsUnreadableOnlyIfItsCoreReadingsGaveErrors(t *testing.T) {
	var tracker health.Tracker
	tracker.AddReading(at(0), &health.Observation{Reading: &gpu.Reading{}}, defaults)
	assert.Empty(t, reasonsOf(tracker.Status(defaults)), "it supports none")
	tracker.AddReading(at(1), &health.Observation{Reading: &gpu.Reading{CoreFailed: true}}, defaults)
	assert.Equal(t, []health.Reason{"unreadable"}, reasonsOf(tracker.Status(defaults)))
	assert.Equal(t, gpu.Healthy, observe(&tracker, 2, values{gpu.Temperature: 40}))
}

func TestMemoryLeaksOnlyIfOneDefunctProcessHoldsItForTheGracePeriod(t *testing.T) {
	var tracker health.Tracker
	withDefunct := func(second int, pids ...int) gpu.Health {
		tracker.AddDefunct(at(second), gpu.Some(pids), defaults)
		return observe(&tracker, second, nil)
	}
	assert.Equal(t, gpu.Healthy, withDefunct(0, 1))
	assert.Equal(t, gpu.Healthy, withDefunct(200, 1, 2))
	assert.Equal(t, gpu.Healthy, withDefunct(400, 2))
	assert.Equal(t, gpu.Degraded, withDefunct(500, 2))
	assert.Equal(t, gpu.Healthy, withDefunct(501))
}

func TestIgnoredReasonIsAbsentAndItsGPUIsNotThereforeOK(t *testing.T) {
	cfg := &health.Config{IgnoreReasons: []string{"remap_failed", "lost"}}
	var tracker health.Tracker
	observe(&tracker, 0, values{gpu.RemapFailed: 1})
	status := tracker.Status(cfg)
	assert.Equal(t, gpu.Healthy, status.State)
	for _, issue := range status.Issues {
		assert.NotContains(t, cfg.IgnoreReasons, string(issue.Reason))
	}
	assert.NotContains(t, cfg.Fields(), gpu.RemapFailed)

	tracker.AddFault(gpu.Lost)
	assert.Equal(t, gpu.Unknown, tracker.Status(cfg).State)
}
