// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package environ

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ/environtest"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const jobCgroup = "/system.slice/slurmstepd.scope/job_7/step_0"

// newScanner reads the variables A and B of Slurm jobs.
func newScanner(t *testing.T, processes ...environtest.Process) *Scanner {
	return &Scanner{Proc: environtest.NewProc(t, processes...), Kind: workload.Slurm, Variables: []string{"A", "B"}}
}

func scan(t *testing.T, s *Scanner) []*Process {
	t.Helper()
	processes, problems, err := s.Scan(t.Context())
	require.NoError(t, err)
	require.Empty(t, problems)
	return processes
}

func TestLiveProcessesAreListedOldestFirst(t *testing.T) {
	s := newScanner(t,
		environtest.Process{PID: 5, Started: 300},
		environtest.Process{PID: 10, Started: 100},
		environtest.Process{PID: 9, Started: 100},
		environtest.Process{PID: 6, Started: 50, State: "Z"},
	)
	require.NoError(t, os.Mkdir(filepath.Join(s.Proc.Dir(), "sys"), 0o755))

	var pids []int
	for _, p := range scan(t, s) {
		pids = append(pids, p.PID)
	}
	assert.Equal(t, []int{9, 10, 5}, pids)
}

func TestOnlyListedVariablesOfTheWantedKindAreKept(t *testing.T) {
	processes := scan(t, newScanner(t,
		environtest.Process{PID: 1, Cgroup: jobCgroup, Environment: "A=1 TOKEN=secret AB=2"},
		environtest.Process{PID: 2, Environment: "A=1"},
	))
	require.Len(t, processes, 2)
	assert.Equal(t, map[string]string{"A": "1"}, processes[0].Variables)
	assert.Nil(t, processes[1].Variables)
}

func TestValueIsTheFirstThatFitsAndIsValidText(t *testing.T) {
	for name, c := range map[string]struct{ environment, want string }{
		"repeated":    {environment: "A=1\x00A=2", want: "1"},
		"equals sign": {environment: "A=x=y", want: "x=y"},
		"not UTF-8":   {environment: "A=x\xff", want: "x?"},
		"too long":    {environment: "A=" + strings.Repeat("x", 4097), want: ""},
	} {
		assert.Equal(t, c.want, pick([]byte(c.environment), []string{"A"})["A"], name)
	}
}

func TestEnvironmentIsReadTwiceAndThenKept(t *testing.T) {
	s := newScanner(t)
	scanWith := func(environment string) string {
		environtest.Write(t, s.Proc, environtest.Process{PID: 1, Cgroup: jobCgroup, Environment: environment})
		return scan(t, s)[0].Variables["A"]
	}
	assert.Equal(t, "forked", scanWith("A=forked"))
	assert.Equal(t, "executed", scanWith("A=executed"))
	assert.Equal(t, "executed", scanWith("A=later"))
}

func TestReusedPIDOfAJobIsNoticedAtOnce(t *testing.T) {
	s := newScanner(t, environtest.Process{PID: 1, Started: 100, Cgroup: jobCgroup, Environment: "A=old"})
	scan(t, s)
	scan(t, s)
	environtest.Write(t, s.Proc, environtest.Process{PID: 1, Started: 200, Cgroup: jobCgroup, Environment: "A=new"})
	assert.Equal(t, "new", scan(t, s)[0].Variables["A"])
}

func TestReusedPIDOfAnotherProcessIsNoticedWithinTwentyScans(t *testing.T) {
	s := newScanner(t, environtest.Process{PID: 1, Started: 100})
	scan(t, s)
	scan(t, s)
	environtest.Write(t, s.Proc, environtest.Process{PID: 1, Started: 200, Cgroup: jobCgroup})
	assert.Equal(t, workload.Host, scan(t, s)[0].Cgroup.Kind, "it is not read at every scan")
	for range 18 {
		scan(t, s)
	}
	assert.Equal(t, workload.Slurm, scan(t, s)[0].Cgroup.Kind)
}

func TestEnvironmentThatMayNotBeReadIsAProblem(t *testing.T) {
	if os.Geteuid() == 0 {
		t.Skip("root may read any file")
	}
	s := newScanner(t, environtest.Process{PID: 1, Cgroup: jobCgroup})
	require.NoError(t, os.Chmod(s.Proc.Path(1, "environ"), 0))

	processes, problems, err := s.Scan(t.Context())
	require.NoError(t, err)
	assert.Len(t, processes, 1)
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Remedy, "CAP_SYS_PTRACE")
}

func TestScanEndsWithItsContext(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	_, _, err := newScanner(t, environtest.Process{PID: 1}).Scan(ctx)
	assert.ErrorIs(t, err, context.Canceled)
}
