// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// untilWithoutBlame is Until, for a node none of whose GPUs may fail meanwhile.
func untilWithoutBlame(t *testing.T, c *harness.Collector, what string, ok func(harness.Scrape) bool) harness.Scrape {
	t.Helper()
	return c.Until(what, func(s harness.Scrape) bool {
		for _, p := range s.Select("", "hw.status", stateFailed) {
			require.Zero(t, p.Value, "%s is blamed", p.ID)
		}
		return ok(s)
	})
}

func isStalled(s harness.Scrape) bool { return s.Is(1, "node", ".node.status", ".node.state=stalled") }

func allOK(count int) func(harness.Scrape) bool {
	return func(s harness.Scrape) bool { return s.Is(float64(count), "node", ".node.device.count", stateOK) }
}

func sevenInstances() (instances []sim.Instance) {
	for id := range 7 {
		instances = append(instances, sim.Instance{ID: 7 + id, Slices: 1})
	}
	return instances
}

func TestSlowCallsOnAGPUWithSevenInstancesAreNotAHang(t *testing.T) {
	slow := sim.GPU{Model: "h100", MIG: sevenInstances(), Faults: []sim.Fault{{Function: "*", Action: "delay", Argument: 50}}}
	c := collector(t, sim.Scenario{GPUs: []sim.GPU{slow}}).Start("{collection_interval: 1s, nvml: {call_timeout: 1s}}")
	untilWithoutBlame(t, c, "all are measured", func(s harness.Scrape) bool { return len(s.Select("", ".mig.sm.utilization")) == 7 })
	assert.Zero(t, c.Logged("Replacing"))
}

func TestPollThatOutlastsAScrapeLosesNoGPU(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(8)}).Start("{collection_interval: 1s, timeout: 1s}")
	c.Until("all are read", func(s harness.Scrape) bool { return len(s.Select("", ".sm.utilization")) == 8 })
	c.Change(on("*", "delay", 20))
	var oldest time.Duration
	for range 8 {
		s := c.Next()
		require.Len(t, s.Select("", ".sm.utilization"), 8)
		oldest = max(oldest, s.Time.Sub(s.Point(c.GPU(0), "hw.power").Time))
	}
	assert.Greater(t, oldest, 2*time.Second, "a reading keeps its own time")
}

func TestDriverThatBlocksEveryCallIsStalledAndNoGPUIsBlamed(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(4)})
	c.Logs = true
	c.Start("{collection_interval: 6s, initial_delay: 100ms, nvml: {call_timeout: 500ms}}").Next()
	// A drain meets the lock first, in a call about a healthy GPU.
	c.Change(func(s *sim.Scenario) { s.DriverLocked = true })
	s := untilWithoutBlame(t, c, "the node is stalled", isStalled)
	s.Expect(4, "node", ".node.device.count", "hw.state=unknown")
	s.Absent("", "hw.status", "hw.power")

	c.Change(func(s *sim.Scenario) { s.GPUs[2].Xids = []sim.Xid{{Code: 13}} })
	c.Event(".xid", ".xid.code=13")
	c.Change(func(s *sim.Scenario) { s.DriverLocked = false })
	untilWithoutBlame(t, c, "all are back", allOK(4))
	assert.Empty(t, c.Events(healthChange))
}

func TestHungGPUThatBlocksProcessCallsIsTheOnlyOneBlamed(t *testing.T) {
	w := pod("a", sim.Process{PID: 10, MemoryMiB: 5})
	c := collector(t, sim.Scenario{GPUs: h100s(3), ProcessCallsWait: true, Workloads: []sim.Workload{w}})
	c.Logs = true
	c.Start("nvml: {call_timeout: 1s}").Settled()
	c.Change(on("nvmlDeviceGetClockInfo", "hang", 0, 2))
	c.Until("the others are read", func(s harness.Scrape) bool {
		require.False(t, s.Is(1, c.GPU(0), "hw.status", stateFailed))
		return s.Is(1, c.GPU(2), ".health.issue", ".health.reason=stuck") && allOK(2)(s)
	})
	assert.Equal(t, c.GPU(2), c.Event(healthChange).ID)
	assert.Len(t, c.Events(healthChange), 1)

	c.Change(func(s *sim.Scenario) { s.GPUs[2].Faults = nil })
	c.Until("processes are listed again", func(s harness.Scrape) bool { return s.Is(5*mib, harness.Pod(c.GPU(0), w), ".workload.memory.usage") })
}

func TestGPUsThatHangTogetherAreNotOKBeyondTwoIntervals(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(8)}).Start("{collection_interval: 1s, timeout: 1s, nvml: {call_timeout: 2s}}")
	c.Until("all are read", allOK(8))
	c.Change(on("nvmlDeviceGetFieldValues", "hang", 0, 0, 1, 2, 3, 4, 5, 6, 7))
	began := time.Now()
	untilWithoutBlame(t, c, "the node is stalled", func(s harness.Scrape) bool {
		if s.Time.Sub(began) > 2100*time.Millisecond {
			require.Empty(t, s.Select("", "hw.status"))
		}
		return isStalled(s)
	})
}

func TestXidIsDeliveredOnceWhileOtherGPUsHang(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(4)})
	c.Logs = true
	c.Start("nvml: {call_timeout: 1s}").Settled()
	c.Change(on("nvmlDeviceGetClockInfo", "hang", 0, 0, 1, 2))
	eventually(t, "the first worker is replaced", func() bool { return c.Logged("Replacing") > 0 })
	c.Change(func(s *sim.Scenario) { s.GPUs[3].Xids = []sim.Xid{{Code: 79}} })
	c.Event(".xid", ".xid.code=79")

	c.Until("the hung ones are blamed", func(s harness.Scrape) bool { return s.Is(4, "node", ".node.device.count", stateFailed) })
	c.Change(func(s *sim.Scenario) {
		s.GPUs[0].Xids = []sim.Xid{{Type: sim.UnavailableEvent, Code: 119}}
		s.GPUs[3].Xids = append(s.GPUs[3].Xids, sim.Xid{Code: 79})
	})
	s := c.Settled()
	s.Expect(1, c.GPU(0), ".xid.errors", ".xid.code=119")
	s.Expect(2, c.GPU(3), ".xid.errors", ".xid.code=79")
}

func TestManyLostGPUsAreProbedFourAtATime(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(72)}).Start("collection_interval: 2s")
	c.Until("all are read", allOK(72))
	c.Change(func(s *sim.Scenario) {
		s.Faults = []sim.Fault{{Function: "nvmlInit_v2", Action: "delay", Argument: 500}}
		for i := range s.GPUs {
			s.GPUs[i].Lost = true
		}
	})
	c.Until("all have failed", func(s harness.Scrape) bool { return s.Is(72, "node", ".node.device.count", stateFailed) })
	most := 0
	for range 100 {
		most = max(most, len(c.Workers()))
		time.Sleep(50 * time.Millisecond)
	}
	assert.Greater(t, most, 1)
	assert.LessOrEqual(t, most, 1+4)
}

func TestSignalDuringACallBlamesNoGPU(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGQUIT, syscall.SIGABRT} {
		t.Run(signal.String(), func(t *testing.T) {
			c := collector(t, sim.Scenario{GPUs: h100s(2)})
			c.Logs = true
			c.Start("").Settled()
			c.Change(on("nvmlDeviceGetTemperature", "delay", 3000, 0))
			time.Sleep(time.Second)
			c.Change(func(s *sim.Scenario) { s.GPUs[0].Faults = nil })
			require.NoError(t, syscall.Kill(c.Workers()[0], signal))
			later := time.Now().Add(2 * time.Second)
			untilWithoutBlame(t, c, "both are read", func(s harness.Scrape) bool { return s.Time.After(later) && allOK(2)(s) })
			assert.Empty(t, c.Events(healthChange))
			assert.Regexp(t, `warn.*NVML worker ended`, c.Log())
		})
	}
}
