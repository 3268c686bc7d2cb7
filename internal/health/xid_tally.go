// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"maps"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// burstEndsAfter is how far apart the reports of one Xid may be.
const burstEndsAfter = 10 * time.Second

// XidSource is one of the ways by which an Xid can be reported. It may come by all of them.
type XidSource uint8

// The sources.
const (
	FromXidEvent XidSource = iota
	FromUnavailableEvent
	FromKernelLog
)

// XidNotice is a report of a number of Xids with one code.
type XidNotice struct {
	Source      XidSource
	Code, Count int
	Time        time.Time
	// MayBeRecounted says that an earlier collector may have counted them too.
	MayBeRecounted bool
}

// XidTally counts a GPU's Xids. It is plain data, and part of the stored format. Its zero value is ready for use.
type XidTally struct {
	Codes map[int]XidCount `json:"codes,omitzero"`
	// Last is the code of the newest.
	Last gpu.Num `json:"last"`
}

// XidCount is how often one code has come.
type XidCount struct {
	Count int `json:"count"`
	// Start is a time at which Count was 0. OwesZero says that this has not been reported yet.
	Start    time.Time `json:"start"`
	OwesZero bool      `json:"owes_zero,omitzero"`
	// Burst has each source's count of the Xids that have come without a break until BurstTime.
	Burst     [3]int    `json:"burst"`
	BurstTime time.Time `json:"burst_time"`
}

// Add returns how many of the Xids are new. Within a burst, the source that has reported most is believed.
func (t *XidTally) Add(now time.Time, n XidNotice) int {
	c, known := t.Codes[n.Code]
	switch {
	case known:
	case n.MayBeRecounted:
		c.Start = n.Time.Add(-time.Millisecond)
	default:
		c.Start = now.Add(-time.Millisecond)
		c.OwesZero = true
	}

	added := n.Count
	if isOlder := c.BurstTime.Sub(n.Time) >= burstEndsAfter; !isOlder {
		added = c.addToBurst(n)
		t.Last = gpu.Some(float64(n.Code))
	}
	c.Count += added
	if t.Codes == nil {
		t.Codes = map[int]XidCount{}
	}
	t.Codes[n.Code] = c
	return added
}

func (c *XidCount) addToBurst(n XidNotice) int {
	if n.Time.Sub(c.BurstTime) >= burstEndsAfter {
		clear(c.Burst[:])
	}
	c.BurstTime = n.Time
	before := slices.Max(c.Burst[:])
	if n.Source == FromUnavailableEvent { // It names a cause, and counts nothing.
		c.Burst[n.Source] = 1
	} else {
		c.Burst[n.Source] += n.Count
	}
	return slices.Max(c.Burst[:]) - before
}

// WasLogged reports whether the kernel log has had a code at about a time.
func (t *XidTally) WasLogged(code int, at time.Time) bool {
	c := t.Codes[code]
	return c.Burst[FromKernelLog] > 0 && at.Sub(c.BurstTime) < burstEndsAfter
}

// XidTotal is the count of one code from Start to Time.
type XidTotal struct {
	Code, Count int
	Start, Time time.Time
}

// Report returns the counts for a scrape. A new code is first reported as it was just before its Xid, at 0, because
// a backend sees no increase in a series that begins at 1.
func (t *XidTally) Report(now time.Time) []XidTotal {
	var totals []XidTotal
	for _, code := range slices.Sorted(maps.Keys(t.Codes)) {
		c := t.Codes[code]
		total := XidTotal{Code: code, Count: c.Count, Start: c.Start, Time: now}
		if c.OwesZero {
			total.Count = 0
			total.Time = c.Start
		}
		totals = append(totals, total)
		c.OwesZero = false
		t.Codes[code] = c
	}
	return totals
}
