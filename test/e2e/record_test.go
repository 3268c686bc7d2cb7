// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"context"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// The UUIDs that a recording gives its first GPUs.
const (
	recorded0 = "GPU-00000000-0000-4000-8000-000000000000"
	recorded1 = "GPU-00000000-0000-4000-8000-000000000001"
	recorded2 = "GPU-00000000-0000-4000-8000-000000000002"
)

// record runs the built gpu-doctor on a node for so long, and meanwhile calls during.
func record(t *testing.T, r *harness.Run, config, duration string, during func()) *recording.Recording {
	text, err := yaml.Marshal(map[string]any{"receivers": map[string]any{"nvidia_gpu": r.Config(config).ToStringMap()}})
	require.NoError(t, err)
	r.Write("collector.yaml", string(text))
	path := filepath.Join(r.Root, "gpu.jsonl")
	cmd := exec.CommandContext(context.Background(), fixture.Built(t, "gpu-doctor"),
		"--config", filepath.Join(r.Root, "collector.yaml"), "--record", path, "--duration", duration, "--interval", "500ms")
	var output strings.Builder
	cmd.Stderr = &output
	require.NoError(t, cmd.Start())
	during()
	_ = cmd.Wait() // Its status is the node's health.
	require.Contains(t, output.String(), "Saved ")

	saved, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.NotContains(t, string(saved), r.GPU(0))
	loaded, err := recording.Load(path)
	require.NoError(t, err)
	return loaded
}

// valuesOf returns the values of the GPUs and their instances that are not counters, by index and series.
func valuesOf(s harness.Scrape) map[string]float64 {
	values := map[string]float64{}
	for _, p := range s.Points {
		resource := s.Resources[p.ID]
		needsThePCIBus := p.Attributes.Has(".health.reason=gpu_missing") // A recording has none.
		if resource["nvidia.gpu.workload.kind"] == "" && !p.Counter && !needsThePCIBus {
			p.Attributes = maps.Clone(p.Attributes)
			delete(p.Attributes, "hw.id")
			delete(p.Attributes, "host.name")
			p.ID = resource["nvidia.gpu.index"]
			values[p.Series()] = p.Value
		}
	}
	return values
}

func TestReplayOfARecordingGivesWhatTheNodeItselfDoes(t *testing.T) {
	t.Parallel()
	const config = `{collection_interval: 1500ms, metrics: {nvidia.gpu.bar1.limit: {enabled: true}, nvidia.gpu.pcie.throughput: {enabled: true},
nvidia.gpu.performance_state: {enabled: true}, nvidia.gpu.engine.utilization: {enabled: true}, nvidia.gpu.process.compute.utilization: {enabled: true}}}`
	hot := sim.GPU{Model: "h100", Values: map[string]float64{"throttle": 0x40, "fabric_health": 2}}
	split := sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3, ComputeInstances: 2}, {ID: 5, Slices: 2}}}
	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{hot, {Model: "t4"}, split}, Workloads: []sim.Workload{{Processes: []sim.Process{
		{PID: 10, MemoryMiB: 100, Load: sim.Load{Share: 0.2}},
		{PID: 11, MemoryMiB: 200, Load: sim.Load{Share: 0.6}},
		{PID: 12, GPU: 1, MemoryMiB: 300, Load: sim.Load{Share: 0.5}},
		{PID: 13, GPU: 2, Instance: 5, MemoryMiB: 400, Load: sim.Load{Share: 1}},
	}}}})
	recorded := record(t, r, "", "12s", func() {})
	// A stall of a busy machine shifts the T4's samples, and with them the mean of one interval.
	halfBusy := func(id string) func(harness.Scrape) bool {
		return func(s harness.Scrape) bool { return s.Is(0.5, id, "hw.gpu.utilization", general) }
	}
	r.Collector(config).Settled()
	want := valuesOf(r.Until("the T4 is half busy", halfBusy(r.GPU(1))))

	c := harness.Replay(t, recorded, 1).Collector(config)
	first := c.Settled()
	s := c.Until("the T4 is half busy", halfBusy(recorded1))
	assert.Greater(t, len(want), 150)
	got := valuesOf(s)
	require.Len(t, got, len(want))
	for series, value := range want {
		assert.InDelta(t, value, got[series], max(value, 1)*1e-6, series)
	}
	s.Expect(0.6, recorded0+"/host/11", ".process.compute.utilization")
	s.Expect(400*mib, recorded2+"/gi5/host", ".workload.memory.usage")
	assert.InEpsilon(t, 580, s.Rate(first, recorded0, "hw.energy"), 0.35)
	c.Until("the recording has ended", func(s harness.Scrape) bool { return s.Is(1, "node", ".node.status", ".node.state=no_driver") })
}

func TestHangsCrashesAndXidsAreRecordedAndHappenAgainInTheReplay(t *testing.T) {
	t.Parallel()
	const config = "nvml: {call_timeout: 1s}"
	r := harness.New(t, sim.Scenario{GPUs: h100s(3)})
	recorded := record(t, r, config, "15s", func() {
		time.Sleep(3 * time.Second)
		r.Change(func(s *sim.Scenario) { s.GPUs[0].Xids = []sim.Xid{{Code: 13}} })
		time.Sleep(time.Second)
		r.Change(on("nvmlDeviceGetClockInfo", "hang", 0, 1))
		r.Change(on("nvmlDeviceGetTemperature", "crash", 0, 2))
	})
	c := harness.Replay(t, recorded, 1).Collector(config)
	c.Until("all are well", allOK(3))
	s := c.Until("two have failed", func(s harness.Scrape) bool { return s.Is(2, "node", ".node.device.count", stateFailed) })
	s.Expect(1, recorded0, ".xid.errors", ".xid.code=13")
	s.Expect(1, recorded1, ".health.issue", ".health.reason=stuck")
	s.Expect(1, recorded2, ".health.issue", ".health.reason=crashed")
}

func TestCallThatStillHangsWhenTheRecordingEndsIsInIt(t *testing.T) {
	t.Parallel()
	r := harness.New(t, sim.Scenario{GPUs: h100s(1), Faults: []sim.Fault{{Function: "nvmlInit_v2", Action: "hang"}}})
	recorded := record(t, r, "nvml: {call_timeout: 2s}", "3s", func() {})
	require.Len(t, recorded.Entries, 1)
	assert.Equal(t, recording.Hung, recorded.Entries[0].Outcome)
}

// The file is of the stand-in: an H100 at half load and a T4 at a quarter. It must never be recorded again.
func TestRecordingOfFormatVersion1StillOpensWhole(t *testing.T) {
	t.Parallel()
	recorded, err := recording.Load(fixture.Path(t, "testdata/recordings/stand-in-v1.jsonl"))
	require.NoError(t, err)
	assert.Len(t, recorded.Entries, 288)

	c := harness.Replay(t, recorded, 1).Collector("collection_interval: 2s")
	c.Next()
	s := c.Next()
	s.Expect(1, recorded0, ".info", "hw.driver_version=580.82.07")
	s.Expect(400, recorded0, "hw.power")
	s.Expect(18, recorded0, ".nvlink.count")
	s.Expect(0.45, recorded0, ".sm.utilization")
	s.Expect(1024*mib, recorded0+"/host", ".workload.memory.usage")
	s.Expect(512*mib, recorded1, "hw.gpu.memory.usage")
	assert.InDelta(t, 0.25, s.Value(recorded1, "hw.gpu.utilization", general), 0.02)
}
