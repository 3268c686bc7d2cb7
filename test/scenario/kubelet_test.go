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

var nvidiaPlugin = sim.Kubelet{IDs: "nvidia"}

func TestEachPluginsIDsLeadToTheirDevices(t *testing.T) {
	t.Parallel()
	for ids, provider := range map[string]string{"nvidia": "kubelet", "gke": "kubelet", "dra": "dra"} {
		t.Run(ids, func(t *testing.T) {
			whole := withAllocations(pod("whole"), sim.Hold{GPU: 1})
			part := withAllocations(pod("part"), sim.Hold{GPU: 2, Instance: 5})
			a := withAllocations(pod("a"), sim.Hold{GPU: 3, Replicas: 2})
			b := withAllocations(pod("b"), sim.Hold{GPU: 3, Replicas: 2})
			split := sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}, {ID: 5, Slices: 2}}}
			// Reversed, a GPU's index is not its minor number.
			r := start(t, sim.Scenario{
				Kubelet: sim.Kubelet{IDs: ids}, Reversed: true, Workloads: []sim.Workload{whole, part, a, b},
				GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100"}, split, {Model: "t4", Replicas: 4}},
			}, "")
			s := r.Settled()
			by := ".sharing.provider=" + provider
			s.Expect(1, harness.Pod(r.GPU(1), whole), info, ".sharing.mode=exclusive", by)
			s.Expect(1, harness.Pod(r.GPU(2)+"/gi5", part), info, ".sharing.mode=mig", by)
			s.Expect(2.0/7, harness.Pod(r.GPU(2)+"/gi5", part), share)
			s.Expect(1, harness.Pod(r.GPU(3), a), info, ".sharing.mode=time_slicing", by)
			s.Expect(0.5, harness.Pod(r.GPU(3), a), share)
			for position, held := range []float64{0, 1, 2.0 / 7, 1} {
				s.Expect(held, r.GPU(position), ".allocation.share")
			}
			s.Expect(0, r.GPU(2)+"/gi1", ".mig.allocation.share")
			s.Expect(1, r.GPU(2)+"/gi5", ".mig.allocation.share")
		})
	}
}

func TestDRAInstanceIsFoundByItsProcessesWhereItsPlacementIsNotTold(t *testing.T) {
	const noPermission = 4
	w := withAllocations(pod("a"), sim.Hold{Instance: 5})
	g := sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}, {ID: 5, Slices: 2}}}
	g.Faults = []sim.Fault{{Function: "nvmlDeviceGetGpuInstanceById", Action: "error", Argument: noPermission}}
	r := start(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "dra"}, GPUs: []sim.GPU{g}, Workloads: []sim.Workload{w}}, "")
	r.Settled().Absent("", ".mig.allocation.share", ".allocation.share", share)

	r.Change(func(s *sim.Scenario) { s.Workloads[0].Processes = []sim.Process{{PID: 10, Instance: 5}} })
	r.Settled()
	r.Change(func(s *sim.Scenario) { s.Workloads[0].Processes = nil })
	s := r.Settled()
	s.Expect(2.0/7, harness.Pod(r.GPU(0)+"/gi5", w), share)
	s.Expect(0, r.GPU(0)+"/gi1", ".mig.allocation.share")
	assert.Empty(t, r.Log())
}

func TestHAMisDeviceIDsAreNotBelieved(t *testing.T) {
	idle := withAllocations(pod("idle"), sim.Hold{GPU: 1})
	busy := withAllocations(withXGPUs(pod("busy", sim.Process{PID: 10, GPU: 1}), sim.Slice{GPU: 1, MemoryMiB: 8192}), sim.Hold{GPU: 1})
	r := start(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "hami"}, GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{idle, busy}}, "")
	s := r.Settled()
	assert.Len(t, s.Select("", info), 1)
	s.Expect(0.1, harness.Pod(r.GPU(1), busy), share)
	s.Absent(r.GPU(0), ".allocation.share")

	r.Change(func(s *sim.Scenario) { s.Workloads = s.Workloads[1:] })
	r.Settled().Expect(0, r.GPU(0), ".allocation.share")
}

func TestFinishedPodsFolderHoldsNothing(t *testing.T) {
	job := withAllocations(withXGPUs(pod("job", sim.Process{PID: 10}), sim.Slice{MemoryMiB: 8192}), sim.Hold{})
	r := start(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "hami"}, GPUs: gpus("h100"), Workloads: []sim.Workload{job}}, "")
	r.Settled().Expect(1, "node", ".node.xgpu.count")
	r.Change(func(s *sim.Scenario) {
		s.Workloads[0].Holds = nil
		s.Workloads[0].Processes = nil
	})
	r.Settled().Expect(0, "node", ".node.xgpu.count")
	r.Change(func(s *sim.Scenario) { s.Kubelet.Fault = "down" })
	r.Settled().Expect(0, "node", ".node.xgpu.count")
}

func TestKubeletOutageCostsOnlyWhatIsFree(t *testing.T) {
	t.Parallel()
	for fault, message := range map[string]string{"down": "nothing answers on", "hang": "kubelet.sock does not answer"} {
		t.Run(fault, func(t *testing.T) {
			w := withAllocations(pod("idle"), sim.Hold{})
			r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{w}}, "timeout: 1s")
			before := r.Settled()
			id := harness.Pod(r.GPU(0), w)
			r.Change(func(s *sim.Scenario) { s.Kubelet.Fault = fault })
			s := r.Until("the outage is logged", func(s harness.Scrape) bool {
				s.Expect(1, id, share)
				s.Expect(100, r.GPU(1), "hw.power")
				return r.Logged(message) > 0
			})
			s.Absent(r.GPU(1), ".allocation.share")

			if fault == "down" {
				r.Change(func(s *sim.Scenario) { s.Kubelet.Fault = "empty" })
				r.Settled().Expect(1, id, share)
			}

			r.Change(func(s *sim.Scenario) { s.Kubelet.Fault = "" })
			s = r.Until("it is back", func(s harness.Scrape) bool { return s.Is(0, r.GPU(1), ".allocation.share") })
			assert.Equal(t, before.Select(id, heldTime)[0].Series(), s.Select(id, heldTime)[0].Series())
			assert.Equal(t, before.Select(id, heldTime)[0].Start, s.Select(id, heldTime)[0].Start)
			assert.InEpsilon(t, 1, s.Rate(before, id, heldTime), 0.2)
			assert.Equal(t, 1, r.Logged(message))
		})
	}
}

func TestLargeRepliesAndTheRateLimitAreBorne(t *testing.T) {
	w := withAllocations(pod("idle"), sim.Hold{})
	busy := sim.Kubelet{IDs: "nvidia", Fault: "rate_limit", PaddingMiB: 6}
	r := start(t, sim.Scenario{Kubelet: busy, GPUs: gpus("h100"), Workloads: []sim.Workload{w}}, "collection_interval: 2s")
	r.Until("the pod is there", func(s harness.Scrape) bool { return s.Has(harness.Pod(r.GPU(0), w), share) })
	assert.Empty(t, r.Log())

	r.Change(func(s *sim.Scenario) { s.Kubelet = sim.Kubelet{IDs: "nvidia", PaddingMiB: 65} })
	r.Until("it is refused", func(harness.Scrape) bool { return r.Logged("larger than the limit of 64 MiB") > 0 })
}

func TestMissingSocketIsExplainedOnlyOnKubernetes(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100")}, "")
	r.Settled().Absent("", ".allocation.share")
	assert.Empty(t, r.Log())

	r.Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{pod("a")} })
	r.Settled()
	assert.Equal(t, 1, r.Logged("set kubernetes.pod_resources_socket"))

	r.Change(func(s *sim.Scenario) { s.Kubelet = nvidiaPlugin })
	r.Settled().Expect(0, r.GPU(0), ".allocation.share")
}

func TestWithoutLogFoldersAHolderIsKnownByItsNames(t *testing.T) {
	t.Parallel()
	w := withAllocations(pod("train", sim.Process{PID: 10, MemoryMiB: 9, Load: load(0.5)}), sim.Hold{})
	r := harness.New(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100"), Workloads: []sim.Workload{w}})
	require.NoError(t, os.RemoveAll(filepath.Join(r.Root, "var/log")))
	s := r.InProcess("").After(time.Second)
	id := r.GPU(0) + "/pod/ml_train/main"
	assert.Len(t, s.Select("", info), 1)
	s.Expect(9*mib, id, memory)
	s.Expect(0.5, id, compute)
}

func TestHeldMIGGPUIsNotFreeWhileItsInstancesCannotBeListed(t *testing.T) {
	w := withAllocations(pod("a"), sim.Hold{Instance: 1})
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: []sim.GPU{{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 7}}}}, Workloads: []sim.Workload{w}}, "")
	r.Settled()
	r.Change(func(s *sim.Scenario) { s.GPUs[0].Faults = failing("nvmlDeviceGetMigDeviceHandleByIndex") })
	s := r.Settled()
	s.Expect(1, r.GPU(0), ".allocation.share")
	s.Absent("", ".mig.memory.usage", compute)

	unlisted := harness.New(t, r.Scenario).InProcess("")
	unlisted.Settled().Absent("", ".allocation.share")
}

func TestInitContainerOnItsPodsGPUIsNotUnmanaged(t *testing.T) {
	first := pod("a", sim.Process{PID: 10})
	first.Container = "init"
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100"), Workloads: []sim.Workload{withAllocations(pod("a"), sim.Hold{}), first}}, "")
	r.Settled().Expect(1, harness.Pod(r.GPU(0), first), info, ".sharing.mode=")
}
