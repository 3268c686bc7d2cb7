// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestEachKindOfWorkloadGetsItsOwnUse(t *testing.T) {
	k8s := pod("train", sim.Process{PID: 10, MemoryMiB: 100, Load: load(0.1)}, sim.Process{PID: 11, MemoryMiB: 50, Load: load(0.2), Lists: "CG"})
	docker := sim.Workload{Container: "render", Processes: []sim.Process{{PID: 12, MemoryMiB: 200, Load: load(0.15), Lists: "G"}}}
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{
		k8s, docker,
		{SlurmJob: "77", Processes: []sim.Process{{PID: 13, MemoryMiB: 300, Load: load(0.05)}}},
		{YARN: "container_1700000000000_0008_01_000002", Processes: []sim.Process{{PID: 14, MemoryMiB: 400, Load: load(0.25)}}},
		{Processes: []sim.Process{{PID: 15, MemoryMiB: 500}}},
	}}, "cluster_name: prod")
	s := r.Settled()
	id := r.GPU(0)
	for resource, want := range map[string]struct {
		memory, compute float64
		attributes      []string
	}{
		harness.Pod(id, k8s): {150, 0.3, []string{
			".workload.kind=kubernetes", "k8s.namespace.name=ml", "k8s.pod.name=train", "k8s.pod.uid=" + k8s.PodUID(),
			"k8s.container.name=main", "k8s.node.name=node", "k8s.cluster.name=prod", "container.id=",
		}},
		id + "/container/" + docker.ContainerID(): {200, 0.15, []string{"container.id=" + docker.ContainerID(), "container.runtime.name=docker"}},
		id + "/slurm/77": {300, 0.05, []string{"slurm.job.id=77", "user.name=" + sim.UserName}},
		id + "/yarn/container_1700000000000_0008_01_000002": {400, 0.25, []string{"yarn.application.id=application_1700000000000_0008"}},
		id + "/host": {500, 0, []string{".workload.kind=host"}},
	} {
		s.Expect(want.memory*mib, resource, memory, "hw.id="+id)
		s.Expect(want.compute, resource, compute)
		assert.True(t, s.Resources[resource].Has(want.attributes...), s.Resources[resource])
	}
	s.Expect(1, harness.Pod(id, k8s), ".workload.info", "container.id="+k8s.ContainerID(), "k8s.namespace.name=ml", "k8s.pod.name=train")
	assert.False(t, s.Has(id, "", "k8s.pod.name=train"), "a device carries no workload's attributes")
}

func TestDriverThatReturnsEverySampleGivesTheSameSplit(t *testing.T) {
	a := pod("a", sim.Process{PID: 10, Load: load(0.2)})
	b := pod("b", sim.Process{PID: 11, Load: load(0.6)})
	r := start(t, sim.Scenario{EverySample: true, GPUs: gpus("h100"), Workloads: []sim.Workload{a, b}}, "collection_interval: 6s")
	r.Next()
	s := r.Next()
	assert.InDelta(t, 0.2, s.Value(harness.Pod(r.GPU(0), a), compute), 0.05)
	assert.InDelta(t, 0.6, s.Value(harness.Pod(r.GPU(0), b), compute), 0.05)
}

func TestReusedPIDGoesToItsNewOwner(t *testing.T) {
	old := pod("old", sim.Process{PID: 10, MemoryMiB: 100, Load: load(0.8)})
	heir := pod("new", sim.Process{PID: 10, MemoryMiB: 7})
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{old}}, "")
	r.Settled()
	r.Change(func(s *sim.Scenario) { s.Workloads[0] = heir })
	id := harness.Pod(r.GPU(0), heir)
	s := r.Until("the new owner appears", func(s harness.Scrape) bool { return s.Has(id, memory) })
	assert.False(t, s.Has(id, compute) && s.Value(id, compute) > 0, "the old owner's samples are not its")
	s = r.Settled()
	s.Expect(7*mib, id, memory)
	assert.NotContains(t, s.Resources, harness.Pod(r.GPU(0), old))
}

func TestIdleContainerIsNotChargedForNeighboursThatExit(t *testing.T) {
	idle := pod("idle", sim.Process{PID: 10, MemoryMiB: 100})
	busy := pod("busy", sim.Process{PID: 11, MemoryMiB: 5, Load: load(0.9)})
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{idle, busy}}, "collection_interval: 1500ms")
	idleID := harness.Pod(r.GPU(0), idle)
	busyID := harness.Pod(r.GPU(0), busy)
	r.Next()
	time.Sleep(600 * time.Millisecond)
	r.Change(func(s *sim.Scenario) { s.Workloads = s.Workloads[:1] })

	// The neighbour gets one last record, with what it used, and then an end for each series.
	last := r.Until("the neighbour has gone", func(s harness.Scrape) bool { return s.Is(0, busyID, memory) })
	last.Expect(last.Value(r.GPU(0), "hw.gpu.utilization", general), busyID, compute)
	last.Expect(0, idleID, compute)

	// This one comes and goes between two looks, so its samples are nobody's.
	r.Change(func(s *sim.Scenario) {
		s.Workloads = append(s.Workloads, pod("brief", sim.Process{PID: 12, Load: load(0.9)}))
	})
	time.Sleep(500 * time.Millisecond)
	r.Change(func(s *sim.Scenario) { s.Workloads = s.Workloads[:1] })
	s := r.Next()
	assert.Greater(t, s.Value(r.GPU(0), "hw.gpu.utilization", general), 0.1)
	s.Expect(0, idleID, compute)
	s.Expect(0, idleID, ".workload.compute.time")
	assert.NotContains(t, s.Resources, busyID)
	ends := 0
	for _, p := range s.Ends {
		if p.ID == busyID {
			ends++
		}
	}
	assert.Len(t, last.Select(busyID, ""), ends)
}

func TestWithoutSamplesOnlyASoleWorkloadHasAFigure(t *testing.T) {
	sole := pod("sole", sim.Process{PID: 10, Load: load(0.4)})
	a := pod("a", sim.Process{PID: 11, GPU: 1, Load: load(0.4)})
	b := pod("b", sim.Process{PID: 12, GPU: 1})
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{sole, a, b}, Hidden: []string{"nvmlDeviceGetProcessUtilization", "nvmlDeviceGetProcessesUtilizationInfo"}}, "")
	s := r.Settled()
	s.Expect(0.4, harness.Pod(r.GPU(0), sole), compute)
	s.Absent(harness.Pod(r.GPU(1), a), compute, ".workload.compute.time", ".workload.energy")
	s.Absent(harness.Pod(r.GPU(1), b), compute)

	r.Change(func(s *sim.Scenario) { s.Workloads[1].Processes[0].Load = sim.Load{} })
	r.Settled().Expect(0, harness.Pod(r.GPU(1), b), compute)
}

func TestWithoutLogFoldersAPodIsKnownByItsIDs(t *testing.T) {
	t.Parallel()
	w := withXGPUs(pod("train", sim.Process{PID: 10, GPU: 1, MemoryMiB: 9}), sim.Slice{GPU: 1, MemoryMiB: 1024})
	plain := pod("plain", sim.Process{PID: 11, MemoryMiB: 100})
	r := harness.New(t, sim.Scenario{GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{w, plain}})
	require.NoError(t, os.RemoveAll(filepath.Join(r.Root, "var/log")))
	s := r.InProcess("").Settled()

	id := r.GPU(0) + "/pod/" + plain.PodUID() + "/" + plain.ContainerID()
	s.Expect(100*mib, id, memory)
	assert.True(t, s.Resources[id].Has("k8s.pod.uid="+plain.PodUID(), "container.id="+plain.ContainerID(), "k8s.pod.name="))
	assert.Len(t, s.Select("", memory, "hw.id="+r.GPU(1)), 1, "the xGPU and its process are one workload")
	s.Expect(9*mib, harness.Pod(r.GPU(1), w), memory)
	assert.Equal(t, 1, r.Logged("Mount /var/log/pods"))
}

func TestProcessesThatCannotBeLookedUpAreNobodys(t *testing.T) {
	t.Parallel()
	r := harness.New(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{pod("a", sim.Process{PID: 10, Load: load(0.5)})}})
	require.NoError(t, os.RemoveAll(filepath.Join(r.Root, "proc/10")))
	r.InProcess("").Settled().Absent("", compute, memory)
	assert.Equal(t, 1, r.Logged("hidepid"))
}
