// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// odometers are the driver's running totals, and the signals that their differences give.
var odometers = []struct {
	field  gpu.Field
	signal gpu.Signal
}{
	{gpu.EnergyTotal, gpu.Energy},
	{gpu.PowerCapTotal, gpu.PowerCapTime},
	{gpu.SWThermalTotal, gpu.SWThermalTime},
	{gpu.HWThermalTotal, gpu.HWThermalTime},
	{gpu.PowerBrakeTotal, gpu.PowerBrakeTime},
	{gpu.NVLinkTxTotal, gpu.NVLinkTx},
	{gpu.NVLinkRxTotal, gpu.NVLinkRx},
}

// Odometer is the last reading of one of the driver's running totals. It is part of the stored format.
type Odometer struct {
	Value float64   `json:"value"`
	Time  time.Time `json:"time"`
}

func (m *Meter) advanceOdometers(now time.Time, r *gpu.Reading) {
	for _, o := range odometers {
		countedByGPM := r.Activity.Get(o.signal).Seconds > 0
		total := r.Values[o.field]
		if countedByGPM {
			delete(m.Odometers, o.signal)
		} else if total.OK {
			m.advanceOdometer(o.signal, Odometer{Value: total.V, Time: now}, r)
		}
	}
}

func (m *Meter) advanceOdometer(signal gpu.Signal, current Odometer, r *gpu.Reading) {
	last, hasLast := m.Odometers[signal]
	m.Odometers[signal] = current
	added := gpu.Measure{Signal: signal, Sum: current.Value - last.Value, Seconds: current.Time.Sub(last.Time).Seconds()}

	// A total that fell has started again, and one that rose impossibly fast is garbage: neither says how much was added.
	plausible := added.Sum >= 0 && added.Sum <= signal.Max()*(added.Seconds+1)
	if !hasLast || !plausible {
		m.Interval.Activity.Add(gpu.Measure{Signal: signal}) // The counter is reported all the same.
		return
	}
	if signal == gpu.PowerCapTime {
		added.Sum = min(added.Sum, cappableShare(r)*added.Seconds)
	}
	// The GPU's own counter begins with this collector.
	if !last.Time.Before(m.Start) {
		m.Interval.Activity.Add(added)
	}

	if signal != gpu.Energy {
		return
	}
	m.chargeEnergy(current.Time, added, r)
	// A difference that reaches back past this reading's window covers time for which no split is known.
	if r.Window > 0 && added.Seconds < r.Window*1.5 {
		m.Interval.Joules = gpu.Some(m.Interval.Joules.V + added.Sum)
	}
}

// DriverCounter follows a counter that is reported as the driver keeps it, from the driver's own start.
type DriverCounter struct {
	// Start is a time at which it was 0.
	Start time.Time
	Last  Odometer
}

// followDriverCounters works out when the counters began. Nothing says when the driver was loaded, but it was after
// the boot. A later start would make a backend take all that was counted before for a burst.
func (m *Meter) followDriverCounters(now time.Time, fields []gpu.Field, booted time.Time) {
	for _, field := range fields {
		value := m.Latest.Values[field]
		if !value.OK {
			continue
		}
		counter, seen := m.DriverCounters[field]
		switch {
		case !seen && booted.IsZero(): // A point that starts at its own time says that its start is not known.
			counter.Start = now
		case !seen:
			counter.Start = booted
		case value.V < counter.Last.Value:
			// It began again after the last reading. A start equal to that one's time would continue the old count.
			counter.Start = counter.Last.Time.Add(min(time.Millisecond, now.Sub(counter.Last.Time)))
		}
		counter.Last = Odometer{Value: value.V, Time: now}
		m.DriverCounters[field] = counter
	}
}

func (m *Meter) driverCounterStarts() map[gpu.Field]time.Time {
	starts := make(map[gpu.Field]time.Time, len(m.DriverCounters))
	for field, counter := range m.DriverCounters {
		starts[field] = counter.Start
	}
	return starts
}
