// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// Usage is what a bill is made of. The seconds are those of a whole GPU. It is part of the stored format.
type Usage struct {
	HeldSeconds    gpu.Num `json:"held_seconds"`
	ComputeSeconds gpu.Num `json:"compute_seconds"`
	// UnmeasuredSeconds are those held in which its use is not known.
	UnmeasuredSeconds gpu.Num `json:"unmeasured_seconds"`
	Joules            gpu.Num `json:"joules"`
}

// combine joins each figure with its like.
func (u Usage) combine(other Usage, join func(own, others gpu.Num) gpu.Num) Usage {
	return Usage{
		HeldSeconds:       join(u.HeldSeconds, other.HeldSeconds),
		ComputeSeconds:    join(u.ComputeSeconds, other.ComputeSeconds),
		UnmeasuredSeconds: join(u.UnmeasuredSeconds, other.UnmeasuredSeconds),
		Joules:            join(u.Joules, other.Joules),
	}
}

// wholeCoverage is the part of an interval from which it counts as measured whole. Its ends are read a moment apart.
const wholeCoverage = 0.98

// usedInInterval returns what one interval adds to a workload's counters.
func (m *Meter) usedInInterval(d *deviceInterval, w *workloadInterval) Usage {
	// A single reading, the device's or a provider's, says nothing about the rest of the interval.
	metered := w.measured && (d.seconds > 0 || m.Interval.Seconds == 0)
	hasEnergy := m.Latest != nil && m.Latest.Values[gpu.EnergyTotal].OK
	hasAllEnergy := w.energyShare.OK && w.energyShare == d.share
	u := Usage{
		ComputeSeconds: gpu.When(metered, w.compute.V*d.seconds),
		Joules:         gpu.When(hasEnergy && (metered || hasAllEnergy), w.energyShare.V*m.Interval.Joules.V),
	}
	if w.holding == nil {
		return u
	}

	if d.heldInTurn && !d.hasInstances {
		u.Joules = w.holding.Joules.Or(gpu.When(hasEnergy, 0.0))
	}
	u.HeldSeconds = w.holding.Seconds
	coverage := gpu.Ratio(gpu.When(metered, d.seconds), gpu.Some(m.Interval.Seconds+m.Interval.Gap)).V
	if coverage > wholeCoverage {
		coverage = 1
	}
	u.UnmeasuredSeconds = gpu.Product(u.HeldSeconds, gpu.Some(1-coverage))
	return u
}
