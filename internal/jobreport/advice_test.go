// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package jobreport

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// heldForAnHour is a whole H100.
func heldForAnHour(busy, tensor, gibibytes float64) GPU {
	g := GPU{Model: "h100", Share: gpu.Some(1.0), Tensor: gpu.Some(tensor)}
	g.Figures = Figures{Held: gpu.Some(3600.0), Used: gpu.Some(3600 * busy), Unmeasured: gpu.Some(0.0), MemoryPeak: gpu.Some(gibibytes * (1 << 30))}
	return g
}

func TestAdviceFollowsFromTheRows(t *testing.T) {
	good := heldForAnHour(0.9, 0.5, 60)
	idle := heldForAnHour(0, 0, 0)
	small := heldForAnHour(0.1, 0.05, 4)
	with := func(g GPU, change func(*GPU)) GPU {
		change(&g)
		return g
	}
	for name, c := range map[string]struct {
		gpus []GPU
		want []string
	}{
		"healthy":             {[]GPU{good, good}, nil},
		"one idle":            {[]GPU{good, good, good, idle}, []string{"1 of its 4 GPUs did next to no work"}},
		"a failed start":      {[]GPU{with(idle, func(g *GPU) { g.Held = gpu.Some(60.0) }), good}, nil},
		"all idle":            {[]GPU{idle}, []string{"It did next to no work on a GPU"}},
		"small":               {[]GPU{small}, []string{"It used 10% of its GPU and 4.0 GiB of memory, so it would fit a MIG instance"}},
		"small, on a T4":      {[]GPU{with(small, func(g *GPU) { g.Model = "t4" })}, []string{"Its GPU waited"}},
		"slow, but large":     {[]GPU{heldForAnHour(0.1, 0.05, 60)}, []string{"Its GPU waited"}},
		"no tensor work":      {[]GPU{heldForAnHour(0.9, 0, 60)}, []string{"It was busy without tensor work"}},
		"tensor work unknown": {[]GPU{with(good, func(g *GPU) { g.Tensor = gpu.Num{} })}, nil},
		"at its power cap":    {[]GPU{with(good, func(g *GPU) { g.Throttling = []Throttle{{"power_cap", 1}} })}, nil},
		"too hot":             {[]GPU{good, with(good, func(g *GPU) { g.Throttling = []Throttle{{"hw_thermal", 0.5}} })}, []string{"1 of its 2 GPUs had to slow down"}},
		"Xid":                 {[]GPU{with(good, func(g *GPU) { g.Xids = []Xid{{31, 2}} })}, []string{"The driver reported Xid 31: an application touched"}},
		"unmeasured":          {[]GPU{with(idle, func(g *GPU) { g.Unmeasured = gpu.Some(1800.0) })}, []string{"Its use could not be seen for 50%"}},
	} {
		r := &Report{GPUs: c.gpus}
		r.sumUp()
		advice := advise(r)
		if !assert.Len(t, advice, len(c.want), name) {
			continue
		}
		for i, want := range c.want {
			assert.True(t, strings.HasPrefix(advice[i], want), "%s: %s", name, advice[i])
		}
	}
}
