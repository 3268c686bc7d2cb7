// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestTimeSlicedPodsAreChargedTheirUseAndAnExclusiveHolderEverything(t *testing.T) {
	loads := []float64{0.1, 0.2, 0.4}
	scenario := sim.Scenario{Kubelet: nvidiaPlugin, GPUs: []sim.GPU{{Model: "h100", Replicas: 4}, {Model: "h100"}}}
	for i, name := range []string{"a", "b", "c"} {
		scenario.Workloads = append(scenario.Workloads, withAllocations(pod(name, sim.Process{PID: 10 + i, Load: load(loads[i])}), sim.Hold{}))
	}
	owner := withAllocations(pod("owner", sim.Process{PID: 20, GPU: 1, Load: load(0.3)}), sim.Hold{GPU: 1})
	scenario.Workloads = append(scenario.Workloads, owner)
	r := start(t, scenario, "")
	before := r.Settled()
	s := r.After(2 * time.Second)

	for i, used := range loads {
		id := harness.Pod(r.GPU(0), scenario.Workloads[i])
		s.Expect(used, id, compute)
		s.Expect(0.25, id, share)
		s.Absent(id, ".workload.sm.utilization", ".workload.tensor_pipe.utilization")
		assert.InEpsilon(t, used*s.Rate(before, r.GPU(0), "hw.energy"), s.Rate(before, id, energy), 0.001)
		assert.InEpsilon(t, used, s.Rate(before, id, ".workload.compute.time"), 0.1)
		assert.InEpsilon(t, 0.25, s.Rate(before, id, heldTime), 0.1)
	}
	assert.Len(t, s.Select("", "hw.power", "hw.id="+r.GPU(0)), 1)
	s.Expect(0.75, r.GPU(0), ".allocation.share")

	id := harness.Pod(r.GPU(1), owner)
	assert.InEpsilon(t, s.Rate(before, r.GPU(1), "hw.energy"), s.Rate(before, id, energy), 0.001)
	s.Expect(0.3*0.9, id, ".workload.sm.utilization")
	s.Expect(0.3*0.6, id, ".workload.tensor_pipe.utilization")
}

func TestAWorkloadIsOneContainerOnOneGPU(t *testing.T) {
	main := withAllocations(pod("pair", sim.Process{PID: 1, GPU: 8, MemoryMiB: 1}), sim.Hold{GPU: 8})
	sidecar := pod("pair", sim.Process{PID: 2, GPU: 8, MemoryMiB: 2})
	sidecar.Container = "sidecar"
	sidecar.Holds = main.Holds
	big := pod("big")
	scenario := sim.Scenario{Kubelet: nvidiaPlugin}
	for g := range 8 {
		scenario.GPUs = append(scenario.GPUs, sim.GPU{Model: "h100"})
		big.Holds = append(big.Holds, sim.Hold{GPU: g})
		big.Processes = append(big.Processes, sim.Process{PID: 10, GPU: g, MemoryMiB: 100 + g})
	}
	scenario.GPUs = append(scenario.GPUs, sim.GPU{Model: "t4", Replicas: 2})
	scenario.Workloads = []sim.Workload{main, sidecar, big}
	r := start(t, scenario, "")
	s := r.Settled()
	assert.Len(t, s.Select("", info), 2+8)
	s.Expect(1*mib, harness.Pod(r.GPU(8), main), memory)
	s.Expect(2*mib, harness.Pod(r.GPU(8), sidecar), memory)
	for g := range 8 {
		s.Expect(float64(100+g)*mib, harness.Pod(r.GPU(g), big), memory)
	}
}

func TestRestartedContainerKeepsItsSeries(t *testing.T) {
	w := withAllocations(pod("a", sim.Process{PID: 10, Load: load(0.5)}), sim.Hold{})
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100"), Workloads: []sim.Workload{w}}, "")
	id := harness.Pod(r.GPU(0), w)
	before := r.Settled().Select(id, ".workload.compute.time")[0]
	r.Change(func(s *sim.Scenario) { s.Workloads[0].Processes = nil })
	r.Settled()
	r.Change(func(s *sim.Scenario) {
		s.Workloads[0].Restarts = 1
		s.Workloads[0].Processes = []sim.Process{{PID: 11, Load: load(0.5)}}
	})
	s := r.Settled()
	after := s.Select(id, ".workload.compute.time")[0]
	assert.Equal(t, before.Series(), after.Series())
	assert.Equal(t, before.Start, after.Start)
	assert.Greater(t, after.Value, before.Value)
	s.Expect(1, id, info, "container.id="+r.Scenario.Workloads[0].ContainerID())
}

func TestJobThatLivesForThreeScrapesIsBilledForThem(t *testing.T) {
	const interval = 1500 * time.Millisecond
	job := withAllocations(pod("job", sim.Process{PID: 10, Load: load(0.5)}), sim.Hold{})
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100")}, "collection_interval: "+interval.String())
	id := harness.Pod(r.GPU(0), job)
	r.Next()
	r.Next()
	r.Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{job} })
	began := time.Now()
	first := r.Next()
	first.Expect(0, id, heldTime)
	assert.Equal(t, first.Point(id, heldTime).Time, first.Point(id, heldTime).Start)
	r.Next()
	r.Next()
	r.Change(func(s *sim.Scenario) { s.Workloads = nil })
	lived := time.Since(began).Seconds()

	last := r.Next()
	assert.InDelta(t, lived, last.Value(id, heldTime), 1.1, "the kubelet is asked once a second")
	assert.InEpsilon(t, 0.5*lived, last.Value(id, ".workload.compute.time"), 0.1)
	assert.NotContains(t, r.Next().Resources, id)

	// Nothing of it is kept.
	r.Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{job} })
	r.Next()
	assert.Less(t, r.Next().Value(id, heldTime), 2*interval.Seconds())
}

func TestIdleHolderReadsZeroAndATrespasserIsUnmanaged(t *testing.T) {
	idle := withAllocations(pod("idle"), sim.Hold{})
	trespasser := withAllocations(pod("other", sim.Process{PID: 10, MemoryMiB: 5, Load: load(0.5)}), sim.Hold{GPU: 1})
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100", "h100", "h100")}, "")
	free := r.Settled()
	r.Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{idle} })
	id := harness.Pod(r.GPU(0), idle)
	s := r.Until("the pod is there", func(s harness.Scrape) bool { return s.Has(id, "") })
	s.Expect(1, id, share)
	s.Expect(0, id, memory)
	s.Expect(0, id, compute)

	r.Change(func(s *sim.Scenario) { s.Workloads = append(s.Workloads, trespasser) })
	s = r.Settled()
	s.Expect(1, harness.Pod(r.GPU(0), trespasser), info, ".sharing.mode=unmanaged")
	s.Expect(0.5, harness.Pod(r.GPU(0), trespasser), compute)
	s.Absent(harness.Pod(r.GPU(0), trespasser), share, heldTime)
	s.Expect(0, id, compute)

	series := func(s harness.Scrape, gpu string) (names []string) {
		for _, p := range s.Select(gpu, "") {
			names = append(names, p.Series())
		}
		return names
	}
	s.Expect(0, r.GPU(2), ".allocation.share")
	for g := range 3 {
		assert.ElementsMatch(t, series(free, r.GPU(g)), series(s, r.GPU(g)))
		assert.Equal(t, free.Resources[r.GPU(g)], s.Resources[r.GPU(g)])
	}
}

func TestMIGJobIsChargedForItsInstanceOnly(t *testing.T) {
	job := withAllocations(pod("job", sim.Process{PID: 10, Instance: 1, MemoryMiB: 100, Load: load(0.5)}), sim.Hold{Instance: 1})
	half := withAllocations(pod("half", sim.Process{PID: 11, Instance: 2, MemoryMiB: 200, Load: load(1)}), sim.Hold{Instance: 2, ComputeInstance: 1})
	g := sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}, {ID: 2, Slices: 4, ComputeInstances: 2}}}
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: []sim.GPU{g}, Workloads: []sim.Workload{job, half}}, "")
	before := r.Settled()
	s := r.After(2 * time.Second)
	id := harness.Pod(r.GPU(0)+"/gi1", job)
	s.Expect(0.5*0.9*3/7, id, compute)
	s.Expect(0.5*0.9, id, ".workload.sm.utilization")
	assert.InEpsilon(t, 3.0/7, s.Rate(before, id, heldTime), 0.1)
	assert.InEpsilon(t, 3.0/7*s.Rate(before, r.GPU(0), "hw.energy"), s.Rate(before, id, energy), 0.001)

	s.Expect(200*mib, r.GPU(0)+"/gi2", ".mig.memory.usage")
	s.Expect(40*gib, r.GPU(0)+"/gi2", ".mig.memory.limit")
	s.Expect(0.5, r.GPU(0)+"/gi2", ".mig.allocation.share")
	s.Expect(5.0/7, r.GPU(0), ".allocation.share")
}

func TestMPSServerIsNotChargedForItsClients(t *testing.T) {
	a := withAllocations(pod("a", sim.Process{PID: 10, MemoryMiB: 100, Lists: "M"}), sim.Hold{})
	b := withAllocations(pod("b", sim.Process{PID: 11, MemoryMiB: 200, Lists: "M"}), sim.Hold{})
	server := pod("mps", sim.Process{PID: 12, Name: "nvidia-cuda-mps-server", MemoryMiB: 30, Load: load(0.6)})
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: []sim.GPU{{Model: "h100", Replicas: 2}}, Workloads: []sim.Workload{a, b, server}}, "")
	s := r.Settled()
	g := r.GPU(0)
	s.Expect(100*mib, harness.Pod(g, a), memory)
	s.Expect(200*mib, harness.Pod(g, b), memory)
	s.Expect(1, harness.Pod(g, a), info, ".sharing.mode=mps")
	s.Expect(0, harness.Pod(g, server), compute)
	s.Absent(harness.Pod(g, a), compute)

	r.Change(func(s *sim.Scenario) {
		s.Workloads[0].Processes[0].Load = load(0.2)
		s.Workloads[1].Processes[0].Load = load(0.4)
		s.Workloads[2].Processes[0].Load = load(0)
	})
	r.Settled().Expect(0.4, harness.Pod(g, b), compute)
}

func TestWithoutTheHostsPIDsHoldersAndLedgersAreStillReported(t *testing.T) {
	owner := withAllocations(pod("owner", sim.Process{PID: 10, MemoryMiB: 100, Load: load(0.5)}), sim.Hold{})
	sharer := withAllocations(pod("sharer", sim.Process{PID: 11, GPU: 1, MemoryMiB: 200, Load: load(0.3)}), sim.Hold{GPU: 1})
	xgpu := withXGPUs(pod("slice", sim.Process{PID: 12, GPU: 2, MemoryMiB: 300, Load: load(0.2)}), sim.Slice{GPU: 2, MemoryMiB: 1024})
	nodeGPUs := []sim.GPU{{Model: "h100"}, {Model: "h100", Replicas: 2}, {Model: "h100"}}
	r := start(t, sim.Scenario{OwnPIDNamespace: true, Kubelet: nvidiaPlugin, GPUs: nodeGPUs, Workloads: []sim.Workload{owner, sharer}}, "")
	s := r.Settled()
	s.Expect(100*mib, harness.Pod(r.GPU(0), owner), memory)
	s.Expect(0.5, harness.Pod(r.GPU(0), owner), compute)
	s.Expect(0.5, harness.Pod(r.GPU(1), sharer), share)
	s.Absent(harness.Pod(r.GPU(1), sharer), memory, compute)

	r.Change(func(s *sim.Scenario) {
		s.Kubelet.IDs = "hami"
		s.Workloads = []sim.Workload{withAllocations(xgpu, sim.Hold{GPU: 2})}
	})
	s = r.Settled()
	s.Expect(300*mib, harness.Pod(r.GPU(2), xgpu), memory)
	s.Expect(0.2, harness.Pod(r.GPU(2), xgpu), compute)
	assert.Equal(t, 1, r.Logged("Set hostPID: true"))
}

func TestProcessesGetResourcesOfTheirOwnWhenAskedFor(t *testing.T) {
	w := pod("a", sim.Process{PID: 10, MemoryMiB: 100, Load: load(0.1)}, sim.Process{PID: 11, Name: "ffmpeg", MemoryMiB: 200, Load: load(0.3)})
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{w}},
		"metrics: {nvidia.gpu.process.memory.usage: {enabled: true}, nvidia.gpu.process.compute.utilization: {enabled: true}}")
	s := r.Settled()
	id := harness.Pod(r.GPU(0), w) + "/11"
	s.Expect(200*mib, id, ".process.memory.usage")
	s.Expect(0.3, id, ".process.compute.utilization")
	assert.True(t, s.Resources[id].Has("process.pid=11", "process.executable.name=ffmpeg", "process.owner="+sim.UserName, "container.id="+w.ContainerID()))
}

func TestHolderIsBilledOnAGPUThatHasLostItsComputeFigureToMIG(t *testing.T) {
	w := withAllocations(pod("a"), sim.Hold{Instance: 1})
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("a100")}, "")
	r.Settled()
	r.Change(func(s *sim.Scenario) {
		s.GPUs[0].MIG = []sim.Instance{{ID: 1, Slices: 7}}
		s.Workloads = []sim.Workload{w}
	})
	before := r.Settled()
	assert.InEpsilon(t, 1, r.After(2*time.Second).Rate(before, harness.Pod(r.GPU(0)+"/gi1", w), heldTime), 0.1)
}
