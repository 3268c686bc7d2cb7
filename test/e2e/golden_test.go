// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/golden"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/pdatatest/pmetrictest"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

var (
	update  = flag.Bool("update", false, "rewrite the golden files")
	release = flag.Bool("release", false, "add today's public names to those that must stay")
)

func TestGolden(t *testing.T) {
	scenario, err := sim.LoadScenario(fixture.Path(t, "testdata/scenarios/golden.yaml"))
	require.NoError(t, err)
	got := harness.New(t, scenario).Collector("cluster_name: test").Settled().Metrics
	steady(got)

	path := fixture.Path(t, "testdata/golden/metrics.yaml")
	if *update {
		require.NoError(t, golden.WriteMetricsToFile(path, got))
	}
	want, err := golden.ReadMetrics(path)
	require.NoError(t, err)
	require.NoError(t, pmetrictest.CompareMetrics(want, got,
		pmetrictest.IgnoreTimestamp(), pmetrictest.IgnoreStartTimestamp(), pmetrictest.IgnoreScopeVersion(),
		pmetrictest.IgnoreResourceMetricsOrder(), pmetrictest.IgnoreMetricsOrder(), pmetrictest.IgnoreMetricDataPointsOrder(),
	))
}

// The file has a line for each point, so that a change to any metric is easy to read in a diff.
func TestGoldenWithEveryMetric(t *testing.T) {
	t.Parallel()
	scenario, err := sim.LoadScenario(fixture.Path(t, "testdata/scenarios/every-metric.yaml"))
	require.NoError(t, err)
	var metrics []string
	for _, name := range telemetryNames(t) {
		words := strings.Fields(name)
		isMetric := words[0] == "metric" && len(words) == 3
		// The system's figures are not steady.
		if isMetric && !strings.HasPrefix(words[1], "system.") {
			metrics = append(metrics, words[1]+": {enabled: true}")
		}
	}
	scrape := harness.New(t, scenario).Collector("{point_attributes: [], metrics: {" + strings.Join(metrics, ", ") + "}}").Settled()

	var lines []string
	for id, attributes := range scrape.Resources {
		lines = append(lines, fmt.Sprintln(id, attributes))
	}
	for _, p := range scrape.Points {
		delete(p.Attributes, "hw.id")
		if p.Counter && p.Value > 0 {
			lines = append(lines, fmt.Sprintln(p.Series(), "grows"))
		} else {
			lines = append(lines, fmt.Sprintf("%s %.5g\n", p.Series(), p.Value))
		}
	}
	slices.Sort(lines)
	got := strings.Join(lines, "")

	path := fixture.Path(t, "testdata/golden/every-metric.txt")
	if *update {
		require.NoError(t, os.WriteFile(path, []byte(got), 0o644))
	}
	want, err := os.ReadFile(path)
	require.NoError(t, err)
	require.Equal(t, string(want), got)
}

// steady removes what depends on timing: a counter becomes 1 if it has grown, and other numbers are rounded.
func steady(metrics pmetric.Metrics) {
	for _, rm := range metrics.ResourceMetrics().All() {
		for _, m := range rm.ScopeMetrics().At(0).Metrics().All() {
			counter := m.Type() == pmetric.MetricTypeSum && m.Sum().IsMonotonic()
			for _, p := range harness.NumberPoints(m).All() {
				switch {
				case counter && p.IntValue() > 0:
					p.SetIntValue(1)
				case counter && p.DoubleValue() > 0:
					p.SetDoubleValue(1)
				case p.ValueType() == pmetric.NumberDataPointValueTypeDouble:
					p.SetDoubleValue(math.Round(p.DoubleValue()*1e6) / 1e6)
				}
			}
		}
	}
}
