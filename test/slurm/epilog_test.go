// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build slurm

package slurm

import (
	"os"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestEpilogLeavesTheReportForTheJobsUser(t *testing.T) {
	const nobody = 65534
	slurm := startCluster(t)
	prometheus := "PROMETHEUS_URL=http://" + harness.StartPrometheus(t, "")
	require.NoError(t, os.WriteFile("/etc/default/otelcol-gpu", []byte("CONFIG=--config=a --config=b\nREPORT_DELAY=3\n"+prometheus+"\n"), 0o600))
	c := &harness.Collector{
		Run:         harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}}}),
		Files:       []string{"deploy/collector/to-prometheus.yaml"},
		Environment: []string{prometheus},
	}
	c.Start("")

	// The first job may not write to its folder.
	const folder = "/run/their work"
	require.NoError(t, os.Mkdir(folder, 0o755))
	require.NoError(t, os.Chown(folder, nobody, nobody))
	var reports []string
	for pid, dir := range []string{"/run", folder} {
		job := slurm.run("sbatch", "--parsable", "--uid=nobody", "--chdir="+dir, "--output=/dev/null", "--wrap=sleep 4")
		slurm.expectNode("allocated", "none")
		c.Change(func(s *sim.Scenario) {
			s.Workloads = []sim.Workload{{SlurmJob: job, Processes: []sim.Process{{PID: 10 + pid, Load: sim.Load{Share: 0.5}}}}}
		})
		slurm.expectNode("idle", "none")
		c.Change(func(s *sim.Scenario) { s.Workloads = nil })
		reports = append(reports, dir+"/slurm-"+job+"-gpu.txt")
	}

	var report []byte
	slurm.eventually("the report is there", func() bool {
		report, _ = os.ReadFile(reports[1]) // It may not be there yet.
		return len(report) > 0
	})
	assert.Contains(t, string(report), "1 GPU on 1 node\nRan for")
	info, err := os.Stat(reports[1])
	require.NoError(t, err)
	assert.EqualValues(t, nobody, info.Sys().(*syscall.Stat_t).Uid)
	assert.NoFileExists(t, reports[0])
}
