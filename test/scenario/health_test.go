// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	xid    = ".xid"
	change = ".health.change"
)

func startWithLogs(t *testing.T, scenario sim.Scenario, config string) *harness.Run {
	t.Helper()
	t.Parallel()
	r := harness.New(t, scenario)
	r.Logs = true
	return r.InProcess(config)
}

func raise(r *harness.Run, position int, xids ...sim.Xid) {
	r.Change(func(s *sim.Scenario) { s.GPUs[position].Xids = append(s.GPUs[position].Xids, xids...) })
}

func TestEachReasonSetsItsStateAndClears(t *testing.T) {
	field := func(model string, id uint32, value float64) sim.GPU {
		return sim.GPU{Model: model, Fields: []sim.Field{{ID: id, Value: value, Wide: id == 4}}}
	}
	value := func(name string, value float64) sim.GPU {
		return sim.GPU{Model: "h100", Values: map[string]float64{name: value}}
	}
	cases := []struct {
		gpu           sim.GPU
		state, reason string
	}{
		{sim.GPU{Model: "h100", Lost: true}, "failed", "lost"},
		{sim.GPU{Model: "h100", Faults: []sim.Fault{{Function: "nvmlDeviceGetTemperature", Action: "error", Argument: 16}}}, "failed", "reset_required"},
		{field("h100", 230, 1), "failed", "reset_required"},
		{field("h100", 230, 2), "failed", "reboot_required"},
		{field("h100", 145, 1), "failed", "remap_failed"},
		{field("h100", 4, 3), "degraded", "ecc_uncorrected"},
		{field("h100", 144, 1), "degraded", "remap_pending"},
		{field("t4", 31, 1), "degraded", "retirement_pending"},
		{value("throttle", 0x20), "degraded", "thermal_slowdown"},
		{value("throttle", 0x88), "degraded", "hw_slowdown"},
		{sim.GPU{Model: "h100", LinksDown: []uint32{3}}, "degraded", "nvlink_down"},
		{value("fabric_health", 2), "degraded", "fabric_unhealthy"},
		{value("throttle", 0x1|0x4), "ok", ""},
		{field("h100", 3, 1000), "ok", ""},
	}
	well := func() (nodeGPUs []sim.GPU) {
		for _, c := range cases {
			nodeGPUs = append(nodeGPUs, sim.GPU{Model: c.gpu.Model})
		}
		return nodeGPUs
	}
	r := startWithLogs(t, sim.Scenario{GPUs: well()}, "{collection_interval: 1s, health: {grace_period: 0s, ignore_reasons: [gpu_missing]}}")
	r.Settled()
	assert.Empty(t, r.Events(change))
	assert.Len(t, r.Workers(), 1, "both pipelines share it")

	r.Change(func(s *sim.Scenario) {
		for i, c := range cases {
			s.GPUs[i] = c.gpu
		}
	})
	s := r.Settled()
	for i, c := range cases {
		s.Expect(1, r.GPU(i), "hw.status", "hw.state="+c.state)
		var reasons string
		for _, p := range s.Select(r.GPU(i), ".health.issue") {
			if p.Value == 1 {
				reasons += p.Attributes["nvidia.gpu.health.reason"]
			}
		}
		assert.Equal(t, c.reason, reasons)
		if c.reason != "" {
			r.Event(change, "hw.state="+c.state, ".health.previous_state=ok", ".health.reason="+c.reason)
		}
	}
	assert.Contains(t, r.Event(change, ".health.reason=nvlink_down").Body, "is degraded: it has fewer NVLinks up than it had")

	r.Change(func(s *sim.Scenario) { s.GPUs = well() })
	r.Until("all are well", func(s harness.Scrape) bool {
		return s.Is(13, "node", ".node.device.count", "hw.state=ok", ".model=h100")
	})
	assert.Eventually(t, func() bool { return len(r.Events(change, "hw.state=ok")) == 12 }, harness.Timeout, 20*time.Millisecond)
	assert.Len(t, r.Events(change), 24)
}

func activeReasons(s harness.Scrape, id, metric string) (reasons []string) {
	for _, p := range s.Select(id, metric) {
		if p.Value == 1 {
			reasons = append(reasons, p.Attributes["nvidia.gpu.health.reason"])
		}
	}
	return reasons
}

func TestFaultsThatAreThereFromTheStartAreFoundAfterTheGracePeriod(t *testing.T) {
	busy := sim.GPU{Model: "h100", Load: load(1)}
	nodeGPUs := slices.Repeat([]sim.GPU{busy}, 6)
	nodeGPUs[0].LinksDown = []uint32{0, 1, 2}
	nodeGPUs[1].Values = map[string]float64{"pcie_width": 4}
	nodeGPUs[2].Values = map[string]float64{"sm_clock": 600}
	leak := pod("crashed", sim.Process{PID: 10, GPU: 3, MemoryMiB: 30 << 10, Defunct: true})
	r := start(t, sim.Scenario{GPUs: nodeGPUs, Workloads: []sim.Workload{leak}}, "health: {grace_period: 4s}")
	first := r.Until("all are read", func(s harness.Scrape) bool { return len(s.Select("", "hw.status")) > 0 })
	assert.Empty(t, activeReasons(first, "", ".health.issue"))

	s := r.Until("four are degraded", func(s harness.Scrape) bool { return s.Is(4, "node", ".node.device.count", "hw.state=degraded") })
	for i, want := range []string{"nvlink_down", "pcie_degraded", "clock_low", "memory_leaked"} {
		assert.Equal(t, []string{want}, activeReasons(s, r.GPU(i), ".health.issue"))
	}
	s.Expect(30*gib, harness.Pod(r.GPU(3), leak), memory)
}

func TestGPUWhoseCoreReadingsAllFailIsUnreadable(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100")}, "metrics: {hw.temperature: {enabled: false}}")
	r.Settled()
	allButTemperature := failing("nvmlDeviceGetMemoryInfo_v2", "nvmlDeviceGetFieldValues", "nvmlDeviceGetPowerUsage", "nvmlDeviceGetUtilizationRates")
	r.Change(func(s *sim.Scenario) {
		s.GPUs[0].Faults = append(failing("nvmlDeviceGetTemperature", "nvmlDeviceGetTemperatureV"), allButTemperature...)
		s.GPUs[1].Faults = allButTemperature
	})
	s := r.Until("it has failed", func(s harness.Scrape) bool { return s.Is(1, r.GPU(0), "hw.status", "hw.state=failed") })
	assert.Equal(t, []string{"unreadable"}, activeReasons(s, r.GPU(0), ".health.issue"))
	r.Settled().Expect(1, r.GPU(1), "hw.status", "hw.state=ok")
	assert.Equal(t, 1, r.Logged("Replacing the NVML worker"))

	r.Change(func(s *sim.Scenario) { s.GPUs[0].Faults = nil })
	r.Settled().Expect(1, r.GPU(0), "hw.status", "hw.state=ok")
}

func TestFabricIsReadOnOlderDriversToo(t *testing.T) {
	t.Parallel()
	for driver, hidden := range map[string][]string{"570.86.15": nil, "535.261.03": {"nvmlDeviceGetGpuFabricInfoV"}} {
		t.Run(driver, func(t *testing.T) {
			nodeGPUs := []sim.GPU{{Model: "h100", Values: map[string]float64{"fabric_health": 2}}, {Model: "h100"}, {Model: "t4"}}
			r := start(t, sim.Scenario{Driver: driver, Hidden: hidden, GPUs: nodeGPUs}, "")
			s := r.Settled()
			reason := ".health.reason=fabric_unhealthy"
			s.Expect(1, r.GPU(0), ".health.issue", reason)
			s.Expect(0, r.GPU(1), ".health.issue", reason)
			assert.False(t, s.Has(r.GPU(2), ".health.issue", reason))
		})
	}
}

func TestApplicationsXidNamesItsWorkloadAndLeavesTheGPUHealthy(t *testing.T) {
	nodeGPUs := append(gpus("h100", "h100"), sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}, {ID: 2, Slices: 3}}})
	r := startWithLogs(t, sim.Scenario{GPUs: nodeGPUs, Workloads: []sim.Workload{
		pod("sole", sim.Process{PID: 10}), pod("a", sim.Process{PID: 11, GPU: 1}), pod("b", sim.Process{PID: 12, GPU: 1}),
		pod("left", sim.Process{PID: 13, GPU: 2, Instance: 1}), pod("right", sim.Process{PID: 14, GPU: 2, Instance: 2}),
	}}, "")
	r.Settled()
	raise(r, 0, sim.Xid{Code: 31}, sim.Xid{Code: 45}, sim.Xid{Code: 68})
	raise(r, 1, sim.Xid{Code: 13})
	raise(r, 2, sim.Xid{Code: 43, Instance: 2})

	e := r.Event(xid, ".xid.code=31", ".xid.action=restart_app", ".xid.count=1", "k8s.namespace.name=ml", "k8s.pod.name=sole", ".mig.instance_id=")
	assert.Equal(t, r.GPU(0), e.ID)
	assert.Equal(t, "WARN", e.Severity)
	assert.Contains(t, e.Body, "an application touched an address that is not mapped. Restart the application.")
	r.Event(xid, ".xid.code=13", "k8s.pod.name=")
	r.Event(xid, ".xid.code=43", ".mig.instance_id=2", "k8s.pod.name=right")
	s := r.Settled()
	s.Expect(1, r.GPU(0), ".xid.errors", ".xid.code=31")
	s.Expect(68, r.GPU(0), ".xid.last")
	s.Expect(3, "node", ".node.device.count", "hw.state=ok")
	assert.Empty(t, r.Events(change))
}

func TestFatalXidFailsTheGPUAndItsXGPUsUntilItIsReset(t *testing.T) {
	w := withXGPUs(pod("a", sim.Process{PID: 10}), sim.Slice{MemoryMiB: 1024})
	r := startWithLogs(t, sim.Scenario{GPUs: gpus("h100", "h100", "h100"), Workloads: []sim.Workload{w}}, "health: {ignore_xids: [119], fatal_xids: [109]}")
	r.Settled()
	for position, code := range []int{48, 109, 119} {
		raise(r, position, sim.Xid{Code: code})
	}
	assert.Equal(t, "ERROR", r.Event(xid, ".xid.code=48", ".xid.action=reset_gpu").Severity)
	assert.Equal(t, "INFO", r.Event(xid, ".xid.code=119", ".xid.action=none").Severity)
	killWorker(t, r)
	s := r.Settled()
	for position, failed := range []float64{1, 1, 0} {
		s.Expect(failed, r.GPU(position), "hw.status", "hw.state=failed")
		s.Expect(failed, r.GPU(position), ".health.issue", ".health.reason=fatal_xid")
		s.Expect(1, r.GPU(position), ".xid.errors")
	}
	s.Expect(1, r.GPU(0), ".xgpu.count", ".xgpu.health=unhealthy")
	s.Expect(100, r.GPU(0), "hw.power")

	r.Change(func(s *sim.Scenario) { s.GPUs[0].Resets++ })
	s = r.Settled()
	s.Expect(1, r.GPU(0), "hw.status", "hw.state=ok")
	s.Expect(1, r.GPU(1), "hw.status", "hw.state=failed")
}

func TestStormOfXidsIsCountedInFullAndReportedInFewRecords(t *testing.T) {
	r := startWithLogs(t, sim.Scenario{GPUs: gpus("h100")}, "")
	r.Settled()
	raise(r, 0, sim.Xid{Code: 13, Count: 10_000}, sim.Xid{Code: 79})
	r.Event(xid, ".xid.code=79")
	r.Settled().Expect(10_000, r.GPU(0), ".xid.errors", ".xid.code=13")

	// What is still being folded goes out at shutdown.
	raise(r, 0, sim.Xid{Code: 13, Count: 5})
	r.Until("they are counted", func(s harness.Scrape) bool { return s.Is(10_005, r.GPU(0), ".xid.errors", ".xid.code=13") })
	r.Stop()
	total := 0
	records := r.Events(xid, ".xid.code=13")
	for _, e := range records {
		count, _ := strconv.Atoi(e.Attributes["nvidia.gpu.xid.count"])
		total += count
	}
	assert.Equal(t, 10_005, total)
	assert.LessOrEqual(t, len(records), 4)
	assert.Contains(t, records[0].Body, "more were folded into this record")
}

func TestGPUThatSpoilsTheEventSetCostsOnlyItsOwnXids(t *testing.T) {
	nodeGPUs := []sim.GPU{{Model: "h100"}, {Model: "h100", Faults: failing("nvmlDeviceRegisterEvents")}, {Model: "h100"}}
	r := startWithLogs(t, sim.Scenario{GPUs: nodeGPUs}, `health: {kernel_log: ""}`)
	assert.False(t, r.Settled().Has(r.GPU(1), ".health.issue", ".health.reason=fatal_xid"))
	raise(r, 0, sim.Xid{Code: 13})
	raise(r, 2, sim.Xid{Code: 31})
	r.Event(xid, ".xid.code=13")
	r.Event(xid, ".xid.code=31")
}

func TestEventsCanBeTurnedOff(t *testing.T) {
	r := startWithLogs(t, sim.Scenario{GPUs: gpus("h100")}, "events: {nvidia.gpu.xid: {enabled: false}}")
	r.Settled()
	raise(r, 0, sim.Xid{Code: 79})
	r.Event(change, ".health.reason=fatal_xid")
	assert.Empty(t, r.Events(xid))
}
