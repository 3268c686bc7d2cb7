// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	mib = 1 << 20

	info        = ".workload.info"
	share       = ".workload.allocation.share"
	memoryLimit = ".workload.memory.limit"
	watchPods   = "kubernetes: {watch_pods: true, pod_labels: [team]}\n"
)

func pod(name string, processes ...sim.Process) sim.Workload {
	return sim.Workload{Namespace: "ml", Pod: name, Container: "main", Processes: processes}
}

func h100s(count int) []sim.GPU { return slices.Repeat([]sim.GPU{{Model: "h100"}}, count) }

// spec is JSON for a pod with this metadata, whose container has these limits.
func spec(metadata, limits string) string {
	return `{"metadata": {` + metadata + `}, "spec": {"containers": [{"name": "main", "resources": {"limits": {` + limits + `}}}]}}`
}

func watching(t *testing.T, scenario sim.Scenario) (*harness.Collector, *harness.APIServer) {
	t.Parallel()
	run := harness.New(t, scenario)
	api := run.APIServer()
	return &harness.Collector{Run: run, Environment: api.Environment}, api
}

func hamiSpec(uuid string, mebibytes, cores int) string {
	return spec(fmt.Sprintf(`"labels": {"team": "vision"}, "annotations": {"hami.io/vgpu-devices-allocated": "%s,NVIDIA,%d,%d:;"}`, uuid, mebibytes, cores),
		`"nvidia.com/gpu": "1"`)
}

func TestContainerKnownFourWaysIsOneRecordAndItsAnnotationWins(t *testing.T) {
	w := pod("a", sim.Process{PID: 10, GPU: 1, MemoryMiB: 100, Load: sim.Load{Share: 0.2}})
	w.Holds = []sim.Hold{{GPU: 1}}
	w.Slices = []sim.Slice{{GPU: 1, MemoryMiB: 4096, Cores: 30}}
	c, api := watching(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "hami"}, GPUs: h100s(2), Workloads: []sim.Workload{w}})
	api.Put(w, hamiSpec(c.GPU(1), 4096, 30))
	c.Start(watchPods + "point_attributes: [k8s.pod.label.team]")
	check := func() {
		s := c.Settled()
		id := harness.Pod(c.GPU(1), w)
		assert.Len(t, s.Select("", info), 1)
		s.Expect(100*mib, id, ".workload.memory.usage", "k8s.pod.label.team=vision")
		s.Expect(4096*mib, id, memoryLimit)
		s.Expect(0.3, id, ".workload.compute.limit")
		s.Expect(0, c.GPU(0), ".allocation.share")
	}
	check()
	assert.Zero(t, c.Logged("\twarn\t"))

	for _, forged := range []sim.Slice{{GPU: 1, MemoryMiB: 70000}, {GPU: 0, MemoryMiB: 4096, Cores: 30}} {
		c.Change(func(s *sim.Scenario) { s.Workloads[0].Slices[0] = forged })
		check()
	}
	assert.Equal(t, 1, c.Logged("disagrees with its pod's annotation"))
}

func TestXGPUShowsFromItsAllocationUntilItsPodFinishesAndOutlastsAnOutage(t *testing.T) {
	w := pod("a")
	c, api := watching(t, sim.Scenario{GPUs: h100s(1), Workloads: []sim.Workload{w}})
	api.Put(w, "{}")
	c.Start(watchPods).Settled().Absent("", info)

	api.Put(w, spec(`"annotations": {"volcano.sh/vgpu-ids-new": "`+c.GPU(0)+`,NVIDIA,2048,0:;"}`, `"volcano.sh/vgpu-number": "1"`))
	before := c.Settled()
	id := harness.Pod(c.GPU(0), w)
	before.Expect(1, id, info, ".sharing.provider=volcano", "container.id="+w.ContainerID())
	before.Expect(2048*mib, id, memoryLimit)
	before.Expect(0, id, ".workload.memory.usage")

	api.SetDown(true)
	stays := func(message string) func(harness.Scrape) bool {
		return func(s harness.Scrape) bool {
			assert.Equal(t, before.Select(id, share)[0].Series(), s.Select(id, share)[0].Series())
			return c.Logged(message) > 0
		}
	}
	c.Until("the outage is logged", stays("cannot be read from kube-apiserver"))
	api.SetDown(false)
	s := c.Until("it is over", stays(`"subject": "kube-apiserver allocations"`))
	assert.InEpsilon(t, 2.0/80, s.Rate(before, id, ".workload.allocation.time"), 0.2)

	api.Put(w, `{"status": {"phase": "Succeeded"}}`)
	s = c.Until("the xGPU has ended", func(s harness.Scrape) bool { return !s.Has(id, "") })
	s.Expect(0, "node", ".node.xgpu.count")
}

func TestCCEXGPUIsPendingUntilItsProcessesShowItsGPUs(t *testing.T) {
	spread := pod("spread")
	fraction := pod("fraction", sim.Process{PID: 20, GPU: 2})
	c, api := watching(t, sim.Scenario{GPUs: h100s(3), Workloads: []sim.Workload{spread, fraction}})
	api.Put(spread, spec(`"labels": {"volcano.sh/gpu-num": "2"}`, `"volcano.sh/gpu-mem.128Mi": "64", "volcano.sh/gpu-core.percentage": "50"`))
	api.Put(fraction, spec("", `"nvidia.com/gpu": "0.33"`))
	c.Write("proc/xgpu/version", "")
	s := c.Start(watchPods).Settled()
	s.Expect(2, "node", ".node.xgpu.pending")
	s.Expect(211*128*mib, harness.Pod(c.GPU(2), fraction), memoryLimit) // 0.33 of 640 blocks, rounded down.
	s.Expect(0, c.GPU(2), ".xgpu.policy")

	c.Change(func(s *sim.Scenario) { s.Workloads[0].Processes = []sim.Process{{PID: 10, GPU: 1}} })
	s = c.Settled()
	s.Expect(1, "node", ".node.xgpu.pending")
	s.Expect(4096*mib, harness.Pod(c.GPU(1), spread), memoryLimit)
	s.Expect(0.25, harness.Pod(c.GPU(1), spread), ".workload.compute.limit")
	s.Expect(1, harness.Pod(c.GPU(1), spread), info, ".sharing.mode=xgpu", ".sharing.provider=huawei")

	c.Change(func(s *sim.Scenario) { s.Workloads[0].Processes = []sim.Process{{PID: 11, GPU: 0}} })
	s = c.Settled()
	s.Expect(0, "node", ".node.xgpu.pending")
	s.Expect(3, "node", ".node.xgpu.count")
}

func TestKAIFractionsAreSharesWithoutLimitsAndTheReservationHoldsNothing(t *testing.T) {
	half := pod("half")
	sized := pod("sized")
	reservation := sim.Workload{Namespace: "kai-resource-reservation", Pod: "r", Container: "main", Holds: []sim.Hold{{GPU: 1}}}
	c, api := watching(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "nvidia"}, GPUs: h100s(2), Workloads: []sim.Workload{half, sized, reservation}})
	for w, annotation := range map[*sim.Workload]string{
		&half: `"gpu-fraction": "0.5"`, &sized: `"gpu-memory": "8192"`, &reservation: `"run.ai/reserve_for_gpu_index": "` + c.GPU(1) + `"`,
	} {
		api.Put(*w, spec(`"labels": {"runai-gpu-group": "g"}, "annotations": {`+annotation+`}`, ""))
	}
	s := c.Start(watchPods).Settled()
	assert.Len(t, s.Select("", info, ".sharing.mode=time_slicing", ".sharing.provider=kai"), 2)
	assert.Len(t, s.Select("", info), 2)
	s.Expect(0.1, harness.Pod(c.GPU(1), sized), share)
	s.Expect(0.6, c.GPU(1), ".allocation.share")
	s.Absent("", memoryLimit, ".workload.compute.limit", ".xgpu.count")
}

func TestWatchNamesContainersWithoutLogFolders(t *testing.T) {
	w := pod("a", sim.Process{PID: 10, MemoryMiB: 7})
	c, api := watching(t, sim.Scenario{GPUs: h100s(1), Workloads: []sim.Workload{w}})
	require.NoError(t, os.RemoveAll(filepath.Join(c.Root, "var/log")))
	api.Put(w, spec(`"labels": {"team": "vision"}`, ""))
	s := c.Start(watchPods).Settled()
	s.Expect(7*mib, harness.Pod(c.GPU(0), w), ".workload.memory.usage", "k8s.pod.name=a")

	// A resource keeps its attributes for life.
	api.Put(w, spec(`"labels": {"team": "speech"}`, ""))
	assert.True(t, c.Settled().Resources[harness.Pod(c.GPU(0), w)].Has("k8s.pod.label.team=vision"))
}

func TestWatchThatCannotWorkSaysWhyAndCostsNothingElse(t *testing.T) {
	c, _ := watching(t, sim.Scenario{GPUs: h100s(1)})
	c.Start(watchPods).Settled().Expect(100, c.GPU(0), "hw.power")
	assert.Equal(t, 1, c.Logged(`has no pod on a node called "node"`))
	c.Stop()

	c = &harness.Collector{Run: harness.New(t, sim.Scenario{GPUs: h100s(1)}), Environment: []string{"KUBECONFIG="}}
	c.Start(watchPods).Settled().Expect(100, c.GPU(0), "hw.power")
	assert.Equal(t, 1, c.Logged("not in a pod and $KUBECONFIG is not set"))
}

func TestAnnotationThatNoVirtualizerActedOnDoesNotShrinkABill(t *testing.T) {
	w := pod("a")
	w.Holds = []sim.Hold{{}}
	c, api := watching(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "nvidia"}, GPUs: h100s(1), Workloads: []sim.Workload{w}})
	api.Put(w, hamiSpec(c.GPU(0), 1, 1))
	s := c.Start(watchPods).Settled()
	s.Expect(1, harness.Pod(c.GPU(0), w), share)
	s.Absent("", ".xgpu.count")
}
