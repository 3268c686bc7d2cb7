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
)

// reportWith reads a batch job on the node gpu07.
func reportWith(t *testing.T, files map[string]string, environment string) allocation.Report {
	t.Helper()
	options := Options{ReadEnviron: true, ConfDir: folderWith(t, files), Node: "gpu07.example"}
	report := read(t, New(environtest.NewProc(t, inStep(2, "batch", environment)), options))
	require.Len(t, report.Claims, 1)
	return report
}

func TestConfigurationSaysWhichGPUANumberIs(t *testing.T) {
	byIndex := allocation.Target{Index: gpu.Some(1), Ordinal: true}
	byMinor := func(minor int) allocation.Target { return allocation.Target{Minor: gpu.Some(minor), Ordinal: true} }
	for text, want := range map[string]allocation.Target{
		"AutoDetect=nvml": byIndex,
		"\ufeffautodetect = NVML # as everywhere\r\nName=gpu File=/dev/nvidia[0-1]\r\n": byIndex,
		"AutoDetect=nvidia":                   byMinor(1),
		"Name=gpu File=/dev/nvidia[0-1]":      byMinor(1),
		"Name=gpu \\\n File=/dev/nvidia[2-3]": byMinor(3),
		"Include other.conf":                  byMinor(0),
		"AutoDetect=nvml\nNodeName=login,gpu[01,05-09] AutoDetect=off Name=gpu File=/dev/nvidia[4,6]": byMinor(6),
		"NodeName=gpu[1-9] Name=gpu File=/dev/nvidia[2-3]":                                            numbered(1),
		"#AutoDetect=nvml": numbered(1),
	} {
		files := map[string]string{"gres.conf": text, "other.conf": "Name=gpu File=/dev/nvidia1\nName=gpu File=/dev/nvidia0"}
		assert.Equal(t, want, reportWith(t, files, "SLURM_JOB_GPUS=1").Claims[0].Target, text)
	}
}

func TestIncludeThatCannotBeReadIsNamedAndLeavesTheNumbersUnknown(t *testing.T) {
	for _, included := range []string{"missing.conf", "gres.conf"} {
		report := reportWith(t, map[string]string{"gres.conf": "AutoDetect=nvml\nInclude " + included}, "SLURM_JOB_GPUS=1")
		assert.Equal(t, numbered(1), report.Claims[0].Target)
		assert.Contains(t, report.Problems[0].Cause, "includes "+included)
	}
}

func TestShareOfShardsComesFromTheConfiguration(t *testing.T) {
	const twoGPUs = "Name=gpu File=/dev/nvidia[0-1]\n"
	for _, files := range []map[string]string{
		{"gres.conf": twoGPUs + "Name=shard Count=16"},
		{"gres.conf": twoGPUs + "Name=shard Count=4 File=/dev/nvidia0\nName=shard Count=8 File=/dev/nvidia1"},
		{"gres.conf": "AutoDetect=nvml", "slurm.conf": "NodeName=DEFAULT Gres=gpu:h100:4,shard:32\nNodeName=gpu[01-08] CPUs=8"},
	} {
		assert.Equal(t, gpu.Some(0.25), reportWith(t, files, "SLURM_JOB_GPUS=1 SLURM_SHARDS_ON_NODE=2").Claims[0].Share, files)
	}
}

func TestMPSPercentageIsTheShareUnlessTheNodeHasNoMPS(t *testing.T) {
	for gres, want := range map[string]float64{"": 0.25, "NodeName=gpu07 Gres=gpu:1,mps:100": 0.25, "NodeName=gpu07 Gres=gpu:1": 1} {
		claim := reportWith(t, map[string]string{"slurm.conf": gres}, "SLURM_JOB_GPUS=0 CUDA_MPS_ACTIVE_THREAD_PERCENTAGE=25").Claims[0]
		assert.Equal(t, gpu.Some(want), claim.Share, gres)
		assert.Equal(t, want < 1, claim.Mode == allocation.MPS, gres)
	}
}
