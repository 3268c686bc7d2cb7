// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ/environtest"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const scope = "/system.slice/slurmstepd.scope/"

var slurmd = environtest.Process{PID: 1, Name: "slurmd"}

// inStep is a process of user 1000 in a step of job 7. One with a higher PID is younger.
func inStep(pid int, step, environment string) environtest.Process {
	return environtest.Process{
		PID:         pid,
		Started:     pid,
		UID:         1000,
		Cgroup:      scope + "job_7/step_" + step,
		Environment: "SLURM_JOB_ID=7 " + environment,
	}
}

func read(t *testing.T, p *Provider) allocation.Report {
	t.Helper()
	report, err := p.Read(t.Context())
	require.NoError(t, err)
	return report
}

func reportOf(t *testing.T, processes ...environtest.Process) allocation.Report {
	t.Helper()
	return read(t, New(environtest.NewProc(t, processes...), Options{ReadEnviron: true}))
}

func numbered(index int) allocation.Target {
	return allocation.Target{Index: gpu.Some(index), Ordinal: true, MayBeMinor: true}
}

func targetsOf(report allocation.Report) []allocation.Target {
	var targets []allocation.Target
	for _, c := range report.Claims {
		targets = append(targets, c.Target)
	}
	return targets
}

func TestBatchStepNamesTheJobAndAllItsGPUs(t *testing.T) {
	stepd := environtest.Process{PID: 2, Name: "slurmstepd", Cgroup: scope + "job_7/step_batch"}
	script := inStep(3, "batch", "SLURM_JOB_GPUS=2 CUDA_VISIBLE_DEVICES=0 SLURM_JOB_ACCOUNT=physics SLURM_JOB_PARTITION=long")

	id := workload.Identity{Kind: workload.Slurm, JobID: "7", UserID: "1000", Account: "physics", Partition: "long"}
	claim := allocation.Claim{Workload: id, Target: numbered(2), Provider: "slurm", Mode: allocation.Exclusive, Share: gpu.Some(1.0)}
	claim.SelfDeclared = true
	want := allocation.Report{Claims: []allocation.Claim{claim}, Known: []workload.Identity{id}, Complete: true}
	got := reportOf(t, slurmd, stepd, script)
	got.Problems = nil // It has no gres.conf.
	assert.Equal(t, want, got)
}

func TestGPUsAreFreeOnlyWhereSlurmdRuns(t *testing.T) {
	assert.True(t, reportOf(t, slurmd).Complete)
	assert.False(t, reportOf(t).Complete)
	assert.False(t, reportOf(t, environtest.Process{PID: 1, Name: "slurmd", UID: 1000}).Complete, "anybody can take that name")
}

func TestStepDoesNotHoldTheGPUsOfTheBatchNode(t *testing.T) {
	report := reportOf(t, slurmd, inStep(2, "0", "SLURM_JOB_GPUS=0,1 SLURM_STEP_GPUS=3"))
	assert.Equal(t, []allocation.Target{numbered(3)}, targetsOf(report))
	assert.False(t, report.Complete, "the job may hold more than its step")
}

func TestChildCannotAddToItsJobsGPUs(t *testing.T) {
	proc := environtest.NewProc(t, inStep(2, "0", "SLURM_STEP_GPUS=0"), inStep(3, "0", "SLURM_STEP_GPUS=1"))
	p := New(proc, Options{ReadEnviron: true})
	assert.Equal(t, []allocation.Target{numbered(0)}, targetsOf(read(t, p)))

	environtest.Remove(t, proc, 2)
	assert.Equal(t, []allocation.Target{numbered(0)}, targetsOf(read(t, p)), "nor once it is the oldest")
}

func TestJobKeepsTheGPUsOfItsStepsUntilItEnds(t *testing.T) {
	proc := environtest.NewProc(t, inStep(2, "0", "SLURM_STEP_GPUS=0,1"))
	p := New(proc, Options{ReadEnviron: true})
	read(t, p)

	environtest.Remove(t, proc, 2)
	environtest.Write(t, proc, inStep(3, "1", "SLURM_STEP_GPUS=1,2"))
	assert.Equal(t, []allocation.Target{numbered(0), numbered(1), numbered(2)}, targetsOf(read(t, p)))

	environtest.Remove(t, proc, 3)
	assert.Zero(t, read(t, p))
}

func TestUUIDsArePreferredToNumbers(t *testing.T) {
	report := reportOf(t, inStep(2, "batch", "SLURM_JOB_GPUS=4,5 CUDA_VISIBLE_DEVICES=MIG-a,MIG-b"))
	assert.Equal(t, []allocation.Target{{UUID: "MIG-a"}, {UUID: "MIG-b"}}, targetsOf(report))
}

func TestShardsAreAnUnknownShare(t *testing.T) {
	claims := reportOf(t, inStep(2, "batch", "SLURM_JOB_GPUS=0 SLURM_SHARDS_ON_NODE=2")).Claims
	require.Len(t, claims, 1)
	assert.Equal(t, allocation.TimeSlicing, claims[0].Mode)
	assert.Zero(t, claims[0].Share)
}

func TestListThatIsNotOfNumbersIsADefect(t *testing.T) {
	claims := reportOf(t, inStep(2, "batch", "SLURM_JOB_GPUS=0,x")).Claims
	require.Len(t, claims, 1)
	assert.Equal(t, "its SLURM_JOB_GPUS is not a list of GPU numbers", claims[0].Defect)
}

func TestTaskOfAnArrayIsKnownAsSlurmPrintsIt(t *testing.T) {
	id := reportOf(t, inStep(2, "batch", "SLURM_ARRAY_JOB_ID=5 SLURM_ARRAY_TASK_ID=2")).Known[0]
	assert.Equal(t, workload.Job{Kind: "slurm", ID: "5_2"}, id.JobOn("node"))
	assert.Equal(t, "7", id.JobID)
}

func TestJobHoldsTheGPUsOfAllItsTasks(t *testing.T) {
	report := reportOf(t, inStep(2, "0/user/task_0", "SLURM_STEP_GPUS=0"), inStep(3, "0/user/task_1", "SLURM_STEP_GPUS=1"))
	assert.Equal(t, []allocation.Target{numbered(0), numbered(1)}, targetsOf(report))
}

func TestStepAddsNothingToWhatTheBatchStepNames(t *testing.T) {
	report := reportOf(t, inStep(2, "batch", "SLURM_JOB_GPUS=0"), inStep(3, "0", "SLURM_STEP_GPUS=1"))
	assert.Equal(t, []allocation.Target{numbered(0)}, targetsOf(report))
}
