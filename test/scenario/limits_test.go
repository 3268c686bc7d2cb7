// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
)

const optInDevice = `
metrics:
  nvidia.gpu.performance_state: {enabled: true}
  nvidia.gpu.bar1.usage: {enabled: true}
  nvidia.gpu.bar1.limit: {enabled: true}
  nvidia.gpu.module.power: {enabled: true}
  nvidia.gpu.throttle.mask: {enabled: true}
  nvidia.gpu.pcie.throughput: {enabled: true}`

func TestFLOPUseIsTensorActivityTimesTheClocksShareOfItsLimit(t *testing.T) {
	slowed := sim.GPU{Model: "h100", GPM: map[int]float64{5: 60}, Values: map[string]float64{"sm_clock": 1500, "max_sm_clock": 2000}}
	r := start(t, sim.Scenario{GPUs: []sim.GPU{slowed, {Model: "a100"}}}, "metrics: {nvidia.gpu.sm.clock: {enabled: false}}")
	s := r.Settled()
	s.Expect(0.45, r.GPU(0), ".flop.utilization")
	s.Expect(2e9, r.GPU(0), ".sm.clock.limit")
	s.Absent(r.GPU(1), ".flop.utilization")
}

func TestOptionalDeviceReadingsAreThereWhereTheGPUHasThem(t *testing.T) {
	grace := sim.GPU{Model: "h100", GPM: map[int]float64{20: 3}, Fields: []sim.Field{{ID: 185, Scope: 1}}, Values: map[string]float64{
		"throttle": 0x105, "performance_state": 2, "bar1_total": 1 << 30, "pcie_max_generation": 4, "pcie_max_width": 8,
	}}
	older := sim.GPU{Model: "t4", Values: map[string]float64{"pcie_tx": 500, "performance_state": 32}}
	r := start(t, sim.Scenario{GPUs: []sim.GPU{grace, older}}, optInDevice)
	s := r.Settled()
	for name, want := range map[string]float64{
		".throttle.mask": 0x105, ".performance_state": 2, ".bar1.limit": 1 << 30, ".bar1.usage": mib,
		".pcie.link.max_generation": 4, ".pcie.link.max_width": 8, ".module.power": 100,
	} {
		s.Expect(want, r.GPU(0), name)
	}
	s.Expect(3*mib, r.GPU(0), ".pcie.throughput", "network.io.direction=transmit")
	s.Expect(500<<10, r.GPU(1), ".pcie.throughput", "network.io.direction=transmit")
	s.Absent(r.GPU(1), ".module.power", ".performance_state")
}

func TestCallThatSleepsIsNotMadeByDefault(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("t4"), LogCalls: true}, "")
	assert.NotContains(t, r.CallsInAScrape(), "nvmlDeviceGetPcieThroughput")
}

func TestSRAMThresholdAndAFabricThatNeverRegistersFailTheirGPUs(t *testing.T) {
	worn := sim.GPU{Model: "h100", Values: map[string]float64{"sram_threshold_exceeded": 1}}
	waiting := sim.GPU{Model: "h100", Values: map[string]float64{"fabric_health": 0, "fabric_state": 2}}
	r := start(t, sim.Scenario{GPUs: []sim.GPU{worn, waiting, {Model: "t4"}}}, "health: {grace_period: 100ms}")
	s := r.Settled()
	s.Expect(1, r.GPU(0), ".health.issue", ".health.reason=sram_threshold")
	s.Expect(1, r.GPU(1), ".health.issue", ".health.reason=fabric_not_ready")
	s.Expect(1, r.GPU(2), "hw.status", "hw.state=ok")
	assert.False(t, s.Has(r.GPU(2), ".health.issue", ".health.reason=fabric_not_ready"))
}
