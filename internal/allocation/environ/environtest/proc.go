// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package environtest

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Process is what /proc shows of a process.
type Process struct {
	PID     int
	Name    string
	Started int
	// State is a letter, such as Z for a zombie. The default is S.
	State string
	UID   int
	// Cgroup is its path in the unified hierarchy. The default is the root.
	Cgroup string
	// Environment has entries of the form NAME=VALUE, with spaces between them.
	Environment string
	CommandLine string
}

// NewProc returns a /proc in a temporary folder.
func NewProc(t *testing.T, processes ...Process) workload.Proc {
	t.Helper()
	proc := workload.Proc{Root: t.TempDir()}
	require.NoError(t, os.Mkdir(proc.Dir(), 0o755))
	for _, p := range processes {
		Write(t, proc, p)
	}
	return proc
}

// Write adds a process, or replaces the one that has its PID.
func Write(t *testing.T, proc workload.Proc, p Process) {
	t.Helper()
	// The start time is the 19th field after the state.
	stat := fmt.Sprintf("%d (%s) %s %s%d 0\n", p.PID, p.Name, cmp.Or(p.State, "S"), strings.Repeat("0 ", 18), p.Started)
	files := map[string]string{
		"stat":    stat,
		"cmdline": p.CommandLine,
		"status":  fmt.Sprintf("Uid:\t%d\n", p.UID),
		"cgroup":  "0::" + cmp.Or(p.Cgroup, "/") + "\n",
		"environ": strings.ReplaceAll(p.Environment, " ", "\x00"),
	}
	for name, text := range files {
		path := proc.Path(p.PID, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o644))
	}
}

// Remove ends a process.
func Remove(t *testing.T, proc workload.Proc, pid int) {
	t.Helper()
	require.NoError(t, os.RemoveAll(proc.Path(pid, "")))
}
