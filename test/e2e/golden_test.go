// Package e2e tests the built collector on simulated nodes.
package e2e

import (
	"flag"
	"math"
	"testing"

	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/golden"
	"github.com/open-telemetry/opentelemetry-collector-contrib/pkg/pdatatest/pmetrictest"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

var update = flag.Bool("update", false, "rewrite the golden file")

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
