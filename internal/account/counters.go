package account

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// counterFields are the counters that are reported as the driver keeps them, from its own start.
var counterFields = [...]gpu.Field{gpu.ECCCorrected, gpu.ECCUncorrected, gpu.PCIeReplays, gpu.NVLinkErrors}

// CounterStarts holds, for each of the driver's own counters, a time at which it was 0.
type CounterStarts [len(counterFields)]time.Time

// Of returns a counter's start.
func (s *CounterStarts) Of(field gpu.Field) time.Time {
	for i, counter := range counterFields {
		if counter == field {
			return s[i]
		}
	}
	return time.Time{}
}

// driverCounters works out when the driver's counters began. Nothing says when the driver was loaded, but it was
// after the boot. A later start would make a backend take all that was counted before for a burst.
type driverCounters struct {
	booted time.Time
	start  CounterStarts
	last   [len(counterFields)]odometer
}

func (c *driverCounters) observe(now time.Time, values *gpu.Values) {
	for i, field := range counterFields {
		value, last := values[field], c.last[i]
		switch {
		case !value.OK:
			continue
		case last.value.OK && value.V < last.value.V:
			// It began again after the last reading. A start equal to that one's time would continue the old count.
			c.start[i] = last.at.Add(min(time.Millisecond, now.Sub(last.at)))
		case last.value.OK:
		case c.booted.IsZero(): // A point that starts at its own time says that its start is not known.
			c.start[i] = now
		default:
			c.start[i] = c.booted
		}
		c.last[i] = odometer{value, now}
	}
}
