// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestHuaweisDriverPoliciesBecomeTheMetrics(t *testing.T) {
	t.Parallel()
	docker := func(name string, pid int, environment ...string) sim.Workload {
		return sim.Workload{Container: name, Processes: []sim.Process{{PID: pid, Lists: "-"}}, Environment: append(environment, "GPU_CONTAINER_MEM=4096")}
	}
	native := docker("native", 10, "GPU_IDX=0", "GPU_POLICY=0", "GPU_CONTAINER_QUOTA_PERCENT=30")
	fixed := docker("fixed", 11, "GPU_IDX=1", "GPU_POLICY=1", "GPU_CONTAINER_QUOTA_PERCENT=30")
	average := docker("average", 12, "GPU_IDX=2", "GPU_POLICY=2")
	r := harness.New(t, sim.Scenario{GPUs: gpus("t4", "t4", "t4", "t4"), Workloads: []sim.Workload{native, fixed, average, docker("odd", 13, "GPU_IDX=0,1")}})
	r.InProcess("read_environ: true").Settled().Absent("", share, ".xgpu.policy")

	r.Write("proc/xgpu/0/meminfo", "")
	s := r.Settled()
	on := func(position int, w sim.Workload) string { return r.GPU(position) + "/container/" + w.ContainerID() }
	for position, policy := range []float64{0, 1, 1, 2} {
		s.Expect(policy, r.GPU(position), ".xgpu.policy")
	}
	s.Expect(1, on(0, native), ".workload.compute.limit")
	s.Expect(0.3, on(1, fixed), ".workload.compute.limit")
	s.Expect(0.25, on(1, fixed), share)
	s.Expect(1, on(1, fixed), info, ".sharing.mode=xgpu", ".sharing.provider=huawei")
	s.Absent(on(2, average), ".workload.compute.limit")
	s.Expect(3*4*gib, "node", ".node.xgpu.memory.limit")
	assert.Equal(t, 1, r.Logged("its GPU_IDX is not one number"))
}

func TestFlexaiFilesGiveLimitsAndGPUs(t *testing.T) {
	t.Parallel()
	w := pod("a", sim.Process{PID: 10, GPU: 1, MemoryMiB: 512})
	bad := pod("bad")
	gone := pod("gone")
	r := harness.New(t, sim.Scenario{GPUs: gpus("t4", "t4"), Workloads: []sim.Workload{w, bad}})
	for owner, limits := range map[*sim.Workload]string{&w: "UsedMem:2048\nUsedCores:20\n", &bad: "UsedMem:-1\n", &gone: "UsedMem:1\nUsedCores:0\n"} {
		r.Write("etc/xpu/"+owner.PodUID()+"/main/vgpu.config", limits)
		r.Write("etc/xpu/"+owner.PodUID()+"/main/vgpu-ids.config", r.GPU(0)+"-3\n"+r.GPU(1)+"-0\n")
	}
	s := r.InProcess("").Settled()
	id := harness.Pod(r.GPU(1), w)
	s.Expect(2, "node", ".node.xgpu.count")
	s.Expect(0.25, id, ".workload.memory.limit_utilization")
	s.Expect(0.2, id, ".workload.compute.limit")
	s.Expect(1, id, info, ".sharing.provider=flexai")
	s.Expect(0, harness.Pod(r.GPU(0), w), memory)
	assert.Equal(t, 1, r.Logged("does not hold UsedMem:MIB"))
}
