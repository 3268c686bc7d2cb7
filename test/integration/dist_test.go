// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestTarballUnpackedElsewhereDoesTheJob(t *testing.T) {
	dist := fixture.Path(t, "_build/dist")
	dir := t.TempDir()
	archive, _, _ := strings.Cut(command(t, dist, nil, "sha256sum", "--check", "SHA256SUMS"), ":")
	command(t, dir, nil, "tar", "--extract", "--strip-components=1", "--file", filepath.Join(dist, archive))

	w := container("a", "one", sim.Process{PID: 1, MemoryMiB: 100, Load: sim.Load{Share: 0.5}})
	w.Slices = []sim.Slice{{MemoryMiB: 400}}
	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}}, Workloads: []sim.Workload{w}})
	s := (&harness.Collector{Run: r, Program: filepath.Join(dir, "otelcol-gpu")}).Start("").Settled()
	s.Expect(0.45, r.GPU(0), ".sm.utilization")
	s.Expect(0.25, harness.Pod(r.GPU(0), w), ".workload.memory.limit_utilization")
	assert.Contains(t, command(t, dir, nil, "./gpu-doctor", "--config", filepath.Join(r.Root, "../collector.yaml")), "a/one/main")
}

// The first configuration says what the node is, and the last where its data goes.
func TestShippedConfigurationsAreValidAloneAndTogether(t *testing.T) {
	dir := fixture.Path(t, "deploy/collector")
	files, err := filepath.Glob(filepath.Join(dir, "*.yaml"))
	require.NoError(t, err)
	require.Len(t, files, 6)
	for _, first := range files {
		for _, rest := range [][]string{nil, {"--config=minimal.yaml", "--config=to-otlp.yaml"}, {"--config=to-prometheus.yaml"}} {
			command(t, dir, nil, fixture.Built(t, "otelcol-gpu"), append([]string{"validate", "--config=" + first}, rest...)...)
		}
	}
}

func TestMinimalSetFeedsEveryAlertAndTheCapacityAndCostRules(t *testing.T) {
	_, rules := shippedRules(t)
	sent := map[string]bool{}
	for _, run := range threeNodes(t) {
		c := harness.Collector{Run: run, Files: []string{"deploy/collector/minimal.yaml"}}
		c.Extra = "exporters: {otlp_http: {endpoint: '${env:OTLP_ENDPOINT}'}}\nservice: {pipelines: {metrics: {exporters: [otlp_http]}}}"
		for _, p := range c.Start(clusterConfig).Settled().Points {
			sent[suffixes.ReplaceAllString(strings.ReplaceAll(p.Name, ".", "_"), "")] = true
		}
	}
	assert.Less(t, len(sent), 30)
	for _, r := range rules {
		if strings.Contains(r.Record, "xgpu") || strings.Contains(strings.ToLower(r.Record), "dcgm") {
			continue
		}
		for _, name := range metricName.FindAllString(notMetrics.ReplaceAllString(r.Expr, ""), -1) {
			assert.Contains(t, sent, suffixes.ReplaceAllString(name, ""))
		}
	}
}
