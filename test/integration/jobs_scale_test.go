// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// pushAs sends a node's scrape as that of another node, whose job has another id, at a time.
func (c *cluster) pushAs(scrape pmetric.Metrics, node, job int, at time.Time) {
	rename := func(attributes pcommon.Map) {
		for name, value := range attributes.All() {
			switch name {
			case "service.instance.id", "host.name", "hw.id":
				value.SetStr(fmt.Sprint(node, "-", value.Str()))
			case "nvidia.gpu.job.id", "slurm.job.id":
				value.SetStr(fmt.Sprint(job))
			}
		}
	}
	metrics := pmetric.NewMetrics()
	scrape.CopyTo(metrics)
	for _, rm := range metrics.ResourceMetrics().All() {
		rename(rm.Resource().Attributes())
		for _, m := range rm.ScopeMetrics().At(0).Metrics().All() {
			for _, p := range harness.NumberPoints(m).All() {
				rename(p.Attributes())
				p.SetTimestamp(pcommon.NewTimestampFromTime(at))
			}
		}
	}
	c.push(metrics)
}

func (c *cluster) push(metrics pmetric.Metrics) {
	body, err := (&pmetric.ProtoMarshaler{}).MarshalMetrics(metrics)
	require.NoError(c.t, err)
	request, err := http.NewRequestWithContext(c.t.Context(), http.MethodPost, "http://"+c.address+"/api/v1/otlp/v1/metrics", bytes.NewReader(body))
	require.NoError(c.t, err)
	request.Header.Set("Content-Type", "application/x-protobuf")
	response, err := http.DefaultClient.Do(request)
	require.NoError(c.t, err)
	require.NoError(c.t, response.Body.Close())
	require.Equal(c.t, http.StatusOK, response.StatusCode)
}

// A missed target is printed and fails nothing, since times depend on the machine.
func TestJobReportAmongAThousandNodes(t *testing.T) {
	const nodes, nodesInAJob, interval = 1000, 8, 15 * time.Second
	job := batchJob("1", []int{0, 1, 2, 3, 4, 5, 6, 7}, 40, slices.Repeat([]float64{0.9}, 8)...)
	node := harness.New(t, sim.Scenario{GPUs: slices.Repeat([]sim.GPU{{Model: "h100"}}, 8), Workloads: []sim.Workload{job}}).Collector("read_environ: true")
	scrape := node.Settled().Metrics
	node.Stop()

	// The job that is asked about has run for an hour. The others have one sample each, since only their number matters.
	c := startCluster(t, false, "", "")
	now := time.Now()
	for at := now.Add(-time.Hour); at.Before(now); at = at.Add(interval) {
		for n := range nodesInAJob {
			c.pushAs(scrape, n, 0, at)
		}
	}
	for n := nodesInAJob; n < nodes; n++ {
		c.pushAs(scrape, n, n/nodesInAJob, now)
	}
	c.expect(8*nodes, 0, "count(nvidia_gpu_workload_info)")

	var times []time.Duration
	for range 5 {
		began := time.Now()
		output, status := c.doctorJob("0")
		times = append(times, time.Since(began))
		require.Zero(t, status, output)
		assert.Contains(t, output, "64 GPUs on 8 nodes")
	}
	slices.Sort(times)
	t.Logf("%d series: the median of five reports took %s, and the slowest %s. The target is 2s", nodes*scrape.DataPointCount(), times[2], times[4])
}
