// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const optInGPM = `
metrics:
  nvidia.gpu.engine.utilization: {enabled: true}
  nvidia.gpu.nvlink.link.io: {enabled: true}
  nvidia.gpu.c2c.io: {enabled: true}
  nvidia.gpu.cache.hit_ratio: {enabled: true}
`

// The stand-in's H100 at full load, by pipe.
var pipeShares = map[string]float64{
	"integer": 0.12, "dfma": 0.01, "hmma": 0.55, "dmma": 0.02, "imma": 0.03, "fp64": 0.04, "fp32": 0.06, "fp16": 0.08,
}

func TestEveryGPMMetric(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{
		Model: "h100", Load: load(0.5), Fields: []sim.Field{{ID: 91, Value: 72}},
		GPM: map[int]float64{51: 31, 100: 10, 101: 20, 160: 70, 162: 80, 164: 90, 167: 33, 214: 30, 476: 40},
	}}}, optInGPM)
	first := r.Settled()
	id := r.GPU(0)
	s := r.After(2 * time.Second)

	s.Expect(0.5, id, ".graphics_engine.utilization")
	s.Expect(0.45, id, ".sm.utilization")
	s.Expect(0.125, id, ".sm.occupancy")
	s.Expect(0.3, id, ".tensor_pipe.utilization")
	s.Expect(0.2, id, ".memory_interface.utilization")
	for pipe, full := range pipeShares {
		s.Expect(full/2, id, ".pipe.utilization", ".pipe.type="+pipe)
	}
	s.Expect(0.08, id, ".engine.utilization", ".engine.type=decoder", ".engine.index=6")
	s.Expect(0.105, id, ".engine.utilization", ".engine.type=jpeg", ".engine.index=1")
	s.Expect(0.31, id, ".engine.utilization", ".engine.type=optical_flow", ".engine.index=1")
	s.Expect(0.33, id, ".engine.utilization", ".engine.type=encoder", ".engine.index=1")
	assert.Len(t, s.Select(id, ".engine.utilization"), 7+7+2+1)
	s.Expect(0.7, id, ".cache.hit_ratio", ".cache.type=host_memory")
	s.Expect(0.8, id, ".cache.hit_ratio", ".cache.type=peer_memory")
	s.Expect(0.9, id, ".cache.hit_ratio", ".cache.type=dram")

	// The counters share their windows, so the busy seconds are an exact clock for the others.
	seconds := s.Rate(first, id, ".busy.time") / 0.5
	assert.InDelta(t, 1, seconds, 0.1)
	const tx, rx = "network.io.direction=transmit", "network.io.direction=receive"
	for _, c := range []struct {
		perSecond  float64
		name       string
		attributes []string
	}{
		{0.45, ".sm.time", nil},
		{0.3, ".tensor_pipe.time", nil},
		{400, "hw.energy", nil},
		{32 * mib, "hw.gpu.io", []string{tx}},
		{256 * mib, "hw.gpu.io", []string{rx}},
		{900 * mib, ".nvlink.io", []string{tx}},
		{1800 * mib, ".nvlink.io", []string{rx}},
		{50 * mib, ".nvlink.link.io", []string{tx, ".nvlink.link.index=17"}},
		{100 * mib, ".nvlink.link.io", []string{rx, ".nvlink.link.index=0"}},
		{30 * mib, ".nvlink.link.io", []string{rx, ".nvlink.link.index=19"}},
		{40 * mib, ".nvlink.link.io", []string{tx, ".nvlink.link.index=71"}},
		{10 * mib, ".c2c.io", []string{tx}},
		{20 * mib, ".c2c.io", []string{rx}},
	} {
		assert.InEpsilon(t, c.perSecond, s.Rate(first, id, c.name, c.attributes...)/seconds, 0.03, "%s %v", c.name, c.attributes)
	}
}

func TestOneSecondOnOneOffReadsAHalf(t *testing.T) {
	pulse := sim.Load{Share: 1, On: time.Second, Off: time.Second}
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", Load: pulse}, {Model: "a100", Load: pulse}}}, "collection_interval: 4s")
	r.Next() // A busy machine delays the first, and the next interval is then no whole number of pulses.
	first := r.Next()
	for range 2 {
		s := r.Next()
		for _, id := range []string{r.GPU(0), r.GPU(1)} {
			assert.InDelta(t, 0.5, s.Value(id, "hw.gpu.utilization", general), 0.04)
			assert.InDelta(t, 0.5, s.Rate(first, id, ".busy.time"), 0.04)
		}
		assert.InDelta(t, 0.45, s.Rate(first, r.GPU(0), ".sm.time"), 0.04)
		// The A100 loses its GPM metrics alone. Its NVLink traffic comes from the fields.
		s.Absent(r.GPU(1), ".sm.utilization", ".sm.time", ".pipe.utilization", "hw.gpu.io")
		assert.InEpsilon(t, 1800*mib, s.Rate(first, r.GPU(1), ".nvlink.io", "network.io.direction=receive"), 0.08)
	}
}

func TestLongIntervalIsCoveredBeyondTheDriversMemory(t *testing.T) {
	early := pod("early", sim.Process{PID: 10, Load: load(1)})
	late := pod("late", sim.Process{PID: 11})
	r := start(t, sim.Scenario{GPUs: gpus("t4"), Workloads: []sim.Workload{early, late}}, "collection_interval: 16s")
	first := r.Next()
	time.Sleep(2 * time.Second)
	r.Change(func(s *sim.Scenario) { s.Workloads = s.Workloads[1:] })
	busy := time.Since(first.Time).Seconds() / 16

	s := r.Next()
	assert.InDelta(t, busy, s.Value(r.GPU(0), "hw.gpu.utilization", general), 0.03)
	assert.InDelta(t, busy, s.Value(harness.Pod(r.GPU(0), early), ".workload.compute.utilization"), 0.03)
	s.Expect(0, harness.Pod(r.GPU(0), late), ".workload.compute.utilization")
}

func TestBadGPMEntryCostsOnlyItself(t *testing.T) {
	r := start(t, sim.Scenario{NewestGPMID: 60, GPUs: []sim.GPU{{
		Model: "h100", Load: load(0.5), GPM: map[int]float64{1: math.NaN(), 3: 4294967295, 11: -1},
		Faults: []sim.Fault{{Function: "gpm/5", Action: "error", Argument: 999}, {Function: "gpm/10", Action: "skip"}},
	}}}, "")
	s := r.Settled()
	id := r.GPU(0)
	s.Absent(id, ".graphics_engine.utilization", ".sm.occupancy", ".tensor_pipe.utilization", ".memory_interface.utilization")
	assert.False(t, s.Has(id, ".pipe.utilization", ".pipe.type=fp64"))
	s.Expect(0.45, id, ".sm.utilization")
	s.Expect(0.5, id, "hw.gpu.utilization", general)
}

func TestOnlyEnabledMetricsAreAskedFor(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100"), LogCalls: true}, `
metrics:
  nvidia.gpu.pipe.utilization: {enabled: false}
  hw.gpu.io: {enabled: false}
  hw.temperature: {enabled: false}`)
	r.Settled()
	r.Stop()
	calls := countCalls(t, r)
	var ids []string
	for function := range calls {
		if id, ok := strings.CutPrefix(function, "gpm/"); ok {
			ids = append(ids, id)
		}
	}
	assert.ElementsMatch(t, []string{"1", "2", "3", "5", "10", "60", "61"}, ids)
	assert.InDelta(t, calls["nvmlGpmSampleGet"]-1, calls["nvmlGpmMetricsGet"], 1, "one call for each window")
	assert.Equal(t, 2, calls["nvmlGpmSampleAlloc"])
	assert.Zero(t, calls["nvmlDeviceGetTemperature"])
}

func TestScrapeRightAfterTheFirstSampleWaitsForAWindow(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", Load: load(0.5)}}}, "{initial_delay: 0s, collection_interval: 200ms}")
	r.Next().Expect(0.5, r.GPU(0), "hw.gpu.utilization", general)
	r.Settled().Expect(0.45, r.GPU(0), ".sm.utilization")
	assert.Empty(t, r.Log())
}

func TestMIGInstances(t *testing.T) {
	layout := []sim.Instance{{ID: 2, Slices: 3, ComputeInstances: 3}, {ID: 5, Slices: 2}, {ID: 13, Slices: 1}}
	a := pod("a", sim.Process{PID: 10, Instance: 2, MemoryMiB: 1000, Load: load(1)}, sim.Process{PID: 12, GPU: 1, Instance: 2, MemoryMiB: 5, Load: load(1)})
	b := pod("b", sim.Process{PID: 11, Instance: 5, MemoryMiB: 2000, Load: load(0.5)})
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", MIG: layout}, {Model: "a100", MIG: layout}}, Workloads: []sim.Workload{a, b}}, "")
	s := r.Settled()
	gpuID := r.GPU(0)
	big := r.GPU(0) + "/gi2"

	assert.True(t, s.Resources[big].Has(".mig.profile=3g.40gb", ".mig.instance_id=2", ".uuid="+gpuID))
	s.Expect(40*gib, big, ".mig.memory.limit", "hw.id="+gpuID, ".mig.instance_id=2")
	s.Expect(1000*mib, big, ".mig.memory.usage")
	s.Expect(48, big, ".mig.sm.count")
	s.Expect(0.9, big, ".mig.sm.utilization")
	s.Expect(0.25, big, ".mig.sm.occupancy")
	s.Expect(0.6, big, ".mig.tensor_pipe.utilization")
	s.Expect(0.4, big, ".mig.memory_interface.utilization")
	for pipe, full := range pipeShares {
		s.Expect(full, big, ".mig.pipe.utilization", ".pipe.type="+pipe)
	}
	s.Expect(0, gpuID+"/gi13", ".mig.sm.utilization")

	s.Absent(gpuID, ".graphics_engine.utilization")
	s.Expect(0.9*3/7+0.45*2/7, gpuID, "hw.gpu.utilization", general)
	s.Expect(0.9*3/7, harness.Pod(big, a), ".workload.compute.utilization")
	s.Expect(0.45*2/7, harness.Pod(gpuID+"/gi5", b), ".workload.compute.utilization")

	// Without GPM, MIG has memory but no compute figure.
	s.Expect(5*mib, harness.Pod(r.GPU(1)+"/gi2", a), ".workload.memory.usage")
	s.Absent(harness.Pod(r.GPU(1)+"/gi2", a), ".workload.compute.utilization", ".workload.compute.time")
	s.Absent(r.GPU(1), "hw.gpu.utilization", ".busy.time")
}
