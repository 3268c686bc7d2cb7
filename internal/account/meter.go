// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"maps"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Meter is all that is kept about one GPU.
type Meter struct {
	Device gpu.Device
	// Start and FirstIndex are from when it was first seen.
	Start      time.Time
	FirstIndex int
	// Faulty says that its last poll gave no reading.
	Faulty bool
	// WasRead says that it has given one.
	WasRead bool
	// CoveredUntil is how far Interval and those before it reach, and RecordedUntil how far the records do.
	CoveredUntil, RecordedUntil time.Time
	// Capacity and Layout outlast a failure, so that what is held of a failed GPU can still be told.
	Capacity gpu.Num
	Layout   []gpu.Instance
	// PartialLayout says that Layout may lack instances.
	PartialLayout bool

	// Latest is from the last full reading of this interval, or nil.
	Latest    *Moment
	Interval  Interval
	Processes ProcessLog
	// LastRecord is that of the last interval with a reading, unless a fault has come since.
	LastRecord *GPU

	Totals         gpu.Activity
	Odometers      map[gpu.Signal]Odometer
	DriverCounters map[gpu.Field]DriverCounter
	// LinkErrors keeps each NVLink's last count, so that the total does not fall when a link goes down.
	LinkErrors []gpu.Num

	// UnheldWork is the energy that work took in the last window, if nobody held the GPU. It is the next holder's, which
	// began before it was seen. LastPower is from the reading before.
	UnheldWork, LastPower gpu.Num

	// Instances go by id, and Workloads and Holdings by workloadKey.
	Instances map[int]InstanceLife
	Workloads map[string]*WorkloadTotals
	Holdings  map[string]*Holding
}

// Moment is what a full reading says about the moment at which it was taken.
type Moment struct {
	Time   time.Time
	Values gpu.Values
	MIG    bool
}

// Interval is what was measured since the last snapshot.
type Interval struct {
	// Seconds and Joules leave out Gap, the seconds between readings that no window covers.
	Seconds, Gap float64
	Joules       gpu.Num
	Activity     gpu.Activity
	// Instances holds each MIG instance's activity, by id.
	Instances map[int]gpu.Activity
}

// InstanceLife tells a MIG instance from a later one with the same id.
type InstanceLife struct {
	Profile string
	Start   time.Time
}

func newMeter(now time.Time, index int) *Meter {
	return &Meter{
		Start:          now,
		FirstIndex:     index,
		Processes:      ProcessLog{ByPID: map[int][]*ProcessUse{}},
		Odometers:      map[gpu.Signal]Odometer{},
		DriverCounters: map[gpu.Field]DriverCounter{},
		Workloads:      map[string]*WorkloadTotals{},
		Holdings:       map[string]*Holding{},
	}
}

func (m *Meter) addFullReading(now time.Time, r *gpu.Reading) {
	m.WasRead = true
	m.Interval.Seconds += r.Window
	if r.Window == 0 && !m.CoveredUntil.IsZero() {
		m.Interval.Gap += max(now.Sub(m.CoveredUntil).Seconds(), 0)
	}
	m.CoveredUntil = now
	m.Interval.Activity = slices.Grow(m.Interval.Activity, len(r.Activity)+len(odometers))
	for _, measure := range r.Activity {
		m.Interval.Activity.Add(measure)
	}
	if busy := busyOf(r); busy.Seconds > 0 {
		busy.Signal = gpu.Busy
		m.Interval.Activity.Add(busy)
	}
	if flops := flopUseOf(r.Activity, r); flops.Seconds > 0 {
		m.Interval.Activity.Add(flops)
	}
	m.UnheldWork = gpu.Num{}
	m.advanceOdometers(now, r)
	m.LastPower = r.Values[gpu.Power]
	for _, in := range r.Instances {
		m.addInstanceActivity(in, flopUseOf(in.Activity, r))
	}
	m.updateLayout(r)
	m.Capacity = r.Values[gpu.MemoryTotal].Or(m.Capacity)

	m.Latest = &Moment{Time: now, Values: maps.Clone(r.Values), MIG: r.MIG}
	m.Latest.Values.SetKnown(gpu.NVLinkErrors, m.sumLinkErrors(r.LinkErrors))
}

func (m *Meter) addInstanceActivity(in gpu.Instance, flops gpu.Measure) {
	if m.Interval.Instances == nil {
		m.Interval.Instances = map[int]gpu.Activity{}
	}
	activity := m.Interval.Instances[in.ID]
	if before, found := findInstance(m.Layout, in.ID); !found || before.Profile != in.Profile {
		activity = nil
	}
	for _, measure := range in.Activity {
		activity.Add(measure)
	}
	if flops.Seconds > 0 {
		activity.Add(flops)
	}
	m.Interval.Instances[in.ID] = activity
}

func findInstance(instances []gpu.Instance, id int) (gpu.Instance, bool) {
	for _, in := range instances {
		if in.ID == id {
			return in, true
		}
	}
	return gpu.Instance{}, false
}

// updateLayout keeps the instances that a partial list lacks, without their readings.
func (m *Meter) updateLayout(r *gpu.Reading) {
	before := m.Layout
	m.Layout = slices.Clip(r.Instances)
	m.PartialLayout = r.MIG && !r.Partitioned
	if !m.PartialLayout {
		return
	}
	for _, old := range before {
		if _, listed := findInstance(r.Instances, old.ID); !listed {
			old.MemoryUsed = gpu.Num{}
			old.Activity = nil
			m.Layout = append(m.Layout, old)
		}
	}
}

func (m *Meter) sumLinkErrors(counts []gpu.Num) gpu.Num {
	var sum gpu.Num
	for link, count := range counts {
		if link == len(m.LinkErrors) {
			m.LinkErrors = append(m.LinkErrors, count)
		}
		m.LinkErrors[link] = count.Or(m.LinkErrors[link])
		sum = gpu.SumKnown(sum, m.LinkErrors[link])
	}
	return sum
}

// deviceRecord returns the GPU's own part of the interval's record, and adds the interval to its counters.
func (m *Meter) deviceRecord(now time.Time) GPU {
	totals := make(gpu.Activity, 0, len(m.Interval.Activity))
	for _, measure := range m.Interval.Activity {
		totals = append(totals, m.Totals.Add(measure))
	}
	g := GPU{Device: m.Device, Start: m.Start, Time: now}
	if m.Latest != nil {
		g.Read = true
		g.Time = m.Latest.Time
		g.Values = m.Latest.Values
		g.Activity = m.Interval.Activity
		g.Totals = totals
		g.CounterStarts = m.driverCounterStarts()
		g.Busy = m.busyShare()
		g.Instances = m.instanceRecords(g.Time)
	}
	g.Values.SetKnown(gpu.MemoryTotal, m.Capacity)
	return g
}

// busyShare falls back on the driver's figure for the last moment, which under MIG means nothing.
func (m *Meter) busyShare() gpu.Num {
	mean := m.Interval.Activity.Mean(gpu.Busy)
	if m.Latest.MIG {
		return mean
	}
	return mean.Or(m.Latest.Values[gpu.LatestBusy])
}

func (m *Meter) instanceRecords(now time.Time) []Instance {
	var records []Instance
	lives := make(map[int]InstanceLife, len(m.Layout))
	for _, in := range m.Layout {
		life, known := m.Instances[in.ID]
		// An id that has passed to an instance of another shape rests for one interval, so that the old one can end.
		if known && life.Profile != in.Profile {
			continue
		}
		if !known {
			life = InstanceLife{Profile: in.Profile, Start: now}
		}
		lives[in.ID] = life
		in.Activity = m.Interval.Instances[in.ID]
		records = append(records, Instance{Instance: in, Start: life.Start})
	}
	m.Instances = lives
	return records
}
