// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build slurm

package slurm

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// checkEvery is the cluster's HealthCheckInterval.
const checkEvery = 2 * time.Second

const slurmConf = `ClusterName=test
SlurmctldHost=localhost
SlurmUser=root
StateSaveLocation=%[1]s/state
SlurmdSpoolDir=%[1]s/spool
SlurmctldLogFile=%[1]s/slurmctld.log
SlurmdLogFile=%[1]s/slurmd.log
ProctrackType=proctrack/pgid
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
HealthCheckProgram=/usr/local/bin/gpu-health-check
HealthCheckInterval=%[2]d
Epilog=/usr/local/bin/gpu-job-report
NodeName=gpu1 NodeAddr=127.0.0.1 CPUs=1
PartitionName=all Nodes=gpu1 Default=YES State=UP
`

// cluster has one node, gpu1.
type cluster struct{ t *testing.T }

func startCluster(t *testing.T) cluster {
	folder := os.Getenv("SLURM_TEST_FOLDER")
	require.NotEmpty(t, folder, "run this test through make test-slurm, which gives it a machine of its own")
	require.NoError(t, os.RemoveAll(folder))
	for _, dir := range []string{folder + "/state", folder + "/spool", "/run/munge"} {
		require.NoError(t, os.MkdirAll(dir, 0o755))
	}
	require.NoError(t, os.WriteFile("/etc/slurm/slurm.conf", fmt.Appendf(nil, slurmConf, folder, checkEvery/time.Second), 0o644))

	c := cluster{t}
	key := filepath.Join(folder, "munge.key")
	c.run("mungekey", "--create", "--keyfile="+key)
	c.start("munged", "--foreground", "--force", "--key-file="+key, "--seed-file="+folder+"/munge.seed")
	c.eventually("munged answers", func() bool { return exec.CommandContext(t.Context(), "munge", "--no-input").Run() == nil })
	c.start("slurmctld", "-D")
	c.start("slurmd", "-D", "-N", "gpu1")
	c.expectNode("idle", "none")
	return c
}

func (c cluster) start(program string, arguments ...string) {
	cmd := exec.CommandContext(c.t.Context(), program, arguments...)
	cmd.Stderr = c.t.Output()
	cmd.WaitDelay = time.Second
	require.NoError(c.t, cmd.Start())
	c.t.Cleanup(func() { _ = cmd.Wait() }) // The test's end kills it.
}

func (c cluster) run(program string, arguments ...string) string {
	c.t.Helper()
	out, err := exec.CommandContext(c.t.Context(), program, arguments...).CombinedOutput()
	require.NoError(c.t, err, "%s", out)
	return strings.TrimSpace(string(out))
}

func (c cluster) eventually(what string, ok func() bool) {
	c.t.Helper()
	require.Eventually(c.t, ok, harness.Timeout, 200*time.Millisecond, what)
}

// node returns the node's state and reason.
func (c cluster) node() string {
	out, _ := exec.CommandContext(c.t.Context(), "sinfo", "--noheader", "--Node", "--format=%T|%E").Output() // It may not be up yet.
	return strings.TrimSpace(string(out))
}

func (c cluster) expectNode(state, reason string) {
	c.t.Helper()
	require.EventuallyWithT(c.t, func(t *assert.CollectT) {
		assert.Equal(t, state+"|"+reason, c.node())
	}, harness.Timeout, 200*time.Millisecond)
}

// expectNodeStays watches over several runs of the health check.
func (c cluster) expectNodeStays(state, reason string) {
	c.t.Helper()
	for range 4 {
		require.Equal(c.t, state+"|"+reason, c.node())
		time.Sleep(checkEvery)
	}
}

func (c cluster) update(settings ...string) {
	c.t.Helper()
	c.run("scontrol", append([]string{"update", "NodeName=gpu1"}, settings...)...)
}
