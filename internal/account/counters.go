package account

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// DriverCounter follows a counter that is reported as the driver keeps it, from the driver's own start.
type DriverCounter struct {
	// Start is a time at which it was 0.
	Start time.Time
	Last  odometer
}

// observe works out when the counter began. Nothing says when the driver was loaded, but it was after the boot.
// A later start would make a backend take all that was counted before for a burst.
func (c *DriverCounter) observe(now time.Time, value float64, booted time.Time) {
	switch {
	case c.Last.value.OK && value < c.Last.value.V:
		// It began again after the last reading. A start equal to that one's time would continue the old count.
		c.Start = c.Last.at.Add(min(time.Millisecond, now.Sub(c.Last.at)))
	case c.Last.value.OK:
	case booted.IsZero(): // A point that starts at its own time says that its start is not known.
		c.Start = now
	default:
		c.Start = booted
	}
	c.Last = odometer{gpu.Some(value), now}
}
