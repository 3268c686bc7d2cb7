// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestStartsWithoutGPUsSaysWhyOnceAndPicksThemUp(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		scenario      sim.Scenario
		state, reason string
	}{
		"no library": {sim.Scenario{GPUs: gpus("h100")}, "no_driver", "Install the NVIDIA driver, or set nvml.library_path"},
		"no driver":  {sim.Scenario{GPUs: gpus("h100"), Driver: "none"}, "no_driver", "the nvidia kernel module is not loaded"},
		"no GPU":     {sim.Scenario{}, "no_gpu", "is loaded but has no GPU"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := harness.New(t, c.scenario)
			if name == "no library" {
				require.NoError(t, os.Remove(r.Library))
			}
			s := r.InProcess("").After(3 * time.Second)
			s.Expect(1, "node", ".node.status", ".node.state="+c.state)
			s.Expect(0, "node", ".node.status", ".node.state=ok")
			assert.Len(t, s.Points, 5+len(s.Select("node", nodeIssue)))

			r.Change(func(s *sim.Scenario) {
				s.Driver = ""
				s.GPUs = gpus("h100")
			})
			require.NoError(t, r.InstallLibrary())
			s = r.Until("the GPU is read", func(s harness.Scrape) bool { return s.Has(r.GPU(0), ".sm.utilization") })
			s.Expect(1, "node", ".node.status", ".node.state=ok")
			assert.Equal(t, 1, r.Logged(c.reason))
			assert.Equal(t, 1, r.Logged("has cleared"))
			assert.Equal(t, 2, r.Logged("\n"))
		})
	}
}

func TestGPUsKeepTheirIdentityAsOthersComeAndGo(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}, {Model: "t4", Load: load(0.5)}, {Model: "a100", Absent: true}}}, "")
	assert.NotContains(t, r.Settled().Resources, r.GPU(2))

	r.Change(func(s *sim.Scenario) {
		s.GPUs[0].Absent = true
		s.GPUs[2].Absent = false
	})
	s := r.Settled()
	s.Expect(1, r.GPU(0), "hw.status", "hw.state=failed")
	s.Absent(r.GPU(0), "hw.power", "hw.energy", "hw.gpu.utilization", "hw.gpu.memory.usage")
	s.Expect(40, r.GPU(1), "hw.power")
	s.Expect(60, r.GPU(2), "hw.power")
	s.Expect(1, "node", ".node.device.count", ".model=h100", "hw.state=failed")
	assert.Equal(t, 1, r.Logged("has failed: the driver no longer lists it"))
}

func TestDeadWorkerIsReplacedAndCountersGoOn(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", Load: load(1)}}}, "")
	before := r.Settled()
	workers := r.Workers()
	killWorker(t, r)

	after := r.Settled()
	assert.NotEqual(t, workers, r.Workers())
	assert.Greater(t, after.Value(r.GPU(0), ".busy.time"), before.Value(r.GPU(0), ".busy.time"))
	assert.InEpsilon(t, 700, after.Rate(before, r.GPU(0), "hw.energy"), 0.15)
	assert.Zero(t, r.Logged("has failed"))
}

func TestHungWorkerIsReplacedAndTheOtherGPUsGoOn(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100")}, "nvml: {call_timeout: 1s}")
	r.Settled()
	r.Change(func(s *sim.Scenario) { s.GPUs[0].Faults = []sim.Fault{{Function: "nvmlGpmSampleGet", Action: "hang"}} })
	r.Until("only the first has failed", func(s harness.Scrape) bool {
		return s.Is(1, r.GPU(0), "hw.status", "hw.state=failed") && s.Has(r.GPU(1), ".sm.utilization")
	})

	r.Change(func(s *sim.Scenario) { s.GPUs[0].Faults = nil })
	r.Until("it is back", func(s harness.Scrape) bool { return s.Has(r.GPU(0), ".sm.utilization") })
}

func TestShutdownIsQuickDuringAHungCall(t *testing.T) {
	t.Parallel()
	for _, function := range []string{"nvmlInit_v2", "nvmlDeviceGetTemperature"} {
		t.Run(function, func(t *testing.T) {
			r := start(t, sim.Scenario{GPUs: gpus("h100"), LogCalls: true, Faults: []sim.Fault{{Function: function, Action: "hang"}}},
				"{initial_delay: 0s, nvml: {call_timeout: 1m}}")
			require.Eventually(t, func() bool { return countCalls(t, r)[function] > 0 }, harness.Timeout, 20*time.Millisecond)
			began := time.Now()
			r.Stop()
			assert.Less(t, time.Since(began), 2*time.Second)
		})
	}
}

func TestScrapeReturnsWhatThereIsBeforeItsTimeout(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100")}, "{timeout: 1s, nvml: {call_timeout: 1m}}")
	r.Until("both are read", func(s harness.Scrape) bool { return s.Has(r.GPU(1), "hw.power") })
	r.Change(func(s *sim.Scenario) {
		s.GPUs[1].Faults = []sim.Fault{{Function: "nvmlDeviceGetTemperature", Action: "hang"}}
	})
	s := r.Until("the second is late", func(s harness.Scrape) bool { return !s.Has(r.GPU(1), "hw.status") })
	s.Expect(100, r.GPU(0), "hw.power")
	assert.Greater(t, s.Time.Sub(s.Point(r.GPU(1), "hw.power").Time), 800*time.Millisecond, "its last reading keeps its time")
	s.Absent("node", ".node.memory.usage", ".node.utilization")
	assert.Less(t, r.Next().Time.Sub(s.Time), time.Second)
}
