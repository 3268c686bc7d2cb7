// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build slurm

package slurm

import (
	"os"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const ownReason = "gpu-doctor: failed: fatal_xid on GPU 1 (0000:1b:00.0)"

func TestHealthCheckDrainsAndResumesOnlyWhatIsItsOwn(t *testing.T) {
	slurm := startCluster(t)
	c := &harness.Collector{
		Run:         harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100"}}}),
		Files:       []string{"deploy/collector/slurm.yaml"},
		Environment: []string{"RUNTIME_DIRECTORY=/run/otelcol-gpu"},
	}
	fail := func() { require.NoError(t, c.Print(sim.XidLine(1, 119, "Timeout waiting for RPC from GSP"))) }
	reset := func() { c.Change(func(s *sim.Scenario) { s.GPUs[1].Resets++ }) }

	t.Log("No collector has run yet.")
	slurm.expectNodeStays("idle", "none")

	t.Log("A fault drains the node, and its job goes on.")
	c.Start("")
	job := slurm.run("sbatch", "--parsable", "--chdir=/run", "--output=/dev/null", "--wrap=sleep 600")
	slurm.expectNode("allocated", "none")
	fail()
	slurm.expectNode("draining", ownReason)
	slurm.run("scancel", job)
	slurm.expectNode("drained", ownReason)

	t.Log("A collector that dies or starts again resumes nothing.")
	c.End(syscall.SIGKILL)
	require.NoError(t, os.Remove("/run/otelcol-gpu/health.json"))
	slurm.expectNodeStays("drained", ownReason)
	c.Start("")
	slurm.expectNodeStays("drained", ownReason)

	t.Log("A reset resumes it.")
	reset()
	slurm.expectNode("idle", "none")

	t.Log("Somebody else's reason stays, whether the node is fit or not.")
	slurm.update("State=DRAIN", "Reason=fan [ticket 7]")
	slurm.expectNodeStays("drained", "fan [ticket 7]")
	fail()
	slurm.expectNodeStays("drained", "fan [ticket 7]")

	t.Log("A failed node that somebody resumes is drained again.")
	slurm.update("State=RESUME")
	slurm.expectNode("drained", ownReason)

	t.Log("A drain that somebody has taken over is no longer its own.")
	slurm.update("State=DRAIN", "Reason=replace GPU 1")
	require.NoError(t, os.WriteFile("/run/otelcol-gpu/clear", nil, 0o644))
	slurm.expectNodeStays("drained", "replace GPU 1")
	require.Equal(t, "ok", slurm.run("gpu-doctor", "check", "--status-file=/run/otelcol-gpu/health.json"))

	t.Log("The stale verdict of a dead collector drains nothing.")
	fail()
	time.Sleep(checkEvery)
	c.End(syscall.SIGKILL)
	time.Sleep(time.Minute)
	slurm.update("State=RESUME")
	slurm.expectNode("idle", "none")
	slurm.expectNodeStays("idle", "none")
}
