// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// twinWithin is how far apart the two events may be by which the driver can report one Xid.
const twinWithin = 10 * time.Second

// XidTally counts a GPU's Xids. It is plain data, and its zero value is ready for use.
type XidTally struct {
	Codes map[int]XidCount
	// Last is the code of the newest.
	Last gpu.Num
}

// XidCount is how often one code has come.
type XidCount struct {
	Count int
	// Time is when it was last counted.
	Time time.Time
	// AwaitsTwin says that it then came as an UnavailableEvent, which the same Xid's own event may follow.
	AwaitsTwin bool
}

// Add returns how many of an event's Xids are new.
func (t *XidTally) Add(now time.Time, e gpu.Event) int {
	before := t.Codes[e.Xid]
	recent := now.Sub(before.Time) < twinWithin
	unavailable := e.Kind == gpu.UnavailableEvent
	count := e.Count
	switch {
	case unavailable && (recent || e.Xid == 0):
		return 0
	case unavailable:
		count = 1
	case recent && before.AwaitsTwin:
		count--
	}
	if t.Codes == nil {
		t.Codes = map[int]XidCount{}
	}
	t.Codes[e.Xid] = XidCount{Count: before.Count + count, Time: now, AwaitsTwin: unavailable}
	t.Last = gpu.Some(float64(e.Xid))
	return count
}

// Counts returns the count of each code.
func (t *XidTally) Counts() map[int]int {
	counts := make(map[int]int, len(t.Codes))
	for code, c := range t.Codes {
		counts[code] = c.Count
	}
	return counts
}
