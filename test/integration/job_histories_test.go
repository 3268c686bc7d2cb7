// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"cmp"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/jobreport"
)

// history holds series under Prometheus's own names, for jobs that would take hours to run.
type history struct {
	metrics pmetric.Metrics
	now     time.Time
}

// stay is a workload's time on a GPU, from and to so long ago.
type stay struct {
	job, slurmID, cluster, gpu, pod string
	from, to                        time.Duration
	busy, share                     float64
}

// add gives a series a sample every 30 s, and then ends it.
func (h *history) add(s stay, name string, labels map[string]string, value func(seconds float64) float64) {
	resource := h.metrics.ResourceMetrics().AppendEmpty()
	resource.Resource().Attributes().PutStr("service.name", cmp.Or(s.cluster, "a")+"/nvidia_gpu")
	resource.Resource().Attributes().PutStr("service.instance.id", s.gpu+"/"+s.pod)
	metric := resource.ScopeMetrics().AppendEmpty().Metrics().AppendEmpty()
	metric.SetName(name)
	points := metric.SetEmptyGauge().DataPoints()
	const interval = 30 * time.Second
	for ago := s.from; ago >= s.to-interval; ago -= interval {
		p := points.AppendEmpty()
		p.SetTimestamp(pcommon.NewTimestampFromTime(h.now.Add(-ago)))
		p.SetDoubleValue(value((s.from - ago).Seconds()))
		p.SetFlags(pmetric.DefaultDataPointFlags.WithNoRecordedValue(ago < s.to))
		p.Attributes().PutStr("hw_id", s.gpu)
		for name, text := range labels {
			p.Attributes().PutStr(name, text)
		}
	}
}

func (h *history) addStay(s stay) {
	const prefix = "nvidia_gpu_workload_"
	labels := map[string]string{"nvidia_gpu_job_id": s.job, "nvidia_gpu_job_kind": "job", "slurm_job_id": s.slurmID}
	h.add(s, prefix+"info", labels, func(float64) float64 { return 1 })
	h.add(s, prefix+"memory_peak_bytes", labels, func(float64) float64 { return 18 << 30 })
	h.add(s, prefix+"compute_utilization_ratio", labels, func(float64) float64 { return s.busy })
	h.add(s, prefix+"compute_time_seconds_total", labels, func(seconds float64) float64 { return s.busy * seconds })
	if s.share > 0 {
		h.add(s, prefix+"allocation_share_ratio", labels, func(float64) float64 { return s.share })
		h.add(s, prefix+"allocation_time_seconds_total", labels, func(seconds float64) float64 { return s.share * seconds })
	}
}

func TestJobReportsOfLongHistories(t *testing.T) {
	const hour = time.Hour
	h := history{pmetric.NewMetrics(), time.Now().Add(-time.Minute)}
	for _, s := range []stay{
		{job: "long", gpu: "1", from: 10 * hour, busy: 0.9, share: 1}, // Prometheus takes nothing much older than its first sample.
		{job: "shared", gpu: "2", pod: "a", from: hour, busy: 0.4},
		{job: "shared", gpu: "2", pod: "b", from: hour, busy: 0.4},
		{job: "retried", gpu: "3", from: 2 * hour, to: 2*hour - time.Minute, share: 1},
		{job: "retried", gpu: "4", from: hour, busy: 0.9, share: 1},
		{job: "nightly", gpu: "5", pod: "a", from: 10 * hour, to: 9 * hour, busy: 0.9, share: 1},
		{job: "nightly", gpu: "5", pod: "b", from: hour, busy: 0.9, share: 1},
		{job: "501", slurmID: "501", gpu: "6", from: hour + time.Minute, to: hour + time.Minute, share: 1},
		{job: "500_1", slurmID: "501", gpu: "6", from: hour, busy: 0.9, share: 1},
		{job: "501", slurmID: "501", cluster: "b", gpu: "7", from: hour, busy: 0.9, share: 1},
	} {
		h.addStay(s)
	}
	// One Xid and all the throttling come between the nightly runs, and another Xid in the second.
	gpu := stay{gpu: "5", from: 10 * hour}
	past := func(seconds, hours float64) float64 { return min(1, max(0, seconds-3600*hours)) }
	h.add(gpu, "nvidia_gpu_xid_errors_total", map[string]string{"nvidia_gpu_xid_code": "31"}, func(s float64) float64 { return past(s, 5) + past(s, 9.5) })
	h.add(gpu, "nvidia_gpu_throttle_active", map[string]string{"nvidia_gpu_throttle_reason": "sw_thermal"}, func(s float64) float64 { return past(s, 2) - past(s, 8) })
	c := startCluster(t, false, "", "")
	c.push(h.metrics)

	assert.InEpsilon(t, 36000, c.report("long").Held.V, 0.001)
	assert.InEpsilon(t, 3600, c.report("long", "--since", "1h").Held.V, 0.03)

	shared := c.report("shared")
	assert.InEpsilon(t, 36<<30, shared.MemoryPeak.V, 0.001)
	assert.InEpsilon(t, 0.8, shared.GPUs[0].Busy.V, 0.001)
	assert.Empty(t, c.report("retried").Advice)

	nightly := c.report("nightly")
	assert.InEpsilon(t, 18<<30, nightly.MemoryPeak.V, 0.001)
	assert.Equal(t, []jobreport.Xid{{Code: 31, Count: 1}}, nightly.GPUs[0].Xids)
	assert.Empty(t, nightly.GPUs[0].Throttling)

	assert.Equal(t, "500_1", c.report("501", "--cluster", "a").ID)
	assert.Equal(t, "501", c.report("501", "--cluster", "b").ID)
}
