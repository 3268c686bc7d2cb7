// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const huaweiNames = `
metrics:
  xgpu_memory_total: {enabled: true}
  xgpu_memory_used: {enabled: true}
  xgpu_core_percentage_total: {enabled: true}
  xgpu_core_percentage_used: {enabled: true}
  xgpu_device_health: {enabled: true}
  gpu_schedule_policy: {enabled: true}
`

func TestEveryPanelOfTheXGPUView(t *testing.T) {
	a := withXGPUs(pod("a", sim.Process{PID: 10, MemoryMiB: 10 << 10, Load: load(0.3)}), sim.Slice{MemoryMiB: 40 << 10, Cores: 40})
	b := withXGPUs(pod("b", sim.Process{PID: 11, MemoryMiB: 6 << 10, Load: load(0.1)}), sim.Slice{MemoryMiB: 60 << 10})
	c := withXGPUs(pod("c", sim.Process{PID: 12, GPU: 1, MemoryMiB: 2 << 10, Load: load(0.2)}), sim.Slice{GPU: 1, MemoryMiB: 4 << 10})
	withoutXGPU := pod("d", sim.Process{PID: 13, MemoryMiB: 1 << 10, Load: load(0.25)})
	r := start(t, sim.Scenario{GPUs: gpus("h100", "t4", "a100"), Workloads: []sim.Workload{a, b, c, withoutXGPU}}, huaweiNames)
	s := r.Settled()
	h100 := r.GPU(0)
	t4 := r.GPU(1)
	free := r.GPU(2)
	const healthy, unhealthy = ".xgpu.health=healthy", ".xgpu.health=unhealthy"

	s.Expect((10.0+6+2)/(80+16+80), "node", ".node.xgpu.memory.utilization")
	s.Expect((0.3+0.1+0.2)/3, "node", ".node.xgpu.compute.utilization")
	s.Expect(3, "node", ".node.xgpu.count")
	s.Expect(0, "node", ".node.xgpu.pending")
	s.Expect((40+60+4)*gib, "node", ".node.xgpu.memory.limit")
	s.Expect(18*gib, "node", ".node.xgpu.memory.usage")

	s.Expect(16.0/80, h100, ".xgpu.memory.utilization")
	s.Expect(16*gib, h100, ".xgpu.memory.usage")
	s.Expect(100*gib, h100, ".xgpu.memory.limit")
	s.Expect(100.0/80, h100, ".xgpu.memory.allocation")
	s.Expect(0.4, h100, ".xgpu.compute.utilization")
	s.Expect(1.4, h100, ".xgpu.compute.limit")
	s.Expect(2, h100, ".xgpu.count", healthy)
	s.Expect(0, h100, ".xgpu.count", unhealthy)
	for id, policy := range map[string]float64{h100: 1, t4: 0, free: 2} {
		s.Expect(policy, id, ".xgpu.policy")
		s.Expect(policy, id, "gpu_schedule_policy")
	}
	s.Expect(0, free, ".xgpu.memory.utilization")

	id := harness.Pod(h100, a)
	s.Expect(40*gib, id, ".workload.memory.limit")
	s.Expect(0.3/0.4, id, ".workload.compute.limit_utilization")
	s.Expect(10*gib, id, memory)
	s.Expect(0.25, id, ".workload.memory.limit_utilization")
	s.Expect(1, id, ".workload.info", ".sharing.mode=xgpu", ".sharing.provider=hami")
	s.Expect(1, harness.Pod(h100, b), ".workload.compute.limit")
	s.Expect(40*gib, id, "xgpu_memory_total")
	s.Expect(10*gib, id, "xgpu_memory_used")
	s.Expect(40, id, "xgpu_core_percentage_total")
	s.Expect(30, id, "xgpu_core_percentage_used")
	s.Expect(0, id, "xgpu_device_health")
	s.Absent(harness.Pod(h100, withoutXGPU), "xgpu_memory_used", ".workload.memory.limit")

	r.Change(func(s *sim.Scenario) { s.GPUs[0].Lost = true })
	s = r.Settled()
	s.Expect(0, h100, ".xgpu.count", healthy)
	s.Expect(2, h100, ".xgpu.count", unhealthy)
	s.Expect(1, id, "xgpu_device_health")
	s.Absent(id, memory, compute)
	s.Expect(2.0/176, "node", ".node.xgpu.memory.utilization")
}

func TestLedgerCountsOnlyLiveProcessesThatTheDriverDoesNotShow(t *testing.T) {
	xgpu := sim.Slice{MemoryMiB: 4096}
	shown := withXGPUs(pod("shown", sim.Process{PID: 10, MemoryMiB: 100}, sim.Process{PID: 11, MemoryMiB: 900, Killed: true}), xgpu)
	unlisted := withXGPUs(pod("unlisted", sim.Process{PID: 12, MemoryMiB: 200, Lists: "-"}, sim.Process{PID: 13, MemoryMiB: 900, Killed: true}), xgpu)
	// Its process was killed, and the PID now belongs to another pod.
	dead := withXGPUs(pod("dead", sim.Process{PID: 10, MemoryMiB: 900, Load: load(0.5), Killed: true}), xgpu)
	gone := withXGPUs(pod("gone", sim.Process{PID: 15, MemoryMiB: 900, Killed: true}), xgpu)
	gone.Deleted = true
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{shown, unlisted, dead, gone}}, "")
	s := r.Settled()
	id := r.GPU(0)
	s.Expect(100*mib, harness.Pod(id, shown), memory)
	s.Expect(200*mib, harness.Pod(id, unlisted), memory)
	s.Expect(0, harness.Pod(id, dead), memory)
	s.Expect(0, harness.Pod(id, dead), compute)
	s.Expect(3, "node", ".node.xgpu.count")
	s.Expect(300*mib, id, ".xgpu.memory.usage")
}

func TestTenantThatSpoilsItsFileLosesOnlyItsXGPU(t *testing.T) {
	good := withXGPUs(pod("good", sim.Process{PID: 10, MemoryMiB: 100}), sim.Slice{MemoryMiB: 1024})
	bad := withXGPUs(pod("bad", sim.Process{PID: 11, MemoryMiB: 200}), sim.Slice{MemoryMiB: 2048})
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{good, bad}}, "")
	r.Settled().Expect(2, "node", ".node.xgpu.count")

	path := filepath.Join(r.Root, bad.CachePath())
	require.NoError(t, syscall.Mkfifo(path+".fifo", 0o644))
	require.NoError(t, os.Rename(path+".fifo", path))
	s := r.Settled()
	s.Expect(1024*mib, "node", ".node.xgpu.memory.limit")
	s.Expect(200*mib, harness.Pod(r.GPU(0), bad), memory)
	s.Absent(harness.Pod(r.GPU(0), bad), ".workload.memory.limit")
	assert.Equal(t, 1, r.Logged("container main of ml/bad is left out: "+path+": not a regular file"))

	require.NoError(t, os.Remove(path))
	r.Settled().Expect(1, "node", ".node.xgpu.pending")
}
