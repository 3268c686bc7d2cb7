// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.yaml.in/yaml/v3"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// doctor runs the command on a simulated node, with a collector's configuration file.
func doctor(ctx context.Context, t *testing.T, scenario sim.Scenario, arguments ...string) (status int, output string) {
	r := harness.New(t, scenario)
	section, err := json.Marshal(r.Config("").ToStringMap())
	require.NoError(t, err)
	r.Write("collector.yaml", "receivers: {otlp: {}, nvidia_gpu/a: "+string(section)+"}\nexporters: {other: {endpoint: '${env:UNSET}'}}")
	arguments = append(arguments, "--config", filepath.Join(r.Root, "collector.yaml"))
	cmd := exec.CommandContext(ctx, fixture.Built(t, "gpu-doctor"), arguments...)
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	printed, _ := cmd.CombinedOutput()
	return cmd.ProcessState.ExitCode(), string(printed)
}

func sharedNode() sim.Scenario {
	return sim.Scenario{
		GPUs: []sim.GPU{{Model: "t4"}, {Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}}}},
		Workloads: []sim.Workload{
			{
				Namespace: "ml", Pod: "a", Container: "main", Slices: []sim.Slice{{MemoryMiB: 8192, Cores: 50}},
				Processes: []sim.Process{{PID: 10, MemoryMiB: 2048, Load: sim.Load{Share: 0.3}}},
			},
			{SlurmJob: "7", Processes: []sim.Process{{PID: 11, GPU: 1, Instance: 1, MemoryMiB: 10240, Load: sim.Load{Share: 1}}}},
		},
	}
}

func TestTableShowsUseAgainstLimitsThenWhatIsMissing(t *testing.T) {
	t.Parallel()
	status, output := doctor(t.Context(), t, sharedNode())
	assert.Equal(t, 0, status)
	words := strings.Join(strings.Fields(output), " ")
	for _, want := range []string{
		"0 Tesla T4 ok ███░░░░░░░ 30% █░░░░░░░░░ 2.0/16.0 - - 50% 28 W 41 C 1590/1590 gen3 x8 - ml/a/main xgpu ██████░░░░ 30%/50% ███░░░░░░░ 2.0/8.0",
		"MIG 1 3g.40gb █████████░ 90% ███░░░░░░░ 10.0/40.0 90% 60% - job 7 researcher",
		"set kubernetes.pod_resources_socket. note: GPU 0",
		"has no GPM",
	} {
		assert.Contains(t, words, want)
	}
}

func TestJSONAndYAMLLeaveOutWhatIsNotKnown(t *testing.T) {
	t.Parallel()
	for _, format := range []string{"json", "yaml"} {
		_, output := doctor(t.Context(), t, sharedNode(), "--output", format)
		assert.Equal(t, format == "json", json.Valid([]byte(output)))
		var r struct {
			GPUs []struct {
				SM        *float64
				Instances []struct{ SM float64 } `yaml:"mig_instances"`
				Workloads []struct {
					Memory float64 `yaml:"memory_bytes"`
				}
			}
		}
		require.NoError(t, yaml.Unmarshal([]byte(output), &r))
		assert.Nil(t, r.GPUs[0].SM)
		assert.Equal(t, float64(2<<30), r.GPUs[0].Workloads[0].Memory)
		assert.InDelta(t, 0.9, r.GPUs[1].Instances[0].SM, 1e-6)
	}
}

func TestExitStatusTellsUnhealthyFromHealthy(t *testing.T) {
	t.Parallel()
	forbidden := sim.GPU{Model: "h100", Faults: []sim.Fault{{Function: "*", Action: "error", Argument: 4}}}
	for want, scenario := range map[string]sim.Scenario{
		"is degraded: a bad memory row will be replaced at its next reset. Reset it": {GPUs: []sim.GPU{{Model: "h100", Fields: []sim.Field{{ID: 144, Value: 1}}}}},
		"the driver lacks the GPU at 0000:1b:00.0":                                   {GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100", Absent: true}}},
		"GPU 1 cannot be identified":                                                 {GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100", Lost: true}}},
		"GPU 1 may not be opened":                                                    {GPUs: []sim.GPU{{Model: "h100"}, forbidden}},
		"the nvidia kernel module is not":                                            {Driver: "none"},
	} {
		status, output := doctor(t.Context(), t, scenario, "--interval=200ms")
		assert.Equal(t, 1, status, output)
		assert.Contains(t, output, want)
	}
}

func TestOneThrottledSampleIsShownAndIsNoFault(t *testing.T) {
	t.Parallel()
	status, output := doctor(t.Context(), t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", Values: map[string]float64{"throttle": 0x40}}}})
	assert.Equal(t, 0, status)
	assert.Regexp(t, `gen5 x16 +18 +\(thermal_slowdown\)`, output)
	assert.Contains(t, output, "is degraded if this lasts for health.grace_period: it is too hot")
}

func TestDoctorHasTheCollectorsVersion(t *testing.T) {
	t.Parallel()
	var versions []string
	for _, program := range []string{"gpu-doctor", "otelcol-gpu"} {
		printed, err := exec.CommandContext(t.Context(), fixture.Built(t, program), "--version").Output()
		require.NoError(t, err)
		versions = append(versions, strings.TrimPrefix(string(printed), program))
	}
	assert.Equal(t, versions[1], versions[0])
}

func TestTenantsTextCannotControlTheTerminal(t *testing.T) {
	t.Parallel()
	scenario := sharedNode()
	scenario.Workloads[0].Container = "a\x1b[2J\u009b\u202e\t\r\ab"
	for _, format := range []string{"table", "json", "yaml"} {
		_, output := doctor(t.Context(), t, scenario, "--interval=200ms", "--output", format)
		assert.Contains(t, output, "a?[2J?????b")
		assert.False(t, strings.ContainsFunc(output, func(r rune) bool { return r != '\n' && !unicode.IsPrint(r) }))
	}
}

func TestWatchRefreshesUntilInterrupted(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	status, output := doctor(ctx, t, sharedNode(), "--watch", "--interval=200ms")
	assert.Equal(t, 0, status)
	assert.Greater(t, strings.Count(output, "Tesla T4"), 2)
}
