// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const mib = 1 << 20

func TestPrometheusKeepsEverySeriesAndSumsAreRight(t *testing.T) {
	byBothRoutes(t, func(t *testing.T, scraped bool) {
		demo, err := sim.LoadScenario(fixture.Path(t, "testdata/scenarios/demo.yaml"))
		require.NoError(t, err)
		sidecar := container("a", "one", sim.Process{PID: 2, MemoryMiB: 200, Load: sim.Load{Share: 0.2}})
		sidecar.Container = "sidecar"
		small := harness.New(t, sim.Scenario{Name: "small", GPUs: []sim.GPU{{Model: "h100"}, {Model: "a100"}}, Workloads: []sim.Workload{
			container("a", "one", sim.Process{PID: 1, MemoryMiB: 100, Load: sim.Load{Share: 0.1}}),
			sidecar,
			container("a", "two", sim.Process{PID: 3, MemoryMiB: 400, Load: sim.Load{Share: 0.4}}, sim.Process{PID: 4, GPU: 1, MemoryMiB: 800}),
		}})
		c := startCluster(t, scraped, "", "collection_interval: 1s", small, harness.New(t, demo))

		points := slices.Concat(c.nodes[0].Settled().Points, c.nodes[1].Settled().Points)
		require.Greater(t, len(points), 500)
		assert.EventuallyWithT(t, func(t *assert.CollectT) { c.holdsExactly(t, points) }, harness.Timeout, time.Second)

		sums := func(memory, compute, containers float64) {
			t.Helper()
			c.expect(memory*mib, 0, `sum by (k8s_namespace_name) (nvidia_gpu_workload_memory_usage_bytes{k8s_namespace_name="a"})`)
			c.expect(compute, 1e-6, `sum by (k8s_namespace_name) (nvidia_gpu_workload_compute_utilization_ratio{k8s_namespace_name="a"})`)
			c.expect(containers, 0, `sum(nvidia_gpu_workload_info{k8s_namespace_name="a"})`)
		}
		sums(1500, 0.7, 4)
		small.Change(func(s *sim.Scenario) {
			s.Workloads[0].Restarts = 1
			s.Workloads[0].Processes[0].PID = 5
			s.Workloads[0].Processes[0].MemoryMiB = 150
		})
		sums(1550, 0.7, 4)
		small.Change(func(s *sim.Scenario) { s.Workloads = s.Workloads[:2] })
		sums(350, 0.3, 2)

		// At no moment was a container counted twice, and the one that restarted kept its series.
		c.expect(1550*mib, 0, `max_over_time(sum(nvidia_gpu_workload_memory_usage_bytes{k8s_namespace_name="a"})[2m:100ms])`)
		c.expect(4, 0, `max_over_time(sum(nvidia_gpu_workload_info{k8s_namespace_name="a"})[2m:100ms])`)
		c.expect(4, 0, `count(last_over_time(nvidia_gpu_workload_memory_usage_bytes{k8s_namespace_name="a"}[2m]))`)
		assert.NotContains(t, small.Log(), "error")
	})
}

// Prometheus adds the unit to a name, and _total to a counter's.
var suffixes = regexp.MustCompile(`(_(ratio|bytes|seconds|joules|watts|hertz|celsius))?(_total)?$`)

var addedLabels = regexp.MustCompile(`^(__name__|job|instance)$`)

func seriesKey(id, name string, labels map[string]string) string {
	return fmt.Sprint(id, suffixes.ReplaceAllString(name, ""), labels)
}

// holdsExactly checks that Prometheus has one series for each point, and no other.
func (c *cluster) holdsExactly(t *assert.CollectT, points []harness.Point) {
	var want, got []string
	for _, p := range points {
		labels := map[string]string{}
		for name, value := range p.Attributes {
			labels[strings.ReplaceAll(name, ".", "_")] = value
		}
		want = append(want, seriesKey(p.ID, strings.ReplaceAll(p.Name, ".", "_"), labels))
	}
	found, err := c.query(`{__name__=~"hw_.+|nvidia_.+"}`)
	require.NoError(t, err)
	for _, s := range found {
		id := s.labels["instance"]
		name := s.labels["__name__"]
		for label := range s.labels {
			if addedLabels.MatchString(label) {
				delete(s.labels, label)
			}
		}
		got = append(got, seriesKey(id, name, s.labels))
	}
	assert.ElementsMatch(t, want, got)
}
