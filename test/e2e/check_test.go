// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"net"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// pluginConfig has the keys of node-problem-detector's custom plugin monitor that decide how a plugin is run.
type pluginConfig struct {
	Plugin       string
	PluginConfig struct {
		Timeout         string
		MaxOutputLength int `json:"max_output_length"`
	}
	Conditions []struct{ Type string }
	Rules      []struct {
		Type, Condition, Path, Timeout string
		Args                           []string
	}
}

// The real node-problem-detector is not run. This follows its protocol: exit status 0 makes the condition False, 1 makes
// it True with the output as its message, and anything else makes it Unknown.
func TestNodeProblemDetectorsRuleFollowsTheShippedCollector(t *testing.T) {
	t.Parallel()
	config := fixture.ReadJSON[pluginConfig](t, fixture.Path(t, "deploy/node-problem-detector/gpu-monitor.json"))
	rule := config.Rules[0]
	assert.Equal(t, []string{"custom", "permanent", config.Conditions[0].Type}, []string{config.Plugin, rule.Type, rule.Condition})
	timeout, err := time.ParseDuration(rule.Timeout)
	require.NoError(t, err)
	globalTimeout, err := time.ParseDuration(config.PluginConfig.Timeout)
	require.NoError(t, err)
	assert.LessOrEqual(t, timeout, globalTimeout)

	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100"}}})
	arguments := slices.Clone(rule.Args)
	for i := range arguments {
		arguments[i] = strings.Replace(arguments[i], "/run/otelcol-gpu", r.Root, 1)
	}
	expect := func(exitStatus int, message string) {
		require.EventuallyWithT(t, func(c *assert.CollectT) {
			cmd := exec.CommandContext(t.Context(), fixture.Built(t, strings.TrimPrefix(rule.Path, "/usr/local/bin/")), arguments...)
			out, _ := cmd.Output() // The exit status is checked.
			assert.Equal(c, exitStatus, cmd.ProcessState.ExitCode())
			assert.Contains(c, string(out[:min(len(out), config.PluginConfig.MaxOutputLength)]), message)
		}, harness.Timeout, 100*time.Millisecond)
	}

	expect(2, "unknown: the status file cannot be read")
	_, port, err := net.SplitHostPort(harness.FreeAddress(t))
	require.NoError(t, err)
	c := harness.Collector{Run: r, Files: []string{"deploy/collector/host.yaml"}, Environment: []string{"PORT=" + port}}
	c.Start("health: {grace_period: 1s}")
	expect(0, "ok\n")
	r.Change(func(s *sim.Scenario) { s.GPUs[1].Absent = true })
	expect(1, "failed: gpu_missing (0000:1b:00.0), lost on GPU 1 (0000:1b:00.0)\n")
}

func TestCheckWithoutAFileAsksTheDriver(t *testing.T) {
	t.Parallel()
	sound := sim.GPU{Model: "h100"}
	for _, c := range []struct {
		scenario sim.Scenario
		status   int
		line     string
	}{
		{sim.Scenario{GPUs: []sim.GPU{sound, sound}}, 0, "ok"},
		{sim.Scenario{GPUs: []sim.GPU{sound, {Model: "h100", Lost: true}}}, 1, "failed: lost"},
		{sim.Scenario{GPUs: []sim.GPU{sound, {Model: "h100", Absent: true}}}, 2, "unknown: within the grace period for gpu_missing (0000:1b:00.0)"},
		{sim.Scenario{GPUs: []sim.GPU{sound}, Driver: "none"}, 2, "unknown: within the grace period for driver_down"},
		{sim.Scenario{}, 2, "unknown: the node's state is no_gpu"},
	} {
		status, output := doctor(t.Context(), t, c.scenario, "check")
		assert.Equal(t, c.line+"\n", output)
		assert.Equal(t, c.status, status, output)
	}
}
