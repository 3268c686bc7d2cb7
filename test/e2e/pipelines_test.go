// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestEndsAndEventsOfRefusedBatchesArriveLater(t *testing.T) {
	t.Parallel()
	w := pod("a", sim.Process{PID: 10, MemoryMiB: 100})
	c := &harness.Collector{
		Run:   harness.New(t, sim.Scenario{GPUs: h100s(1), Workloads: []sim.Workload{w}}),
		Extra: "exporters: {otlp_http: {sending_queue: {enabled: false}, retry_on_failure: {enabled: false}}}",
	}
	c.Logs = true
	id := harness.Pod(c.GPU(0), w)
	require.True(t, c.Start("").Settled().Has(id, info))

	c.Down.Store(true)
	c.Change(func(s *sim.Scenario) {
		s.Workloads = nil
		s.GPUs[0].Xids = []sim.Xid{{Code: 13}}
	})
	time.Sleep(3 * time.Second)
	require.Empty(t, c.Events(".xid"))
	c.Down.Store(false)

	c.Until("the pod's series end", func(s harness.Scrape) bool {
		return slices.ContainsFunc(s.Ends, func(p harness.Point) bool { return p.ID == id })
	})
	assert.Empty(t, c.Next().Ends)
	c.Event(".xid", ".xid.code=13")
	assert.Len(t, c.Events(".xid"), 1)
}

func TestTwoReceiversWithSomeGPUsEachHaveDistinctSeries(t *testing.T) {
	t.Parallel()
	c := &harness.Collector{Run: harness.New(t, sim.Scenario{GPUs: h100s(3)})}
	second, err := yaml.Marshal(map[string]any{"receivers::nvidia_gpu/rest": c.Config("devices: {exclude: [0]}").ToStringMap()})
	require.NoError(t, err)
	c.Extra = string(second) + "service: {pipelines: {metrics: {receivers: [nvidia_gpu, nvidia_gpu/rest]}}}"
	c.Start("devices: {include: [0]}")

	want := map[string]float64{"node": 1, "node/rest": 2}
	healthy := map[string]float64{}
	require.Eventually(t, func() bool {
		for _, s := range c.Rest() {
			for _, p := range s.Select("", ".node.device.count", "hw.state=ok") {
				healthy[p.ID] = p.Value
			}
		}
		return assert.ObjectsAreEqual(want, healthy)
	}, 30*time.Second, 100*time.Millisecond)
}
