// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package flexai

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const validLimits = "UsedMem:2048\nUsedCores:25\n"

// reportOf reads a host whose /etc/xpu has some files.
func reportOf(t *testing.T, files map[string]string) allocation.Report {
	t.Helper()
	root := t.TempDir()
	for name, text := range files {
		path := filepath.Join(root, "etc/xpu", name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
	report, err := Provider{Root: root}.Read(t.Context())
	require.NoError(t, err)
	return report
}

func TestHostWithoutTheFolderHasNoVirtualizer(t *testing.T) {
	assert.Zero(t, reportOf(t, nil))
}

func TestLooseFilesAreNotContainers(t *testing.T) {
	report := reportOf(t, map[string]string{"lock": "", "uid/lock": ""})
	assert.Equal(t, allocation.Report{Virtualizer: true}, report)
}

func TestEachXGPUOfAContainerHasTheLimits(t *testing.T) {
	report := reportOf(t, map[string]string{
		"uid/main/vgpu.config":     validLimits,
		"uid/main/vgpu-ids.config": "GPU-aa-11-0\nGPU-bb-22-13\n",
	})
	claimOn := func(uuid string) allocation.Claim {
		return allocation.Claim{
			Workload:  workload.Identity{Kind: workload.Kubernetes, PodUID: "uid", ContainerName: "main"},
			Target:    allocation.Target{UUID: uuid},
			Authority: allocation.FromFolder,
			Provider:  "flexai",
			Mode:      allocation.XGPU,
			Limits:    allocation.Limits{Memory: gpu.Some[float64](2 << 30), Compute: gpu.Some(0.25), Isolated: true},
		}
	}
	assert.Equal(t, []allocation.Claim{claimOn("GPU-aa-11"), claimOn("GPU-bb-22")}, report.Claims)
}

func TestFolderThatIsHalfWrittenIsAnXGPUOnNoKnownGPU(t *testing.T) {
	claims := reportOf(t, map[string]string{"uid/main/vgpu.config": validLimits}).Claims
	require.Len(t, claims, 1)
	assert.Zero(t, claims[0].Target)
	assert.Empty(t, claims[0].Defect)
}

func TestBadFileCostsOnlyItsOwnContainer(t *testing.T) {
	for name, c := range map[string]struct{ limits, ids, defect string }{
		"cores above 100": {limits: "UsedMem:1\nUsedCores:101", ids: "GPU-aa-0", defect: "UsedCores:PERCENT"},
		"negative memory": {limits: "UsedMem:-1\nUsedCores:1", ids: "GPU-aa-0", defect: "UsedMem:MIB"},
		"one bad id":      {limits: validLimits, ids: "GPU-aa-0\nnvidia1", defect: "UUID-NUMBER"},
	} {
		t.Run(name, func(t *testing.T) {
			report := reportOf(t, map[string]string{
				"uid/bad/vgpu.config":      c.limits,
				"uid/bad/vgpu-ids.config":  c.ids,
				"uid/good/vgpu.config":     validLimits,
				"uid/good/vgpu-ids.config": "GPU-bb-0",
			})
			require.Len(t, report.Claims, 2)
			byName := map[string]allocation.Claim{}
			for _, claim := range report.Claims {
				byName[claim.Workload.ContainerName] = claim
			}
			assert.Contains(t, byName["bad"].Defect, c.defect)
			assert.Zero(t, byName["bad"].Target)
			assert.Equal(t, "GPU-bb", byName["good"].Target.UUID)
		})
	}
}
