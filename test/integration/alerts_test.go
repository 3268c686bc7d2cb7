// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// The rules' unit tests have made-up series. This shows that the collector's own have the labels that alerts look for.
func TestAlertsBeginOnTheCollectorsOwnSeries(t *testing.T) {
	full := container("serving", "full", sim.Process{PID: 1, MemoryMiB: 4 << 10})
	full.Slices = []sim.Slice{{MemoryMiB: 4 << 10}}
	full.Holds = []sim.Hold{{}}
	remapPending := sim.GPU{Model: "h100", Fields: []sim.Field{{ID: 144, Value: 1}}}
	c := startCluster(t, false, "rule_files: ["+fixture.Path(t, "deploy/prometheus/alerts.yaml")+"]", clusterConfig,
		harness.New(t, sim.Scenario{Name: "ill", Kubelet: sim.Kubelet{IDs: "hami"}, GPUs: []sim.GPU{remapPending, {Model: "h100"}}, Workloads: []sim.Workload{full}}),
		harness.New(t, sim.Scenario{Name: "dead", GPUs: []sim.GPU{{Model: "t4"}, {Model: "t4"}, {Model: "t4", Lost: true}}}),
		harness.New(t, sim.Scenario{Name: "empty"}))
	ill := c.nodes[0]
	dead := c.nodes[1]
	ill.Settled()
	ill.Change(func(s *sim.Scenario) { s.GPUs[1].Lost = true })
	c.expect(3, 0, `node:nvidia_gpu_devices:sum{host_name="dead"}`)
	dead.End(syscall.SIGKILL)
	dead.Rest()
	dead.Change(func(s *sim.Scenario) { s.GPUs[1].Absent = true })
	dead.Start(clusterConfig)
	require.NoError(t, dead.Print("nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 23001, Fatal, egress DST-VC credit overflow"))

	for alert, node := range map[string]string{
		"GPUFailed": "ill", "GPUDegraded": "ill", "GPUSliceNearMemoryLimit": "ill", "GPUHeldButIdle": "ill",
		"GPUUnidentified": "dead", "GPUMissing": "dead", "GPUNodeFailed": "dead", "GPUNodeCannotReadGPUs": "empty",
	} {
		c.expect(1, 0, `group(ALERTS{alertname="`+alert+`", host_name="`+node+`"})`)
	}
}
