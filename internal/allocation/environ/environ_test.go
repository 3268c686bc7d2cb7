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

// newScanner follows Slurm jobs.
func newScanner(t *testing.T, processes ...environtest.Process) *Scanner {
	return &Scanner{Proc: environtest.NewProc(t, processes...), Follows: func(c *workload.Cgroup) bool { return c.Kind == workload.Slurm }}
}

func scan(t *testing.T, s *Scanner) []*Process {
	t.Helper()
	processes, err := s.Scan(t.Context())
	require.NoError(t, err)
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

func TestOnlyListedVariablesAreKept(t *testing.T) {
	proc := environtest.NewProc(t, environtest.Process{PID: 1, Environment: "A=1 TOKEN=secret AB=2"})
	r := Reader{Proc: proc, Variables: []string{"A", "B"}}
	assert.Equal(t, map[string]string{"A": "1"}, r.Read(1))
	assert.Empty(t, r.Problems())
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

func TestProcessIsReadTwiceAndThenKept(t *testing.T) {
	s := newScanner(t, environtest.Process{PID: 1, Cgroup: jobCgroup})
	first := scan(t, s)[0]
	second := scan(t, s)[0]
	assert.NotSame(t, first, second)
	assert.Same(t, second, scan(t, s)[0])
}

func TestReusedPIDOfAJobIsNoticedAtOnce(t *testing.T) {
	s := newScanner(t, environtest.Process{PID: 1, Started: 100, Cgroup: jobCgroup})
	scan(t, s)
	scan(t, s)
	environtest.Write(t, s.Proc, environtest.Process{PID: 1, Started: 200, Cgroup: jobCgroup})
	assert.EqualValues(t, 200, scan(t, s)[0].Started)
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

	r := Reader{Proc: s.Proc}
	r.Read(1)
	problems := r.Problems()
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Remedy, "CAP_SYS_PTRACE")
}

// shortContext ends after it has been asked so many times.
type shortContext struct {
	context.Context
	left int
}

func (c *shortContext) Err() error {
	c.left--
	if c.left < 0 {
		return context.DeadlineExceeded
	}
	return nil
}

func TestScanThatRunsOutOfTimeGoesOnWhereItStopped(t *testing.T) {
	s := newScanner(t)
	for pid := range 10 {
		environtest.Write(t, s.Proc, environtest.Process{PID: pid + 1})
	}
	for range 2 {
		_, err := s.Scan(&shortContext{Context: t.Context(), left: 4})
		require.ErrorIs(t, err, context.DeadlineExceeded)
	}
	processes, err := s.Scan(&shortContext{Context: t.Context(), left: 4})
	require.NoError(t, err)
	assert.Len(t, processes, 10)
}
