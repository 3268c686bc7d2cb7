// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

const (
	firstBusID  = "00000000:1A:00.0"
	secondBusID = "00000000:3B:00.0"
)

var (
	first      = gpu.Device{UUID: "GPU-0", BusID: firstBusID}
	firstOnBus = gpu.BusGPU{BusID: firstBusID, Product: "h100", Bound: true, Described: true}
	answering  = gpu.Status{State: gpu.NodeOK}
)

// judgeNode returns the node's reasons after the grace period, and checks that it has none before.
func judgeNode(t *testing.T, o *health.NodeObservation, cfg health.Config) (*health.Node, []health.Reason) {
	cfg.GracePeriod = grace
	var n health.Node
	n.AddPoll(at(0), o, &cfg)
	n.AddPoll(at(299), o, &cfg)
	assert.Empty(t, reasonsOf(n.Status(&cfg, false)), "within the grace period")
	n.AddPoll(at(300), o, &cfg)
	return &n, reasonsOf(n.Status(&cfg, false))
}

// censusOf is of a node whose driver lists the first GPU.
func censusOf(t *testing.T, include, exclude string, bus ...gpu.BusGPU) *inventory.Census {
	var selection inventory.Selection
	var err error
	selection.Include, err = inventory.ParseSelectors("include", []string{include})
	require.NoError(t, err)
	selection.Exclude, err = inventory.ParseSelectors("exclude", []string{exclude})
	require.NoError(t, err)
	inv := inventory.New(selection)
	inv.Admit(first)
	return new(inv.Census(gpu.Some(bus), nil))
}

func TestNodeWhoseGPUsWereAllGivenToVirtualMachinesNeedsNoDriver(t *testing.T) {
	census := censusOf(t, "", "", gpu.BusGPU{BusID: firstBusID, Foreign: true})
	_, reasons := judgeNode(t, &health.NodeObservation{Status: gpu.Status{State: gpu.NoDriver}, Census: census, Present: []gpu.Device{first}}, health.Config{})
	assert.Empty(t, reasons)
}

func TestGPUOnTheBusThatTheDriverLacksIsMissing(t *testing.T) {
	bound := gpu.BusGPU{Product: "h100", Bound: true}
	for name, c := range map[string]struct {
		second           gpu.BusGPU
		include, exclude string
		unidentified     []gpu.Health
		expected         int
		missing          bool
	}{
		"it failed to start":            {second: bound, missing: true},
		"its probe failed":              {second: gpu.BusGPU{Product: "h100", DrivesDisplays: true}, missing: true},
		"it is dead and counted":        {second: bound, unidentified: []gpu.Health{gpu.Failed}, missing: true},
		"it is included":                {second: bound, include: "0,1", missing: true},
		"it is another driver's":        {second: gpu.BusGPU{Foreign: true}},
		"it is another container's":     {second: gpu.BusGPU{Bound: true, Withheld: true}},
		"it is an old card for console": {second: gpu.BusGPU{Product: "gt710", DrivesDisplays: true}},
		"it may not be opened":          {second: bound, unidentified: []gpu.Health{gpu.Unknown}},
		"it is excluded by address":     {second: bound, exclude: "0000:3b:00.0"},
		"it is excluded by index":       {second: bound, exclude: "1"},
		"it is not included":            {second: bound, include: "0"},
		"only one is expected":          {second: bound, expected: 1},
	} {
		t.Run(name, func(t *testing.T) {
			c.second.BusID = secondBusID
			n, reasons := judgeNode(t, &health.NodeObservation{
				Status:  gpu.Status{State: gpu.NodeOK, Unidentified: c.unidentified},
				Census:  censusOf(t, c.include, c.exclude, firstOnBus, c.second),
				Present: []gpu.Device{first},
			}, health.Config{ExpectedGPUs: c.expected})
			if c.missing {
				assert.Equal(t, []health.Reason{"gpu_missing"}, reasons)
				assert.Equal(t, []string{"0000:3b:00.0"}, n.Addresses())
			} else {
				assert.Empty(t, reasons)
			}
		})
	}
}

func TestGPUThatIsNotOnTheBusIsMissedOnlyIfItWasSeenOrIsExpected(t *testing.T) {
	o := health.NodeObservation{Status: answering, Census: censusOf(t, "", "", firstOnBus), Present: []gpu.Device{first}}
	_, reasons := judgeNode(t, &o, health.Config{})
	assert.Empty(t, reasons)
	_, reasons = judgeNode(t, &o, health.Config{ExpectedGPUs: 2})
	assert.Equal(t, []health.Reason{"gpu_missing"}, reasons)

	o.Lost = []gpu.Device{{UUID: "GPU-1", BusID: secondBusID}}
	_, reasons = judgeNode(t, &o, health.Config{})
	assert.Equal(t, []health.Reason{"gpu_missing"}, reasons)
}

func TestNothingIsSaidAboutMissingGPUsWithoutTheBus(t *testing.T) {
	n, _ := judgeNode(t, &health.NodeObservation{Status: answering, Census: &inventory.Census{}, Present: []gpu.Device{first}}, health.Config{})
	assert.NotContains(t, n.Findings, health.GPUMissing)
}

func TestDriverIsDownOnlyOnEvidenceAgainstIt(t *testing.T) {
	absent := gpu.Status{State: gpu.NoDriver}
	mismatched := gpu.Status{State: gpu.NoDriver, Problems: []gpu.Problem{{BlamesDriver: true}}}
	for name, c := range map[string]struct {
		status gpu.Status
		bus    []gpu.BusGPU
		down   bool
	}{
		"no module":                      {absent, []gpu.BusGPU{{}}, true},
		"it hangs":                       {gpu.Status{State: gpu.Stalled}, []gpu.BusGPU{firstOnBus}, true},
		"its upgrade is unfinished":      {mismatched, []gpu.BusGPU{firstOnBus}, true},
		"the collector lacks the driver": {absent, []gpu.BusGPU{firstOnBus}, false},
		"a node without GPUs":            {absent, nil, false},
		"all GPUs are for guests":        {absent, []gpu.BusGPU{{Foreign: true}}, false},
	} {
		t.Run(name, func(t *testing.T) {
			n, reasons := judgeNode(t, &health.NodeObservation{Status: c.status, Census: &inventory.Census{Bus: gpu.Some(c.bus)}}, health.Config{})
			if c.down {
				assert.Equal(t, []health.Reason{"driver_down"}, reasons)
			} else {
				assert.Empty(t, n.Findings, "nor is it known to be up")
			}
		})
	}
}
