// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ/environtest"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func folderWith(t *testing.T, files map[string]string) host.Path {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return host.Path{Name: dir}
}

func jobsByTarget(report allocation.Report) map[allocation.Target][]string {
	jobs := map[allocation.Target][]string{}
	for _, c := range report.Claims {
		jobs[c.Target] = append(jobs[c.Target], c.Workload.JobID)
	}
	return jobs
}

func TestMappingFilesAreEnoughWithoutProc(t *testing.T) {
	dir := folderWith(t, map[string]string{"0": "\ufeff7\r\n8\n7\n", "1.5": "9\n", "2": "", "3.tmp": "10\n"})
	report := read(t, New(workload.Proc{Root: t.TempDir()}, Options{MappingDir: dir}))
	assert.Equal(t, map[allocation.Target][]string{
		{Index: gpu.Some(0)}:                        {"7", "8"},
		{Index: gpu.Some(1), Instance: gpu.Some(5)}: {"9"},
	}, jobsByTarget(report))
	assert.True(t, report.Complete)
}

func TestMappingFilesOutrankTheEnvironment(t *testing.T) {
	proc := environtest.NewProc(t, inStep(2, "batch", "SLURM_JOB_GPUS=0 SLURM_JOB_ACCOUNT=physics"))
	claims := read(t, New(proc, Options{ReadEnviron: true, MappingDir: folderWith(t, map[string]string{"1": "7"})})).Claims
	require.Len(t, claims, 1)
	assert.Equal(t, allocation.Target{Index: gpu.Some(1)}, claims[0].Target)
	assert.Equal(t, "physics", claims[0].Workload.Account)
}

func TestBadMappingFileCostsItsOwnJobsAndLeavesNothingFree(t *testing.T) {
	dir := folderWith(t, map[string]string{"0": "7\nnone\n", "1": "8\n"})
	report := read(t, New(environtest.NewProc(t), Options{MappingDir: dir}))
	assert.Equal(t, map[allocation.Target][]string{{Index: gpu.Some(1)}: {"8"}}, jobsByTarget(report))
	assert.False(t, report.Complete)
	require.Len(t, report.Problems, 1)
	assert.Equal(t, "Slurm mapping file 0", report.Problems[0].Subject)
}

func TestMissingMappingFolderNamesItsSetting(t *testing.T) {
	_, err := New(environtest.NewProc(t), Options{MappingDir: host.Path{Root: t.TempDir(), Name: "/missing"}}).Read(t.Context())
	assert.ErrorContains(t, err, "Check slurm.job_mapping_dir")
}

func TestJobCannotTakeAnothersMappedGPUByItsEnvironment(t *testing.T) {
	const victimsSLUID, forgersSLUID = "s5K1KKYAYG5D00", "s0000000000000"
	stepd := environtest.Process{PID: 2, Cgroup: scope + victimsSLUID + "/step_batch/slurm", CommandLine: "slurmstepd: [7.batch]"}
	for victim, process := range map[string]environtest.Process{"slurm/7": inStep(2, "batch", ""), "slurm/" + victimsSLUID: stepd} {
		for _, forger := range []string{"job_1", "job_9", forgersSLUID} {
			proc := environtest.NewProc(t, process, environtest.Process{PID: 3, Cgroup: scope + forger + "/step_0", Environment: "SLURM_JOB_ID=7"})
			claims := read(t, New(proc, Options{ReadEnviron: true, MappingDir: folderWith(t, map[string]string{"0": "7"})})).Claims
			require.Len(t, claims, 1)
			assert.Equal(t, victim, claims[0].Workload.Key())
			assert.Equal(t, "7", claims[0].Workload.JobID)
		}
	}
}

func TestSLUIDHasTheJobIDOfItsEnvironmentOrNone(t *testing.T) {
	for environment, want := range map[string]string{"SLURM_JOB_ID=7": "7", "": ""} {
		report := reportOf(t, environtest.Process{PID: 2, Cgroup: scope + "s5K1KKYAYG5D00/step_batch", Environment: environment})
		assert.Equal(t, want, report.Known[0].JobID)
	}
}

func TestMappedJobHasNoKnownShareWhereGPUsAreSharded(t *testing.T) {
	dir := folderWith(t, map[string]string{"0": "7", "gres.conf": "Name=shard Count=8"})
	claims := read(t, New(environtest.NewProc(t), Options{MappingDir: dir, ConfDir: dir})).Claims
	require.Len(t, claims, 1)
	assert.Zero(t, claims[0].Share)
}

func TestJobCannotShrinkTheGPUThatThePrologGivesIt(t *testing.T) {
	for variable, gres := range map[string]string{"SLURM_SHARDS_ON_NODE=1": "NodeName=n Gres=gpu:1", "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=1": ""} {
		dir := folderWith(t, map[string]string{"0": "7", "slurm.conf": gres})
		proc := environtest.NewProc(t, inStep(2, "batch", "SLURM_JOB_GPUS=0 "+variable))
		claims := read(t, New(proc, Options{ReadEnviron: true, MappingDir: dir, ConfDir: dir, Node: "n"})).Claims
		assert.Equal(t, gpu.Some(1.0), claims[0].Share, variable)
	}
}

func TestMappingFileWithTooManyJobsCostsOnlyItself(t *testing.T) {
	var flood strings.Builder
	for id := range 8000 {
		fmt.Fprintln(&flood, id)
	}
	report := read(t, New(environtest.NewProc(t), Options{MappingDir: folderWith(t, map[string]string{"0": flood.String(), "1": "8"})}))
	assert.Len(t, report.Claims, 1)
	assert.Contains(t, report.Problems[0].Cause, "more than the limit of 256 jobs")
}
