// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
)

// Attributes are a resource's or a point's, as text.
type Attributes map[string]string

func attributesOf(m pcommon.Map) Attributes {
	a := make(Attributes, m.Len())
	for name, value := range m.All() {
		a[name] = value.AsString()
	}
	return a
}

// Has reports whether every "name=value" is there. Names may begin with a dot, for "nvidia.gpu.".
func (a Attributes) Has(pairs ...string) bool {
	for _, pair := range pairs {
		name, value, _ := strings.Cut(pair, "=")
		if a[expand(name)] != value {
			return false
		}
	}
	return true
}

// Number returns the value of one, or NaN.
func (a Attributes) Number(name string) float64 {
	value, err := strconv.ParseFloat(a[expand(name)], 64)
	if err != nil {
		return math.NaN()
	}
	return value
}

func expand(name string) string {
	if strings.HasPrefix(name, ".") {
		return "nvidia.gpu" + name
	}
	return name
}

// Point is one data point.
type Point struct {
	// ID is its resource's service.instance.id.
	ID, Name, Unit string
	Attributes     Attributes
	Value          float64
	Counter        bool
	Start, Time    time.Time
}

// Series identifies the point's series.
func (p Point) Series() string { return fmt.Sprint(p.ID, " ", p.Name, " ", p.Attributes) }

// Scrape is the output of one scrape.
type Scrape struct {
	t       testing.TB
	Metrics pmetric.Metrics
	// Time is the scrape's own. A point that comes from a reading is older.
	Time time.Time
	// Points have values. Ends are the points that say that a series has none any more.
	Points, Ends []Point
	// Resources holds the resources that have values, by id.
	Resources map[string]Attributes
}

// NumberPoints returns the points of a gauge or a sum.
func NumberPoints(m pmetric.Metric) pmetric.NumberDataPointSlice {
	if m.Type() == pmetric.MetricTypeSum {
		return m.Sum().DataPoints()
	}
	return m.Gauge().DataPoints()
}

func newPoint(id string, m pmetric.Metric, dp pmetric.NumberDataPoint) Point {
	return Point{
		ID:         id,
		Name:       m.Name(),
		Unit:       m.Unit(),
		Attributes: attributesOf(dp.Attributes()),
		Value:      dp.DoubleValue() + float64(dp.IntValue()), // The one that is not set is 0.
		Counter:    m.Type() == pmetric.MetricTypeSum && m.Sum().IsMonotonic(),
		Start:      dp.StartTimestamp().AsTime(),
		Time:       dp.Timestamp().AsTime(),
	}
}

func flatten(t testing.TB, metrics pmetric.Metrics) Scrape {
	s := Scrape{t: t, Metrics: metrics, Resources: map[string]Attributes{}}
	ids := map[string]bool{}
	for _, rm := range metrics.ResourceMetrics().All() {
		resource := attributesOf(rm.Resource().Attributes())
		id := resource["service.instance.id"]
		assert.False(t, ids[id], "two resources have the id %q", id)
		ids[id] = true
		for _, m := range rm.ScopeMetrics().At(0).Metrics().All() {
			for _, dp := range NumberPoints(m).All() {
				p := newPoint(id, m, dp)
				if p.Time.After(s.Time) {
					s.Time = p.Time
				}
				if dp.Flags().NoRecordedValue() {
					s.Ends = append(s.Ends, p)
				} else {
					s.Points = append(s.Points, p)
					s.Resources[id] = resource
				}
			}
		}
	}
	return s
}

// check holds every scrape of every test to the rules that backends rely on.
func (s Scrape) check(before Scrape) {
	seen := map[string]Point{}
	for _, p := range slices.Concat(s.Points, s.Ends) {
		series := p.Series()
		_, twice := seen[series]
		assert.False(s.t, twice, "%s comes twice", series)
		assert.False(s.t, p.Start.After(p.Time), "%s starts after its time", series)
		seen[series] = p
	}
	for _, p := range s.Points {
		assert.GreaterOrEqual(s.t, p.Value, 0.0, p.Series())
		if strings.HasSuffix(p.Name, ".utilization") {
			assert.LessOrEqual(s.t, p.Value, 1.000001, p.Series())
		}
	}
	s.checkContinuity(before, seen)
}

// checkContinuity checks that each series of the scrape before goes on or is ended. seen holds this scrape's series.
func (s Scrape) checkContinuity(before Scrape, seen map[string]Point) {
	ended := map[string]bool{}
	for _, p := range s.Ends {
		ended[p.Series()] = true
	}
	for _, old := range before.Points {
		p, there := seen[old.Series()]
		assert.True(s.t, there, "%s vanished without an end", old.Series())
		assert.False(s.t, there && p.Time.Before(old.Time), "%s goes back in time", old.Series())
		if !there || ended[p.Series()] {
			continue
		}
		if p.Time.Equal(old.Time) {
			assert.Equal(s.t, old.Value, p.Value, "%s has two values at one time", p.Series())
		}
		if p.Counter && p.Start.Equal(old.Start) {
			assert.GreaterOrEqual(s.t, p.Value, old.Value, "%s fell", p.Series())
		}
	}
}

// Select returns the points of a metric that have the given attributes. An empty id or name matches all.
// Here and in the methods below, a leading dot in a name stands for nvidia.gpu.
func (s Scrape) Select(id, name string, attributes ...string) (points []Point) {
	for _, p := range s.Points {
		idMatches := id == "" || p.ID == id
		nameMatches := name == "" || p.Name == expand(name)
		if idMatches && nameMatches && p.Attributes.Has(attributes...) {
			points = append(points, p)
		}
	}
	return points
}

// Has reports whether there is such a point.
func (s Scrape) Has(id, name string, attributes ...string) bool {
	return len(s.Select(id, name, attributes...)) > 0
}

// Is reports whether there is one such point, with this value.
func (s Scrape) Is(value float64, id, name string, attributes ...string) bool {
	points := s.Select(id, name, attributes...)
	return len(points) == 1 && points[0].Value == value
}

// Point returns the one such point, and fails the test if there is not exactly one.
func (s Scrape) Point(id, name string, attributes ...string) Point {
	s.t.Helper()
	points := s.Select(id, name, attributes...)
	require.Len(s.t, points, 1, "%s %v of %s, among %v", name, attributes, id, slices.Sorted(maps.Keys(s.Resources)))
	return points[0]
}

// Value returns the value of the one such point.
func (s Scrape) Value(id, name string, attributes ...string) float64 {
	s.t.Helper()
	return s.Point(id, name, attributes...).Value
}

// Expect checks a value to a ten-thousandth of its size.
func (s Scrape) Expect(want float64, id, name string, attributes ...string) {
	s.t.Helper()
	assert.InDelta(s.t, want, s.Value(id, name, attributes...), max(want, 0.001)*1e-4, "%s %v of %s", name, attributes, id)
}

// Absent checks that none of the metrics has a value.
func (s Scrape) Absent(id string, names ...string) {
	s.t.Helper()
	for _, name := range names {
		assert.Empty(s.t, s.Select(id, name), "%s of %s", name, id)
	}
}

// Rate is how fast a counter has grown since an earlier scrape, per second.
func (s Scrape) Rate(since Scrape, id, name string, attributes ...string) float64 {
	s.t.Helper()
	before := since.Point(id, name, attributes...)
	after := s.Point(id, name, attributes...)
	return (after.Value - before.Value) / after.Time.Sub(before.Time).Seconds()
}
