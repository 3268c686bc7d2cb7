// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"maps"
	"slices"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// maxEndMarkers bounds the end markers that are kept for a pipeline that refuses them. The oldest go first.
const maxEndMarkers = 20_000

// endMarkers holds, by resource id, the end markers that the pipeline has not accepted yet. An end marker is a point
// that is flagged as having no value. It keeps the time at which its series ended, however often it is sent.
type endMarkers map[string]pmetric.ResourceMetrics

func (e endMarkers) ids() []string { return slices.Sorted(maps.Keys(e)) }

// add ends every series of a resource, which it takes over.
func (e endMarkers) add(id string, rm pmetric.ResourceMetrics, now pcommon.Timestamp) {
	for _, m := range metricsOf(rm).All() {
		for _, point := range pointsOf(m).All() {
			turnIntoEnd(point, now)
		}
	}
	e.copyInto(id, rm)
	e[id] = rm
}

// turnIntoEnd leaves no number in the point, so that a backend that ignores the flag cannot read a 0.
func turnIntoEnd(point pmetric.NumberDataPoint, now pcommon.Timestamp) {
	end := pmetric.NewNumberDataPoint()
	point.Attributes().MoveTo(end.Attributes())
	end.SetStartTimestamp(min(point.StartTimestamp(), now))
	end.SetTimestamp(now)
	end.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(true))
	end.MoveTo(point)
}

// dropLiving drops the markers of the series that a resource has now.
func (e endMarkers) dropLiving(id string, rm pmetric.ResourceMetrics) {
	if _, ok := e[id]; !ok {
		return
	}
	living := map[uint64]bool{}
	for _, m := range metricsOf(rm).All() {
		for _, point := range pointsOf(m).All() {
			living[seriesHash(m.Name(), point.Attributes())] = true
		}
	}
	e.drop(id, func(metric string, end pmetric.NumberDataPoint) bool {
		return living[seriesHash(metric, end.Attributes())]
	})
}

// copyInto adds a resource's markers to its metrics in rm.
func (e endMarkers) copyInto(id string, rm pmetric.ResourceMetrics) {
	ends, ok := e[id]
	if !ok {
		return
	}
	byName := map[string]pmetric.Metric{}
	for _, m := range metricsOf(rm).All() {
		byName[m.Name()] = m
	}
	for _, ended := range metricsOf(ends).All() {
		m, ok := byName[ended.Name()]
		if !ok {
			ended.CopyTo(metricsOf(rm).AppendEmpty())
			continue
		}
		for _, end := range pointsOf(ended).All() {
			end.CopyTo(pointsOf(m).AppendEmpty())
		}
	}
}

// trim drops the markers that are too old, or too many, to be sent once more.
func (e endMarkers) trim(now pcommon.Timestamp) {
	var times []pcommon.Timestamp
	for _, rm := range e {
		for _, m := range metricsOf(rm).All() {
			for _, end := range pointsOf(m).All() {
				times = append(times, end.Timestamp())
			}
		}
	}
	cutoff := pcommon.NewTimestampFromTime(now.AsTime().Add(-resendFor))
	if excess := len(times) - maxEndMarkers; excess > 0 {
		slices.Sort(times)
		cutoff = max(cutoff, times[excess-1])
	}
	for id := range e {
		e.drop(id, func(_ string, end pmetric.NumberDataPoint) bool { return end.Timestamp() <= cutoff })
	}
}

func (e endMarkers) drop(id string, unwanted func(metric string, end pmetric.NumberDataPoint) bool) {
	metrics := metricsOf(e[id])
	metrics.RemoveIf(func(m pmetric.Metric) bool {
		pointsOf(m).RemoveIf(func(end pmetric.NumberDataPoint) bool { return unwanted(m.Name(), end) })
		return pointsOf(m).Len() == 0
	})
	if metrics.Len() == 0 {
		delete(e, id)
	}
}
