// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

// card is one GPU of a test's node.
type card struct {
	name, architecture string
	values             values
	mig                bool
	slotWidth, tensor  float64
}

func (c card) with(more values) card {
	c.values = c.values.with(more)
	return c
}

func (c card) inMIG() card {
	c.mig = true
	return c.with(values{gpu.NVLinksUp: 0})
}

func (c card) inSlot(width float64) card {
	c.slotWidth = width
	return c
}

func (c card) withTensor(activity float64) card {
	c.tensor = activity
	return c
}

func (c card) times(n int) []card { return slices.Repeat([]card{c}, n) }

var (
	link  = values{gpu.PCIeWidth: 16, gpu.PCIeMaxWidth: 16, gpu.PCIeGeneration: 4, gpu.PCIeMaxGeneration: 4, gpu.LatestBusy: 0}
	hgx   = card{name: "H100 80GB HBM3", values: link.with(values{gpu.NVLinksUp: 18, gpu.FabricPending: 0})}
	sxm   = card{name: "A100-SXM4-80GB", values: link.with(values{gpu.NVLinksUp: 12})}
	addIn = card{name: "A100 80GB PCIe", values: link.with(values{gpu.NVLinksUp: 0})}
	volta = card{name: "V100-SXM2-16GB", architecture: "volta", values: link}

	busy    = hgx.with(values{gpu.LatestBusy: 1, gpu.SMClock: 1980e6, gpu.Power: 500, gpu.PowerLimit: 700})
	capped  = busy.with(values{gpu.ThrottledPowerCap: 1, gpu.Power: 695})
	resting = addIn.with(values{gpu.PCIeGeneration: 1})
	working = addIn.with(values{gpu.LatestBusy: 1})
)

// cluster is the trackers of a node, and its clock.
type cluster struct {
	trackers []*health.Tracker
	second   int
}

// run reads the cards every 15 s for so many seconds, and returns the first one's reasons.
func (n *cluster) run(t *testing.T, seconds int, cards ...card) []health.Reason {
	for len(n.trackers) < len(cards) {
		n.trackers = append(n.trackers, &health.Tracker{})
	}
	for end := n.second + seconds; n.second < end; n.second += 15 {
		for i, c := range cards {
			r := c.values.reading()
			r.MIG = c.mig
			r.Activity = gpu.Activity{{Signal: gpu.TensorActive, Sum: c.tensor, Seconds: 1}}
			n.trackers[i].AddReading(at(n.second), &health.Observation{
				Device:    gpu.Device{Name: c.name, Architecture: c.architecture},
				Reading:   r,
				Others:    slices.Delete(slices.Clone(n.trackers), i, i+1),
				SlotWidth: gpu.When(c.slotWidth > 0, c.slotWidth),
			}, defaults)
		}
	}
	for i, peer := range n.trackers[1:] {
		assert.Empty(t, reasonsOf(peer.Status(defaults)), "GPU %d", i+1)
	}
	return reasonsOf(n.trackers[0].Status(defaults))
}

func TestGPUIsComparedWithItsPeersFromTheStart(t *testing.T) {
	links := func(n float64) values { return values{gpu.NVLinksUp: n} }
	lanes := func(n float64) values { return values{gpu.PCIeWidth: n} }
	clock := func(megahertz float64) values { return values{gpu.SMClock: megahertz * 1e6} }
	third := values{gpu.PCIeGeneration: 3}

	for name, c := range map[string]struct {
		gpu   card
		peers []card
		want  health.Reason
	}{
		"15 of 18 NVLinks":             {hgx.with(links(15)), hgx.times(7), "nvlink_down"},
		"no NVLink on a switch":        {hgx.with(links(0)), hgx.times(7), "nvlink_down"},
		"no NVLink on a board":         {sxm.with(links(0)), sxm.times(3), "nvlink_down"},
		"15 of 18, beside MIG":         {hgx.with(links(15)), append(hgx.times(6), hgx.inMIG()), "nvlink_down"},
		"a card without a bridge":      {addIn, addIn.with(links(12)).times(2), ""},
		"a bridged pair and two loose": {addIn.with(links(12)), []card{addIn.with(links(12)), addIn, addIn}, ""},
		"under MIG":                    {hgx.inMIG(), hgx.times(7), ""},
		"bridged to one under MIG":     {addIn.with(links(12)), append(addIn.with(links(18)).times(4), addIn.inMIG()), ""},
		"half of a cube mesh":          {volta.with(links(4)), []card{volta.with(links(4)), volta.with(links(5)), volta.with(links(5))}, ""},
		"another model has more links": {sxm, hgx.times(3), ""},

		"x4 among x16":                 {hgx.with(lanes(4)), hgx.times(7), "pcie_degraded"},
		"x4 among x16, all resting":    {resting.with(lanes(4)), resting.times(2), "pcie_degraded"},
		"x4 and idle among busy x16":   {addIn.with(lanes(4)), working.times(2), "pcie_degraded"},
		"slow under load":              {working.with(third), working.times(2), "pcie_degraded"},
		"a narrow slot":                {addIn.with(lanes(8)).inSlot(8), addIn.times(3), ""},
		"a narrow slot, by the driver": {addIn.with(values{gpu.PCIeWidth: 8, gpu.PCIeMaxWidth: 8}), addIn.times(3), ""},
		"a slower slot":                {working.with(third).with(values{gpu.PCIeMaxGeneration: 3}), working.times(3), ""},
		"a rig of risers":              {working.with(lanes(1)), append(working.with(lanes(1)).times(4), working), ""},
		"a workstation's second slot":  {addIn.with(lanes(4)), addIn.times(1), ""},
		"slowed at idle":               {resting, working.times(3), ""},
		"slowed and narrowed at idle":  {resting.with(lanes(8)), working.times(3), ""},

		"a third of the clock":            {busy.with(clock(660)), busy.times(7), "clock_low"},
		"capped while it draws little":    {capped.with(clock(345)).with(values{gpu.Power: 120}), busy.times(7), "clock_low"},
		"slow at the same limit and work": {capped.with(clock(900)), capped.times(3), "clock_low"},
		"a tenth below":                   {capped.with(clock(1780)), capped.times(7), ""},
		"idle among busy":                 {hgx.with(clock(345)), busy.times(7), ""},
		"busy among idle":                 {busy.with(clock(1100)), hgx.with(clock(1980)).times(7), ""},
		"heavy work beside light":         {capped.with(clock(1200)), busy.times(7), ""},
		"heavier work at the same limit":  {capped.with(clock(1200)).withTensor(0.9), capped.withTensor(0.3).times(7), ""},
		"a lower power limit":             {capped.with(clock(900)).with(values{gpu.Power: 300, gpu.PowerLimit: 300}), capped.times(7), ""},
		"a clock that the job has set":    {busy.with(clock(900)).with(values{gpu.ClocksSet: 1}), busy.times(7), ""},
	} {
		t.Run(name, func(t *testing.T) {
			var n cluster
			cards := append([]card{c.gpu}, c.peers...)
			assert.Empty(t, n.run(t, 285, cards...), "within the grace period")
			reasons := n.run(t, 60, cards...)
			if c.want == "" {
				assert.Empty(t, reasons)
			} else {
				assert.Equal(t, []health.Reason{c.want}, reasons)
			}
		})
	}
}

func TestGPUIsComparedWithWhatItHasBeen(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []card
		want          []health.Reason
	}{
		"an NVLink goes down":       {sxm.times(1), sxm.with(values{gpu.NVLinksUp: 11}).times(1), []health.Reason{"nvlink_down"}},
		"MIG is turned on":          {sxm.times(1), sxm.inMIG().times(1), nil},
		"MIG is turned on next to":  {sxm.times(2), []card{sxm.with(values{gpu.NVLinksUp: 0}), sxm.inMIG()}, nil},
		"the link narrows":          {addIn.times(1), addIn.with(values{gpu.PCIeWidth: 8}).times(1), []health.Reason{"pcie_degraded"}},
		"it stays slow under load":  {working.times(1), resting.with(values{gpu.LatestBusy: 1}).times(1), []health.Reason{"pcie_degraded"}},
		"it slows and narrows idle": {working.times(1), resting.with(values{gpu.PCIeWidth: 8}).times(1), nil},
	} {
		t.Run(name, func(t *testing.T) {
			var n cluster
			n.run(t, 60, c.before...)
			assert.Empty(t, n.run(t, 60, c.after...), "a link may be training")
			assert.Equal(t, c.want, n.run(t, 300, c.after...))
			assert.Empty(t, n.run(t, 15, c.before...))
		})
	}
}
