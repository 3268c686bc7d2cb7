// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// A GPU that has always drawn more than idleUpTo of its power limit has not been seen idle. It may then draw as
	// little as leastIdlePower of that limit.
	idleUpTo       = 0.25
	leastIdlePower = 0.03
	// ageMargin allows for a GPU that drew less before it was first seen.
	ageMargin = 2
	// oldestCounter keeps an age within what a Duration holds.
	oldestCounter = 10 * 365 * 24 * time.Hour
)

// resetShownBy looks for what follows a reset, since nothing says that there has been one. It returns the earliest time
// at which that can have been, so that an Xid which has come since still counts.
func (t *Tracker) resetShownBy(now time.Time, v gpu.Values) gpu.Opt[time.Time] {
	energy := v[gpu.EnergyTotal]
	age := t.ageOfEnergyCounter(v)
	resetNoLongerRequired := t.Findings[resetRequired].Active && v[gpu.ResetRequired] == gpu.Some(0.0) && !v.Is(gpu.RebootRequired)
	backWithoutCounters := (t.Fault == gpu.Lost || t.Fault == gpu.NeedsReset) && !energy.OK && v.HasCoreReading()
	switch {
	case energy.OK && energy.V < t.Energy.V:
		if age.OK && age.V < now.Sub(t.EnergyAt) {
			return gpu.Some(now.Add(-age.V))
		}
		return gpu.Some(t.EnergyAt)
	case resetNoLongerRequired || backWithoutCounters:
		return gpu.Some(now)
	default:
		isFirstReading := !t.Energy.OK && energy.V > 0
		return gpu.When(isFirstReading && age.OK, now.Add(-ageMargin*age.V))
	}
}

// ageOfEnergyCounter is how long an idle GPU takes to use what the counter shows.
func (t *Tracker) ageOfEnergyCounter(v gpu.Values) gpu.Opt[time.Duration] {
	idlePower := t.LowestPower
	if limit := v[gpu.PowerLimit]; gpu.Ratio(idlePower, limit).V > idleUpTo {
		idlePower = gpu.Some(leastIdlePower * limit.V)
	}
	seconds := gpu.Ratio(v[gpu.EnergyTotal], idlePower)
	return gpu.When(seconds.OK, time.Duration(min(seconds.V, oldestCounter.Seconds())*float64(time.Second)))
}
