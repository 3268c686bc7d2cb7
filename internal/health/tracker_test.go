// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

type values map[gpu.Field]float64

func observe(t *health.Tracker, second int64, v values) gpu.Health {
	r := gpu.Reading{Full: true, Listening: true}
	for field, value := range v {
		r.Values.Set(field, value)
	}
	t.AddReading(time.Unix(second, 0), &r, 5*time.Minute)
	return t.Status().State
}

func TestOneMissingValueClearsNothing(t *testing.T) {
	var tracker health.Tracker
	assert.Equal(t, gpu.Failed, observe(&tracker, 0, values{gpu.RemapFailed: 1}))
	assert.Equal(t, gpu.Failed, observe(&tracker, 299, nil))
	assert.Equal(t, gpu.Healthy, observe(&tracker, 301, nil))
}

func TestFatalXidClearsOnlyOnSignsOfAReset(t *testing.T) {
	for name, c := range map[string]struct {
		fault         gpu.Fault
		before, after values
		want          gpu.Health
	}{
		"time passes":          {"", values{gpu.EnergyTotal: 5, gpu.ResetRequired: 0}, values{gpu.EnergyTotal: 9, gpu.ResetRequired: 0}, gpu.Failed},
		"it answers again":     {gpu.Stuck, nil, nil, gpu.Failed},
		"it was never away":    {gpu.Lost, values{gpu.EnergyTotal: 5}, values{gpu.EnergyTotal: 9}, gpu.Failed},
		"it is found again":    {gpu.Lost, nil, nil, gpu.Healthy},
		"its counters restart": {"", values{gpu.EnergyTotal: 5}, values{gpu.EnergyTotal: 1}, gpu.Healthy},
		"its reset is done":    {"", values{gpu.ResetRequired: 1}, values{gpu.ResetRequired: 0}, gpu.Healthy},
	} {
		var tracker health.Tracker
		observe(&tracker, 0, c.before)
		tracker.AddFatalXid()
		if c.fault != gpu.NoFault {
			tracker.AddFault(c.fault)
		}
		assert.Equal(t, c.want, observe(&tracker, 86400, c.after), name)
	}
}

func TestLinksThatWereNeverUpOrThatMIGTurnsOffAreNotDown(t *testing.T) {
	var tracker health.Tracker
	assert.Equal(t, gpu.Healthy, observe(&tracker, 0, values{gpu.NVLinksUp: 12}))
	assert.Equal(t, gpu.Degraded, observe(&tracker, 1, values{gpu.NVLinksUp: 11}))
	split := gpu.Reading{MIG: true}
	split.Values.Set(gpu.NVLinksUp, 0)
	tracker.AddReading(time.Unix(2, 0), &split, 0)
	assert.Equal(t, gpu.Healthy, tracker.Status().State)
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
	tracker.AddRecovery(gpu.ResetRecovery)
	tracker.AddRecovery(gpu.OtherRecovery)
	assert.Equal(t, gpu.Failed, observe(&tracker, 1, values{gpu.ResetRequired: 0}))
	tracker.AddRecovery(gpu.NoRecovery)
	assert.Equal(t, gpu.Healthy, observe(&tracker, 2, values{gpu.ResetRequired: 0}))
}
