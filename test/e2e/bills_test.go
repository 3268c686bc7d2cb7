// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
	"github.com/otel-gpu/nvidiagpureceiver/test/usage"
)

const (
	tenantHeld       = ".tenant.allocation.time"
	tenantUsed       = ".tenant.compute.time"
	tenantUnmeasured = ".tenant.unmeasured.time"
	tenantEnergy     = ".tenant.energy"
)

// trainer holds GPU 0 and keeps it half busy, at 400 W.
func trainer(name string, pid int) sim.Workload {
	return sim.Workload{
		Namespace: "ml", Pod: name, Container: "main", Holds: []sim.Hold{{}},
		Processes: []sim.Process{{PID: pid, Load: sim.Load{Share: 0.5}}},
	}
}

func kubeletNode(workloads ...sim.Workload) sim.Scenario {
	return sim.Scenario{Kubelet: sim.Kubelet{IDs: "nvidia"}, GPUs: h100s(2), Workloads: workloads}
}

// expectWholeBill checks that trainer is billed for all the time between two scrapes, and returns the unmeasured part.
func expectWholeBill(t *testing.T, before, after harness.Scrape) float64 {
	assert.InEpsilon(t, 1, after.Rate(before, "node", tenantHeld), 0.01)
	assert.InEpsilon(t, 400, after.Rate(before, "node", tenantEnergy), 0.03)
	unmeasured := after.Rate(before, "node", tenantUnmeasured)
	assert.InDelta(t, 0.5*(1-unmeasured), after.Rate(before, "node", tenantUsed), 0.04)
	return unmeasured
}

func TestNeighbourThatKeepsHangingCostsAHolderNothingOfItsBill(t *testing.T) {
	c := collector(t, kubeletNode(trainer("a", 10))).Start("{collection_interval: 1s, nvml: {call_timeout: 1s}}")
	before := c.Settled()
	for range 2 {
		c.Change(func(s *sim.Scenario) { s.GPUs[1].Faults = []sim.Fault{{Function: "*", Action: "hang"}} })
		c.Until("it is stuck", func(s harness.Scrape) bool { return s.Is(1, c.GPU(1), "hw.status", stateFailed) })
		c.Change(func(s *sim.Scenario) { s.GPUs[1].Faults = nil })
		c.Until("it is back", allOK(2))
	}
	assert.Positive(t, expectWholeBill(t, before, c.Settled()))
}

func TestBillGoesOnAcrossAKillAndAPause(t *testing.T) {
	s := startStoring(t)
	s.Change(func(n *sim.Scenario) {
		n.Kubelet.IDs = "nvidia"
		n.Workloads = []sim.Workload{trainer("a", 10)}
	})
	before := s.After(2 * time.Second)
	s.kill()
	time.Sleep(2 * time.Second)
	s.start()
	s.Settled()
	s.Write("pause", "")
	s.After(2 * time.Second)
	require.NoError(t, os.Remove(s.Root+"/pause"))
	s.untilNodeIs("ok")

	after := s.After(2 * time.Second)
	assert.Greater(t, expectWholeBill(t, before, after), 0.2)
	id := harness.Pod(s.GPU(0), trainer("a", 10))
	assert.InEpsilon(t, 1, after.Rate(before, id, ".workload.allocation.time"), 0.01)
	assert.Equal(t, before.Point("node", tenantHeld).Start, after.Point("node", tenantHeld).Start)
}

func TestWorkloadThatOutlivesACollectorGetsOneWholeRecord(t *testing.T) {
	s := startStoring(t)
	s.End(syscall.SIGTERM)
	s.Logs = true
	s.Change(func(n *sim.Scenario) {
		n.Kubelet.IDs = "nvidia"
		n.Workloads = []sim.Workload{trainer("a", 10)}
	})
	s.start()
	began := s.Until("it is there", func(scrape harness.Scrape) bool { return scrape.Has("", ".workload.info") }).Time
	s.After(2 * time.Second)
	s.End(syscall.SIGTERM)
	s.start()
	s.Settled()
	s.Change(func(n *sim.Scenario) { n.Workloads = nil })
	lived := time.Since(began).Seconds()

	record := s.Event(".workload.end").Attributes
	assert.InDelta(t, lived, record.Number(".workload.duration"), 1)
	assert.InEpsilon(t, record.Number(".workload.duration"), record.Number(".workload.allocation.time"), 0.05)
	assert.Len(t, record["log.record.uid"], 32)
	s.Settled()
	assert.Len(t, s.Events(".workload.end"), 1)
}

func TestPodsThatLiveBetweenTwoScrapesAreBilled(t *testing.T) {
	c := collector(t, kubeletNode()).Start("{collection_interval: 8s, initial_delay: 100ms}")
	c.Next()
	time.Sleep(time.Second / 2)
	began := time.Now()
	for n := range 3 {
		c.Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{trainer(fmt.Sprint(n), 10+n)} })
		time.Sleep(2 * time.Second)
	}
	c.Change(func(s *sim.Scenario) { s.Workloads = nil })
	lived := time.Since(began).Seconds()

	c.Next().Expect(0, "node", tenantHeld, "k8s.namespace.name=ml", ".model=h100")
	s := c.Next()
	assert.InDelta(t, lived, s.Value("node", tenantHeld), 1.1)
	assert.InEpsilon(t, 0.5*lived, s.Value("node", tenantUsed), 0.05)
	assert.InEpsilon(t, 400*lived, s.Value("node", tenantEnergy), 0.15)
}

func TestHolderWhoseUseCannotBeSeenIsUnmeasuredAndNotIdle(t *testing.T) {
	scenario := kubeletNode(trainer("a", 10))
	scenario.OwnPIDNamespace = true
	scenario.GPUs[0].Replicas = 2
	other := trainer("b", 11)
	other.Processes = nil
	scenario.Workloads = append(scenario.Workloads, other)
	s := collector(t, scenario).Start("").Settled()
	assert.Positive(t, s.Value("node", tenantHeld))
	s.Expect(s.Value("node", tenantHeld), "node", tenantUnmeasured)
	s.Absent("node", tenantUsed)
}

func TestLargeInputsStayWithinTheShippedMemoryLimit(t *testing.T) {
	scenario := kubeletNode(trainer("a", 10))
	scenario.Kubelet.PaddingMiB = 63
	c := collector(t, scenario)
	var environment, jobs strings.Builder
	for _, name := range []string{"SLURM_JOB_ID", "SLURM_JOB_ACCOUNT", "SLURM_JOB_PARTITION", "SLURM_STEP_GPUS", "CUDA_VISIBLE_DEVICES"} {
		fmt.Fprintf(&environment, "%s=%s\x00", name, strings.Repeat("1", 4000))
	}
	// All the processes are links to one folder, which is quicker to write.
	c.Write("proc/20/stat", "20 (a) S "+strings.Repeat("0 ", 30))
	c.Write("proc/20/cgroup", "0::/system.slice/slurmstepd.scope/job_7/step_0/user/task_0\n")
	c.Write("proc/20/environ", environment.String())
	for pid := range 12_000 {
		require.NoError(t, os.Symlink("20", fmt.Sprint(c.Root, "/proc/", 100+pid)))
	}
	for id := range 8000 {
		fmt.Fprintln(&jobs, id)
	}
	for file := range 8 {
		c.Write(fmt.Sprint("run/jobs/", file), jobs.String())
	}

	c.Environment = []string{"GOMAXPROCS=1", "GOMEMLIMIT=200MiB"}
	c.Start("{collection_interval: 2s, read_environ: true, slurm: {job_mapping_dir: /run/jobs}}")
	var memory []float64
	c.Until("all is read", func(s harness.Scrape) bool {
		used, err := usage.Of(usage.Family(c.Process.Pid)...)
		require.NoError(t, err)
		memory = append(memory, used.PSS)
		return len(memory) > 5 && s.Has("node", tenantHeld) && c.Logged("more than the limit of 256 jobs") == 8
	})
	t.Logf("at most %.0f MiB", slices.Max(memory)/mib)
	assert.Less(t, slices.Max(memory), 280.0*mib)
}
