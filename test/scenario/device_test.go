// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// h100AndT4 is a node with a half-busy H100 and an idle T4, whose readings differ so that a mix-up shows.
func h100AndT4() sim.Scenario {
	return sim.Scenario{
		GPUs: []sim.GPU{
			{
				Model: "h100", Values: map[string]float64{"fan": 35, "encoder": 7, "decoder": 9, "throttle": 0x4 | 0x1},
				Fields: []sim.Field{
					{ID: 3, Wide: true, Value: 11},
					{ID: 142, Value: 2},
					{ID: 143, Value: 1},
					{ID: 94, Value: 5},
					{ID: 161, Scope: 3, Wide: true, Value: 20},
					{ID: 163, Scope: 17, Wide: true, Value: 300},
					{ID: 165, Scope: 5},
				},
			},
			{Model: "t4", Fields: []sim.Field{{ID: 29, Value: 4}, {ID: 30, Value: 3}, {ID: 1}}},
		},
		Workloads: []sim.Workload{{Processes: []sim.Process{{PID: 10, MemoryMiB: 20 << 10, Load: load(0.5)}}}},
	}
}

func TestDeviceValuesAreInBaseUnits(t *testing.T) {
	r := start(t, h100AndT4(), "{cluster_name: prod, resource_attributes: {hw.serial_number: {enabled: true}}}")
	s := r.Settled()
	h100 := r.GPU(0)
	t4 := r.GPU(1)

	assert.Equal(t, harness.Attributes{
		"service.name": "nvidia_gpu", "service.namespace": "prod", "service.instance.id": h100, "host.name": "node",
		"nvidia.gpu.uuid": h100, "nvidia.gpu.index": "0", "nvidia.gpu.minor": "0", "nvidia.gpu.pci.bus_id": "00000000:1A:00.0",
		"nvidia.gpu.product": "NVIDIA-H100-80GB-HBM3", "nvidia.gpu.model": "h100", "nvidia.gpu.architecture": "hopper",
		"hw.model": "NVIDIA H100 80GB HBM3", "hw.vendor": "NVIDIA", "hw.serial_number": "1650000000000",
	}, s.Resources[h100])
	for _, c := range []struct {
		want       float64
		name       string
		attributes []string
	}{
		{0.5, "hw.gpu.utilization", []string{general, "hw.id=" + h100, "host.name=node", ".model=h100"}},
		{0.07, "hw.gpu.utilization", []string{"hw.gpu.task=encoder"}},
		{0.09, "hw.gpu.utilization", []string{"hw.gpu.task=decoder"}},
		{0.2, ".memory_copy.utilization", nil},
		{20 * gib, "hw.gpu.memory.usage", nil},
		{80 * gib, "hw.gpu.memory.limit", nil},
		{0.25, "hw.gpu.memory.utilization", nil},
		{59.5 * gib, ".memory.free", nil},
		{0.5 * gib, ".memory.reserved", nil},
		{400, "hw.power", []string{"hw.type=gpu"}},
		{700, ".power.limit", nil},
		{54, "hw.temperature", []string{"hw.sensor_location=gpu"}},
		{60, "hw.temperature", []string{"hw.sensor_location=memory"}},
		{33, ".temperature.headroom", nil},
		{0.35, "hw.fan.speed_ratio", nil},
		{1.98e9, ".sm.clock", nil},
		{2.619e9, ".memory.clock", nil},
		{1, ".throttle.active", []string{".throttle.reason=power_cap"}},
		{0, ".throttle.active", []string{".throttle.reason=hw_thermal"}},
		{11, "hw.errors", []string{"error.type=corrected"}},
		{0, "hw.errors", []string{"error.type=uncorrected"}},
		{2, ".memory.remapped_rows", []string{"error.type=corrected"}},
		{1, ".memory.remapped_rows", []string{"error.type=uncorrected"}},
		{5, ".pcie.replay", nil},
		{5, ".pcie.link.generation", nil},
		{16, ".pcie.link.width", nil},
		{17, ".nvlink.count", nil},
		{320, ".nvlink.errors", nil},
		{1, "hw.status", []string{"hw.state=ok"}},
		{1, ".info", []string{"hw.driver_version=580.65.06", "hw.firmware_version=96.00.74.00.01"}},
	} {
		s.Expect(c.want, h100, c.name, c.attributes...)
	}
	s.Expect(4, t4, ".memory.retired_pages", "error.type=corrected")
	s.Expect(3, t4, ".memory.retired_pages", "error.type=uncorrected")
	s.Expect(10, t4, "hw.power")
	s.Absent(t4, "hw.errors", ".nvlink.count", ".nvlink.io", "hw.fan.speed_ratio", ".memory.remapped_rows", ".temperature.headroom")
	s.Absent(h100, ".memory.retired_pages", ".allocation.share", ".xgpu.count")

	s.Expect(1, "node", ".node.status", ".node.state=ok")
	s.Expect(1, "node", ".node.device.count", ".model=t4", "hw.state=ok")
	s.Expect(1, "node", ".node.info", ".model=h100")
	s.Expect(0.25, "node", ".node.utilization")
	s.Expect(96*gib, "node", ".node.memory.limit")
	s.Expect(20*gib, "node", ".node.memory.usage")
	s.Expect(75.25*gib, "node", ".node.memory.free")
	assert.Empty(t, r.Log())
}

func TestThrottleTimersAreFoundOnEachDriverBranch(t *testing.T) {
	t.Parallel()
	for driver, id := range map[string]uint32{"580.65.06": 251, "590.48.01": 269} {
		t.Run(driver, func(t *testing.T) {
			r := start(t, sim.Scenario{Driver: driver, GPUs: []sim.GPU{{Model: "h100", Load: load(1), Fields: []sim.Field{
				{ID: 74, Wide: true, Value: 9e12, PerSecond: 0.5e9}, {ID: id, Wide: true, PerSecond: 0.25e9}, {ID: id + 2, PerSecond: 1e9},
			}}}}, "")
			first := r.Next()
			last := r.After(2 * time.Second)
			assert.Less(t, first.Value(r.GPU(0), ".throttle.time", ".throttle.reason=power_cap"), 5.0)
			assert.InDelta(t, 0.5, last.Rate(first, r.GPU(0), ".throttle.time", ".throttle.reason=power_cap"), 0.05)
			assert.InDelta(t, 0.25, last.Rate(first, r.GPU(0), ".throttle.time", ".throttle.reason=sw_thermal"), 0.03)
			last.Expect(0, r.GPU(0), ".throttle.time", ".throttle.reason=hw_thermal")
			assert.False(t, last.Has(r.GPU(0), ".throttle.time", ".throttle.reason=power_brake"), "a 32-bit value is no timer")
		})
	}
}

func TestRunsOnTheExportsOfRealDrivers(t *testing.T) {
	t.Parallel()
	for driver, newestGPMID := range map[string]int{"535.261.03": 97, "550.163.01": 97, "590.48.01": 209} {
		t.Run(driver, func(t *testing.T) {
			symbols, err := os.ReadFile(fixture.External(t, "nvml-symbols/"+driver+".txt"))
			require.NoError(t, err)
			r := start(t, sim.Scenario{
				Driver: driver, Exports: strings.Fields(string(symbols)), NewestGPMID: newestGPMID,
				GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 7}}}, {Model: "a100", Load: load(0.3)}},
				Workloads: []sim.Workload{{Processes: []sim.Process{
					{PID: 10, MemoryMiB: 1, Load: load(0.5)}, {PID: 11, GPU: 1, Instance: 1, Load: load(1)},
				}}},
			}, optInGPM)
			s := r.Settled()
			s.Expect(0.45, r.GPU(0), ".sm.utilization")
			s.Expect(mib, r.GPU(0)+"/host", ".workload.memory.usage")
			s.Expect(0.9, r.GPU(1)+"/gi1", ".mig.sm.utilization")
			s.Expect(0.3, r.GPU(2), "hw.gpu.utilization", general)
			assert.Equal(t, driver == "590.48.01", s.Has(r.GPU(0), ".temperature.headroom"))
			assert.Empty(t, r.Log())
		})
	}
}

func TestRunsWithOnlyTheRequiredSymbols(t *testing.T) {
	r := start(t, sim.Scenario{
		GPUs:    gpus("h100"),
		Exports: []string{"nvmlInit_v2", "nvmlErrorString", "nvmlDeviceGetCount_v2", "nvmlDeviceGetHandleByIndex_v2", "nvmlDeviceGetUUID"},
	}, optInGPM)
	s := r.Settled()
	s.Expect(1, "node", ".node.device.count", "hw.state=unknown")
	s.Absent(r.GPU(0), "hw.status", "hw.power", "hw.gpu.utilization", "hw.gpu.memory.usage")
	assert.Equal(t, 1, r.Logged("its health is not known"))
	assert.Equal(t, 1, r.Logged("\n"))
}

func TestOlderAndNewerFunctionsStandInForMissingOnes(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", Load: load(0.5)}}, Hidden: []string{
		"nvmlDeviceGetFieldValues", "nvmlDeviceGetMemoryInfo_v2", "nvmlDeviceGetTemperature",
		"nvmlDeviceGetCurrentClocksEventReasons", "nvmlGpmMetricsGet",
	}}, "")
	s := r.Settled()
	id := r.GPU(0)
	s.Expect(400, id, "hw.power")
	s.Expect(700, id, ".power.limit")
	s.Expect(80*gib, id, "hw.gpu.memory.limit")
	s.Expect(54, id, "hw.temperature")
	s.Expect(0, id, ".throttle.active", ".throttle.reason=power_cap")
	s.Expect(0.5, id, "hw.gpu.utilization", general)
	assert.Positive(t, s.Value(id, "hw.energy"))
	s.Absent(id, ".memory.reserved", ".sm.utilization")
}

func TestUnsupportedIsAskedOnce(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("t4"), LogCalls: true}, "")
	r.Settled()
	calls := countCalls(t, r)
	assert.Equal(t, 1, calls["nvmlDeviceGetFanSpeed"])
	assert.Equal(t, 1, calls["nvmlDeviceGetName"])
	assert.Greater(t, calls["nvmlDeviceGetTemperature"], 2)
}

func countCalls(t *testing.T, r *harness.Run) map[string]int {
	calls, err := r.Calls()
	require.NoError(t, err)
	counts := map[string]int{}
	for _, call := range calls {
		counts[call.Function]++
	}
	return counts
}
