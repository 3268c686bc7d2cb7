// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"fmt"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

var slurmd = sim.Workload{Processes: []sim.Process{{PID: 2, Name: "slurmd", Root: true, Lists: "-"}}}

// step is a step of a job, with one process that does not touch a GPU.
func step(job, name string, pid int, environment ...string) sim.Workload {
	return sim.Workload{
		SlurmJob: job, SlurmStep: name, Processes: []sim.Process{{PID: pid, Lists: "-"}},
		Environment: append(environment, "SLURM_JOB_ID="+job, "SLURM_JOB_ACCOUNT=physics", "SLURM_JOB_PARTITION=gpu", "API_TOKEN=hunter2"),
	}
}

func TestIdleSlurmJobIsSeenByItsEnvironment(t *testing.T) {
	batch := step("7", "batch", 10, "SLURM_JOB_GPUS=1,2", "CUDA_VISIBLE_DEVICES=0,1")
	// The driver's order decides Slurm's numbers, so these are the GPUs at positions 2 and 1.
	t.Parallel()
	r := harness.New(t, sim.Scenario{Reversed: true, GPUs: gpus("h100", "h100", "h100", "h100"), Workloads: []sim.Workload{slurmd, batch}})
	r.Write("etc/slurm/gres.conf", "AutoDetect=nvml\n")
	s := r.InProcess("read_environ: true").Settled()
	for position, held := range []float64{0, 1, 1, 0} {
		s.Expect(held, r.GPU(position), ".allocation.share")
	}
	id := r.GPU(1) + "/slurm/7"
	s.Expect(0, id, compute, "slurm.account=physics", "user.name="+sim.UserName)
	s.Expect(1, id, info, ".sharing.mode=exclusive", ".sharing.provider=slurm")
	assert.True(t, s.Resources[id].Has("slurm.partition=gpu"))

	text, err := (&pmetric.JSONMarshaler{}).MarshalMetrics(s.Metrics)
	require.NoError(t, err)
	assert.NotContains(t, string(text)+r.Log(), "hunter2")
}

func TestStepOnAnotherNodeHoldsOnlyItsOwnGPUs(t *testing.T) {
	remote := step("8", "0", 10, "SLURM_JOB_GPUS=0", "SLURM_STEP_GPUS=1")
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{slurmd, step("8", "extern", 9), remote}}, "read_environ: true")
	s := r.Settled()
	s.Expect(1, r.GPU(1)+"/slurm/8", share)
	s.Absent(r.GPU(0), ".allocation.share")

	// The job keeps its GPUs between its steps.
	r.Change(func(s *sim.Scenario) { s.Workloads = s.Workloads[:2] })
	r.Settled().Expect(1, r.GPU(1)+"/slurm/8", share)
	r.Change(func(s *sim.Scenario) { s.Workloads = s.Workloads[:1] })
	r.Settled().Expect(0, r.GPU(1), ".allocation.share")
}

func TestSlurmShardsAndMIGInstances(t *testing.T) {
	t.Parallel()
	in := sim.Instance{ID: 5, Slices: 2}
	r := harness.New(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{step("1", "batch", 10, "SLURM_JOB_GPUS=0", "SLURM_SHARDS_ON_NODE=2")}})
	s := r.InProcess("read_environ: true").Settled()
	s.Expect(1, r.GPU(0)+"/slurm/1", info, ".sharing.mode=time_slicing")
	s.Absent("", share, ".allocation.share")

	r.Change(func(s *sim.Scenario) {
		s.GPUs[0].MIG = []sim.Instance{{ID: 1, Slices: 3}, in}
		s.Workloads = []sim.Workload{step("2", "batch", 11, "SLURM_JOB_GPUS=1", "CUDA_VISIBLE_DEVICES="+s.MIGUUID(0, in, 0))}
	})
	r.Settled().Expect(2.0/7, r.GPU(0)+"/gi5/slurm/2", share)
}

func TestEnvironmentIsNotReadUnlessAllowed(t *testing.T) {
	job := step("7", "batch", 10, "SLURM_JOB_GPUS=0")
	job.Processes[0].Lists = "C"
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{slurmd, job}}, "")
	s := r.Settled()
	s.Absent("", share)
	assert.True(t, s.Resources[r.GPU(0)+"/slurm/7"].Has("user.name="+sim.UserName, "slurm.account="))
}

func TestPrologFilesSayWhatJobsHold(t *testing.T) {
	t.Parallel()
	nodeGPUs := append(gpus("h100", "h100", "h100"), sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 5, Slices: 2}}})
	r := harness.New(t, sim.Scenario{GPUs: nodeGPUs, Workloads: []sim.Workload{step("7", "batch", 10)}})
	for name, text := range map[string]string{"0": "7\n", "1": "\ufeff8\r\n\r\n9\r\n", "3.5": "10", "README": "not a job"} {
		r.Write("run/jobs/"+name, text)
	}
	s := r.InProcess("slurm: {job_mapping_dir: /run/jobs}").Settled()
	s.Expect(1, r.GPU(0)+"/slurm/7", share, "user.name="+sim.UserName)
	for _, job := range []int{8, 9} {
		s.Expect(1, fmt.Sprint(r.GPU(1), "/slurm/", job), info, ".sharing.mode=time_slicing")
	}
	s.Absent(r.GPU(1), ".allocation.share")
	s.Expect(0, r.GPU(2), ".allocation.share")
	s.Expect(2.0/7, r.GPU(3)+"/gi5/slurm/10", share)

	r.Write("run/jobs/2", "job=11\n")
	s = r.Settled()
	s.Absent(r.GPU(2), ".allocation.share")
	s.Expect(1, r.GPU(0), ".allocation.share")
	assert.Equal(t, 1, r.Logged(`holds "job=11", which is not a job id`))
}

func TestSLUIDGetsItsJobIDFromSlurmstepd(t *testing.T) {
	t.Parallel()
	const batchStep = "/system.slice/slurmstepd.scope/s5K1KKYAYG5D00/step_batch"
	r := harness.New(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{
		{Cgroup: batchStep + "/slurm", Processes: []sim.Process{{PID: 9, Name: "slurmstepd", Root: true, Lists: "-"}}},
		{Cgroup: batchStep + "/user/task_0", Processes: []sim.Process{{PID: 10}}},
	}})
	id := r.GPU(0) + "/slurm/s5K1KKYAYG5D00"
	r.InProcess("").Settled().Expect(1, id, info, "slurm.job.id=")
	r.Write("proc/9/cmdline", "slurmstepd: [42.batch]")
	r.Settled().Expect(1, id, info, "slurm.job.id=42")
}

func TestJobThatNamesAnothersGPUChangesNothingOfThatJobs(t *testing.T) {
	victim := step("8", "batch", 10, "SLURM_JOB_GPUS=0")
	victim.Processes[0] = sim.Process{PID: 10, Load: load(0.5)}
	forger := step("7", "0", 11, "SLURM_STEP_GPUS=0")
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{slurmd, victim, forger}}, "read_environ: true")
	before := r.Settled()
	s := r.After(2 * time.Second)
	id := r.GPU(0) + "/slurm/8"
	assert.InEpsilon(t, 1, s.Rate(before, id, heldTime), 0.1)
	assert.InEpsilon(t, s.Rate(before, r.GPU(0), "hw.energy"), s.Rate(before, id, energy), 0.001)
	s.Expect(1, r.GPU(0), ".allocation.share")
	assert.NotContains(t, s.Resources, r.GPU(0)+"/slurm/7")
}

func TestSlurmJobInAPodTakesOverThePodsGPUOnlyWhereThatRunsSlurmdAsRoot(t *testing.T) {
	worker := withAllocations(pod("worker", sim.Process{PID: 2, Name: "slurmd", Lists: "-"}), sim.Hold{}, sim.Hold{GPU: 1})
	job := pod("worker", sim.Process{PID: 10, GPU: 1, Load: load(0.5)})
	job.Cgroup = "/system.slice/slurmstepd.scope/job_42/step_batch/user/task_0"
	job.Environment = []string{"SLURM_JOB_ID=42", "SLURM_JOB_ACCOUNT=physics", "SLURM_JOB_GPUS=0"}
	r := start(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100", "h100", "h100"), Workloads: []sim.Workload{worker, job}}, "read_environ: true")
	s := r.Settled()
	s.Expect(0.5, harness.Pod(r.GPU(1), worker), compute)
	assert.Empty(t, s.Select("", info, "slurm.job.id=42"))

	r.Change(func(s *sim.Scenario) { s.Workloads[0].Processes[0].Root = true })
	s = r.Settled()
	id := r.GPU(1) + "/slurm/42/" + worker.PodUID()
	s.Expect(1, id, share, "slurm.account=physics", "k8s.namespace.name=")
	s.Expect(0.5, id, compute)
	s.Expect(1, harness.Pod(r.GPU(0), worker), share)
	assert.Len(t, s.Select("", share), 2)
	s.Expect(0, r.GPU(2), ".allocation.share")
}

func TestJobKeepsItsGPUWhenTheGPUsAreRenumbered(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100", "h100"), Workloads: []sim.Workload{slurmd, step("7", "batch", 10, "SLURM_JOB_GPUS=1")}}, "read_environ: true")
	r.Settled()
	r.Change(func(s *sim.Scenario) { s.GPUs[0].Absent = true })
	s := r.Settled()
	s.Expect(1, r.GPU(1)+"/slurm/7", share)
	s.Expect(0, r.GPU(2), ".allocation.share")
}

func TestHolderOfAWholeMIGGPUHoldsItsInstancesAndIsChargedOnce(t *testing.T) {
	t.Parallel()
	job := sim.Workload{SlurmJob: "7", Processes: []sim.Process{{PID: 10, Instance: 1}}}
	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 7}}}}, Workloads: []sim.Workload{job}})
	r.Write("run/jobs/0", "7\n")
	s := r.InProcess("slurm: {job_mapping_dir: /run/jobs}").Settled()
	assert.Len(t, s.Select("", energy), 1)
	s.Expect(1, r.GPU(0)+"/gi1/slurm/7", info, ".sharing.mode=mig")
}
