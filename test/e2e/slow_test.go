// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build slow

package e2e

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestSlowRealRecordingsAddUpInRealTime(t *testing.T) {
	t.Parallel()
	for _, name := range servingFiles {
		for _, interval := range []time.Duration{5 * time.Second, 30 * time.Second} {
			t.Run(fmt.Sprint(name, " every ", interval), func(t *testing.T) { checkServing(t, name, interval, 1) })
		}
	}
}

func TestSlowDriverLosesNoGPUAtTheDefaultSettings(t *testing.T) {
	t.Parallel()
	split := slices.Repeat([]sim.GPU{{Model: "h100", MIG: sevenInstances()}}, 8)
	for name, node := range map[string]struct {
		gpus                    []sim.GPU
		milliseconds, instances int
	}{
		"72 GPUs at 20 ms":      {h100s(72), 20, 0},
		"56 instances at 20 ms": {split, 20, 56},
		"16 GPUs at 50 ms":      {h100s(16), 50, 0},
		"7 instances at 50 ms":  {split[:1], 50, 7},
	} {
		t.Run(name, func(t *testing.T) {
			c := collector(t, sim.Scenario{GPUs: node.gpus, Faults: []sim.Fault{{Function: "*", Action: "delay", Argument: node.milliseconds}}})
			c.Start("collection_interval: 15s")
			first := c.Next()
			for range 12 {
				if !first.Has("node", ".node.device.count") {
					first = c.Next()
				}
			}
			var oldest time.Duration
			for range 10 {
				s := c.Next()
				require.Len(t, s.Select("", "hw.power"), len(node.gpus))
				require.Len(t, s.Select("", ".mig.memory.limit"), node.instances)
				assert.True(t, allOK(len(node.gpus))(s))
				oldest = max(oldest, age(s, s.Select("", "hw.power")))
			}
			assert.Zero(t, c.Logged("Replacing"))
			t.Logf("The oldest reading was %s old.", oldest.Round(time.Second))
		})
	}
}

func age(s harness.Scrape, points []harness.Point) (oldest time.Duration) {
	for _, p := range points {
		oldest = max(oldest, s.Time.Sub(p.Time))
	}
	return oldest
}
