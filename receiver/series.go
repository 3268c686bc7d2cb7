// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"hash/maphash"
	"maps"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// seriesTracker makes series survive backends such as Prometheus, which keep next to nothing of a resource and show
// a series for minutes after its last point. It repeats resource attributes on every point, and ends each series
// that was in the last scrape and is not in this one with a point that is flagged as having no value.
type seriesTracker struct {
	repeated []string
	seed     maphash.Seed
	// resources holds each resource of the last scrape, by id.
	resources map[string]*trackedResource
}

type trackedResource struct {
	// signature stands for its set of series. While that stays the same, so does the copy.
	signature uint64
	copy      pmetric.ResourceMetrics
	current   bool
}

func newSeriesTracker(repeated []string) *seriesTracker {
	return &seriesTracker{repeated: repeated, seed: maphash.MakeSeed(), resources: map[string]*trackedResource{}}
}

func pointsOf(m pmetric.Metric) pmetric.NumberDataPointSlice {
	if m.Type() == pmetric.MetricTypeSum {
		return m.Sum().DataPoints()
	}
	return m.Gauge().DataPoints()
}

// add completes one resource of this scrape. hardware is its GPU's UUID, or empty for the node.
func (t *seriesTracker) add(id, hardware string, now pcommon.Timestamp, rm pmetric.ResourceMetrics) {
	common := pcommon.NewMap()
	if hardware != "" {
		common.PutStr("hw.id", hardware)
	}
	for _, name := range t.repeated {
		if value, ok := rm.Resource().Attributes().Get(name); ok {
			value.CopyTo(common.PutEmpty(name))
		}
	}
	signature := t.hash("", rm.Resource().Attributes())
	for _, m := range rm.ScopeMetrics().At(0).Metrics().All() {
		for _, point := range pointsOf(m).All() {
			// After the wall clock has stepped back, a start must still not be later than its point.
			point.SetStartTimestamp(min(point.StartTimestamp(), point.Timestamp()))
			attributes := point.Attributes()
			signature += t.hash(m.Name(), attributes)
			attributes.EnsureCapacity(attributes.Len() + common.Len())
			for name, value := range common.All() {
				value.CopyTo(attributes.PutEmpty(name))
			}
		}
	}

	before := t.resources[id]
	if before != nil && before.signature == signature {
		before.current = true
		return
	}
	after := &trackedResource{signature: signature, copy: pmetric.NewResourceMetrics(), current: true}
	rm.CopyTo(after.copy)
	t.resources[id] = after
	if before != nil {
		t.endMissing(before.copy, rm, now)
	}
}

// hash stands for one series within a resource. The order of the attributes does not matter.
func (t *seriesTracker) hash(metric string, attributes pcommon.Map) uint64 {
	var sum uint64
	for name, value := range attributes.All() {
		sum += maphash.Comparable(t.seed, [2]string{name, value.AsString()})
	}
	return maphash.Comparable(t.seed, [2]uint64{maphash.String(t.seed, metric), sum})
}

// endMissing adds to rm an end for each series that only before has.
func (t *seriesTracker) endMissing(before, rm pmetric.ResourceMetrics, now pcommon.Timestamp) {
	metrics := rm.ScopeMetrics().At(0).Metrics()
	present, byName := map[uint64]bool{}, map[string]pmetric.Metric{}
	for _, m := range metrics.All() {
		byName[m.Name()] = m
		for _, point := range pointsOf(m).All() {
			present[t.hash(m.Name(), point.Attributes())] = true
		}
	}
	for _, old := range before.ScopeMetrics().At(0).Metrics().All() {
		points := pointsOf(old)
		points.RemoveIf(func(p pmetric.NumberDataPoint) bool { return present[t.hash(old.Name(), p.Attributes())] })
		if points.Len() == 0 {
			continue
		}
		endPoints(points, now)
		if m, ok := byName[old.Name()]; ok {
			points.MoveAndAppendTo(pointsOf(m))
		} else {
			old.MoveTo(metrics.AppendEmpty())
		}
	}
}

// endPoints turns points into ends. They hold no number, so that a backend that ignores the flag cannot read a 0.
func endPoints(points pmetric.NumberDataPointSlice, now pcommon.Timestamp) {
	for _, point := range points.All() {
		end := pmetric.NewNumberDataPoint()
		point.Attributes().MoveTo(end.Attributes())
		end.SetStartTimestamp(min(point.StartTimestamp(), now))
		end.SetTimestamp(now)
		end.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
		end.MoveTo(point)
	}
}

// endScrape ends the resources that were not added since the last call.
func (t *seriesTracker) endScrape(now pcommon.Timestamp, out pmetric.Metrics) {
	ended := map[string]pmetric.ResourceMetrics{}
	for id, r := range t.resources {
		if !r.current {
			ended[id] = r.copy
			delete(t.resources, id)
		}
		r.current = false
	}
	for _, id := range slices.Sorted(maps.Keys(ended)) {
		for _, m := range ended[id].ScopeMetrics().At(0).Metrics().All() {
			endPoints(pointsOf(m), now)
		}
		ended[id].MoveTo(out.ResourceMetrics().AppendEmpty())
	}
}
