// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package environ

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	maxProcesses   = 1 << 22
	maxEnvironment = 8 << 20
	maxValue       = 4096
	// recheckEvery is the number of scans after which a settled process is read again, in case its PID was reused.
	recheckEvery = 20
)

// Process is a process, and the listed variables that it was started with.
type Process struct {
	PID int
	workload.Stat
	Cgroup    workload.Cgroup
	Variables map[string]string

	// denied says that the collector may not read its environment.
	denied bool
	// settled says that it has been read twice. The first read may have come between its fork and its exec.
	settled bool
}

// Scanner lists the host's processes.
type Scanner struct {
	Proc workload.Proc
	// Variables are read from the processes of workloads of this Kind. With none, no environment is opened.
	Kind      workload.Kind
	Variables []string

	// known holds the processes of the last scan, by PID.
	known map[int]*Process
	scans int
}

// Scan returns all processes, oldest first, and a problem if environments may not be read.
func (s *Scanner) Scan(ctx context.Context) ([]*Process, []gpu.Problem, error) {
	entries, err := host.ReadDir(s.Proc.Dir(), maxProcesses)
	if err != nil {
		return nil, nil, err
	}
	s.scans++
	known := make(map[int]*Process, len(entries))
	processes := make([]*Process, 0, len(entries))
	for _, entry := range entries {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		if p := s.read(pid); p != nil {
			known[pid] = p
			processes = append(processes, p)
		}
	}
	s.known = known
	slices.SortFunc(processes, oldestFirst)

	if slices.ContainsFunc(processes, func(p *Process) bool { return p.denied }) {
		problem := gpu.Problem{
			Subject: "environments of " + string(s.Kind) + " workloads",
			Cause:   "read_environ is on, but the collector may not read /proc/PID/environ, so idle holders are not seen",
			Remedy:  "Give it CAP_SYS_PTRACE and CAP_DAC_READ_SEARCH",
		}
		return processes, []gpu.Problem{problem}, nil
	}
	return processes, nil, nil
}

func oldestFirst(a, b *Process) int {
	return cmp.Or(cmp.Compare(a.Started, b.Started), cmp.Compare(a.PID, b.PID))
}

// read returns the process that has a PID, or nil if it has exited. It reads as little as it can of one that is known.
func (s *Scanner) read(pid int) *Process {
	old := s.known[pid]
	// Adding the PID spreads the rechecks over the scans.
	recheck := (pid+s.scans)%recheckEvery == 0
	reusable := old != nil && old.settled && !recheck
	if reusable && old.Cgroup.Kind != s.Kind {
		return old
	}

	stat, ok := s.Proc.Stat(pid)
	if !ok || stat.Zombie {
		return nil
	}
	unchanged := old != nil && old.Stat == stat
	if reusable && unchanged {
		return old
	}

	cgroup, ok := s.Proc.Cgroup(pid)
	if !ok {
		return nil
	}
	p := &Process{PID: pid, Stat: stat, Cgroup: cgroup, settled: unchanged}
	if cgroup.Kind == s.Kind && len(s.Variables) > 0 {
		environment, err := host.ReadFile(s.Proc.Path(pid, "environ"), maxEnvironment)
		p.denied = errors.Is(err, fs.ErrPermission)
		p.Variables = pick(environment, s.Variables)
		clear(environment) // It may hold secrets.
	}
	return p
}

// pick copies the named variables. Where one comes twice, the first that has a usable value counts.
func pick(environment []byte, names []string) map[string]string {
	picked := map[string]string{}
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		name, value, _ := bytes.Cut(entry, []byte("="))
		at := slices.IndexFunc(names, func(wanted string) bool { return wanted == string(name) })
		if at < 0 || len(value) > maxValue {
			continue
		}
		if picked[names[at]] == "" {
			picked[names[at]] = strings.ToValidUTF8(string(value), "?")
		}
	}
	return picked
}
