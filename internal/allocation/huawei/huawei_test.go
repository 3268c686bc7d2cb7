// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package huawei

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ/environtest"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

var (
	containerID     = strings.Repeat("a", 64)
	containerCgroup = "/docker/" + containerID
	oneGiB          = gpu.Some[float64](1 << 30)
)

// reportOf reads a host that has the driver.
func reportOf(t *testing.T, processes ...environtest.Process) allocation.Report {
	t.Helper()
	proc := environtest.NewProc(t, processes...)
	require.NoError(t, os.Mkdir(filepath.Join(proc.Dir(), "xgpu"), 0o755))
	report, err := New(proc).Read(t.Context())
	require.NoError(t, err)
	return report
}

// claimWith returns the claim of a container that was started with some variables.
func claimWith(t *testing.T, environment string) allocation.Claim {
	t.Helper()
	claims := reportOf(t, environtest.Process{PID: 1, Cgroup: containerCgroup, Environment: environment}).Claims
	require.Len(t, claims, 1)
	return claims[0]
}

func TestVariablesMeanNothingWithoutTheDriver(t *testing.T) {
	proc := environtest.NewProc(t, environtest.Process{PID: 1, Cgroup: containerCgroup, Environment: "GPU_CONTAINER_MEM=1024"})
	report, err := New(proc).Read(t.Context())
	require.NoError(t, err)
	assert.Zero(t, report)
}

func TestOnlyAContainerWithAMemoryLimitHasAnXGPU(t *testing.T) {
	report := reportOf(t,
		environtest.Process{PID: 1, Environment: "GPU_IDX=0 GPU_CONTAINER_MEM=1024"},
		environtest.Process{PID: 2, Cgroup: containerCgroup, Environment: "GPU_IDX=0"},
	)
	assert.Equal(t, allocation.Report{Virtualizer: true}, report)
}

func TestOldestProcessSpeaksForItsContainer(t *testing.T) {
	report := reportOf(t,
		environtest.Process{PID: 1, Started: 200, Cgroup: containerCgroup, Environment: "GPU_IDX=0 GPU_CONTAINER_MEM=9999"},
		environtest.Process{PID: 2, Started: 100, Cgroup: containerCgroup, Environment: "GPU_IDX=3 GPU_CONTAINER_MEM=1024"},
	)
	assert.Equal(t, []allocation.Claim{{
		Workload:     workload.Identity{Kind: workload.Container, ContainerID: containerID, Runtime: "docker"},
		Target:       allocation.Target{Index: gpu.Some(3)},
		Authority:    allocation.FromFolder,
		Provider:     "huawei",
		Mode:         allocation.XGPU,
		SelfDeclared: true,
		Limits:       allocation.Limits{Memory: oneGiB, Compute: gpu.Some(1.0)},
	}}, report.Claims)
}

func TestXGPUWithoutAnIndexFloats(t *testing.T) {
	claim := claimWith(t, "GPU_CONTAINER_MEM=1024")
	assert.Zero(t, claim.Target)
	assert.Equal(t, 1, claim.Floating)
}

func TestPolicyDecidesWhetherTheQuotaIsALimit(t *testing.T) {
	for variables, want := range map[string]allocation.Limits{
		"GPU_CONTAINER_QUOTA_PERCENT=30":              {Memory: oneGiB, Compute: gpu.Some(0.3), Isolated: true},
		"GPU_CONTAINER_QUOTA_PERCENT=30 GPU_POLICY=0": {Memory: oneGiB, Compute: gpu.Some(1.0)},
		"GPU_CONTAINER_QUOTA_PERCENT=30 GPU_POLICY=1": {Memory: oneGiB, Compute: gpu.Some(0.3), Isolated: true},
		"GPU_CONTAINER_QUOTA_PERCENT=30 GPU_POLICY=2": {Memory: oneGiB, Isolated: true},
		"GPU_CONTAINER_QUOTA_PERCENT=30 GPU_POLICY=3": {Memory: oneGiB, Compute: gpu.Some(1.0), Isolated: true},
		"GPU_CONTAINER_QUOTA_PERCENT=30 GPU_POLICY=4": {Memory: oneGiB, Compute: gpu.Some(1.0), Isolated: true},
		"GPU_CONTAINER_QUOTA_PERCENT=30 GPU_POLICY=5": {Memory: oneGiB, Compute: gpu.Some(0.3), Isolated: true},
		"GPU_CONTAINER_QUOTA_PERCENT=30 GPU_POLICY=6": {Memory: oneGiB, Compute: gpu.Some(1.0), Isolated: true},
		"GPU_POLICY=5": {Memory: oneGiB, Isolated: true},
	} {
		assert.Equal(t, want, claimWith(t, "GPU_CONTAINER_MEM=1024 "+variables).Limits, variables)
	}
}

func TestValueOutOfRangeIsADefect(t *testing.T) {
	for variable, want := range map[string]string{
		"GPU_IDX=0,1":                     "its GPU_IDX is not one number from 0 to 255",
		"GPU_CONTAINER_QUOTA_PERCENT=101": "its GPU_CONTAINER_QUOTA_PERCENT is not one number from 0 to 100",
		"GPU_POLICY=7":                    "its GPU_POLICY is not one number from 0 to 6",
	} {
		assert.Equal(t, want, claimWith(t, "GPU_CONTAINER_MEM=1024 "+variable).Defect)
	}
}
