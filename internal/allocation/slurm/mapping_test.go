// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ/environtest"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func mappingDir(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return dir
}

func jobsByTarget(report allocation.Report) map[allocation.Target][]string {
	jobs := map[allocation.Target][]string{}
	for _, c := range report.Claims {
		jobs[c.Target] = append(jobs[c.Target], c.Workload.JobID)
	}
	return jobs
}

func TestMappingFilesAreEnoughWithoutProc(t *testing.T) {
	dir := mappingDir(t, map[string]string{"0": "\ufeff7\r\n8\n7\n", "1.5": "9\n", "2": "", "3.tmp": "10\n"})
	report := read(t, New(workload.Proc{Root: t.TempDir()}, false, dir))
	assert.Equal(t, map[allocation.Target][]string{
		{Index: gpu.Some(0)}:                        {"7", "8"},
		{Index: gpu.Some(1), Instance: gpu.Some(5)}: {"9"},
	}, jobsByTarget(report))
	assert.True(t, report.Complete)
}

func TestMappingFilesOutrankTheEnvironment(t *testing.T) {
	proc := environtest.NewProc(t, inStep(2, "batch", "SLURM_JOB_GPUS=0 SLURM_JOB_ACCOUNT=physics"))
	claims := read(t, New(proc, true, mappingDir(t, map[string]string{"1": "7"}))).Claims
	require.Len(t, claims, 1)
	assert.Equal(t, allocation.Target{Index: gpu.Some(1)}, claims[0].Target)
	assert.Equal(t, "physics", claims[0].Workload.Account)
}

func TestBadMappingFileCostsItsOwnJobsAndLeavesNothingFree(t *testing.T) {
	dir := mappingDir(t, map[string]string{"0": "7\nnone\n", "1": "8\n"})
	report := read(t, New(environtest.NewProc(t), false, dir))
	assert.Equal(t, map[allocation.Target][]string{{Index: gpu.Some(1)}: {"8"}}, jobsByTarget(report))
	assert.False(t, report.Complete)
	require.Len(t, report.Problems, 1)
	assert.Equal(t, "Slurm mapping file 0", report.Problems[0].Subject)
}

func TestMissingMappingFolderNamesItsSetting(t *testing.T) {
	_, err := New(environtest.NewProc(t), false, filepath.Join(t.TempDir(), "missing")).Read(t.Context())
	assert.ErrorContains(t, err, "Check slurm.job_mapping_dir")
}

func TestOnlyTheEnvironmentLinksASLUIDToItsJobID(t *testing.T) {
	const sluid = "s5K1KKYAYG5D00"
	proc := environtest.NewProc(t, environtest.Process{PID: 2, Cgroup: scope + sluid + "/step_batch", Environment: "SLURM_JOB_ID=7"})
	dir := mappingDir(t, map[string]string{"0": "7"})

	report := read(t, New(proc, true, dir))
	assert.Equal(t, map[allocation.Target][]string{{Index: gpu.Some(0)}: {sluid}}, jobsByTarget(report))

	_, err := New(proc, false, dir).Read(t.Context())
	assert.ErrorContains(t, err, "Turn read_environ on")
}
