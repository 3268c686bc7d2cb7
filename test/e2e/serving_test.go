// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

var servingFiles = []string{"vllm_gemma3.csv", "vllm.csv", "c24.csv"}

// meanMetrics holds the metric that each column's mean becomes.
var meanMetrics = map[string]string{
	"gpu_util_pct":     "hw.gpu.utilization",
	"sm_util_pct":      ".sm.utilization",
	"sm_occupancy_pct": ".sm.occupancy",
	"tensor_util_pct":  ".tensor_pipe.utilization",
	"dram_bw_util_pct": ".memory_interface.utilization",
}

// checkServing replays a file through the built collector, and holds its means and its energy to the file's own sums.
// The interval is in the file's time.
func checkServing(t *testing.T, name string, interval time.Duration, speed float64) {
	t.Parallel()
	rows := readRows(t, name)
	realInterval := time.Duration(float64(interval) / speed)
	c := harness.Replay(t, recordingOf(rows, int((realInterval.Seconds()+3)*speed)), speed).Collector("collection_interval: " + realInterval.String())

	// seconds holds each mean times the length of its interval, summed.
	seconds := map[string]float64{}
	last := c.Until("the GPU is read", func(s harness.Scrape) bool { return s.Has(recorded0, "hw.power") })
	for s := c.Next(); s.Has(recorded0, "hw.power"); s = c.Next() {
		length := s.Point(recorded0, "hw.power").Time.Sub(last.Point(recorded0, "hw.power").Time).Seconds() * speed
		for column, metric := range meanMetrics {
			for _, p := range s.Select(recorded0, metric) {
				seconds[column] += p.Value * length
			}
		}
		last = s
	}

	agree := func(what string, want, got float64) {
		assert.InEpsilon(t, want, got, 0.01, what)
		t.Logf("%s: %.5g in the file, %.5g from the collector (%+.2f%%)", what, want, got, 100*(got/want-1))
	}
	length := float64(len(rows) - 1)
	for column, metric := range meanMetrics {
		if _, has := rows[0][column]; !has {
			assert.NotContains(t, seconds, column)
			last.Absent(recorded0, ".sm.time", ".tensor_pipe.time")
			continue
		}
		var sum float64
		for _, r := range rows[1:] {
			sum += r[column] / 100
		}
		agree(metric, sum/length, seconds[column]/length)
	}
	agree("hw.energy", (rows[len(rows)-1]["energy_mj"]-rows[0]["energy_mj"])/1000, last.Value(recorded0, "hw.energy"))
	last.Absent(recorded0, ".graphics_engine.utilization", ".pipe.utilization", "hw.gpu.io", ".nvlink.io", "hw.errors", "hw.fan.speed_ratio")
}

func TestRealRecordingsAddUpAtTwentyTimesTheirSpeed(t *testing.T) {
	t.Parallel()
	for _, name := range servingFiles {
		for _, interval := range []time.Duration{15 * time.Second, time.Minute} {
			t.Run(fmt.Sprint(name, " every ", interval), func(t *testing.T) { checkServing(t, name, interval, 20) })
		}
	}
}
