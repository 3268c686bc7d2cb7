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
	// A process of no interest is read again once in this many scans, in case its PID was reused between two.
	recheckEvery = 20
)

// Process is a process, and the listed variables that it was started with.
type Process struct {
	PID int
	workload.Stat
	Cgroup    workload.Cgroup
	Variables map[string]string

	denied bool
	// reads counts its readings. A new process is read twice, since the first may come between its fork and its exec.
	reads int
}

// Scanner lists the host's processes.
type Scanner struct {
	Proc workload.Proc
	// Variables are read from the processes of workloads of this Kind. With none, no environment is opened.
	Kind      workload.Kind
	Variables []string

	known map[int]*Process
	round int
}

// Scan returns all processes, oldest first, and a problem if environments may not be read.
func (s *Scanner) Scan(ctx context.Context) ([]*Process, []gpu.Problem, error) {
	entries, err := host.ReadDir(s.Proc.Dir(), maxProcesses)
	if err != nil {
		return nil, nil, err
	}
	s.round++
	known, processes := make(map[int]*Process, len(entries)), make([]*Process, 0, len(entries))
	for _, entry := range entries {
		if ctx.Err() != nil {
			return nil, nil, ctx.Err()
		}
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if p := s.read(pid); p != nil {
				known[pid], processes = p, append(processes, p)
			}
		}
	}
	s.known = known
	slices.SortFunc(processes, func(a, b *Process) int { return cmp.Or(cmp.Compare(a.Started, b.Started), cmp.Compare(a.PID, b.PID)) })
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

func (s *Scanner) read(pid int) *Process {
	old := s.known[pid]
	settled := old != nil && old.reads > 1 && (pid+s.round)%recheckEvery != 0
	if settled && old.Cgroup.Kind != s.Kind {
		return old
	}
	stat, ok := s.Proc.Stat(pid)
	if !ok || stat.Zombie {
		return nil
	}
	p := &Process{PID: pid, Stat: stat, reads: 1}
	if old != nil && old.Stat == stat {
		if settled {
			return old
		}
		p.reads = 2
	}
	if p.Cgroup, ok = s.Proc.Cgroup(pid); !ok {
		return nil
	}
	if p.Cgroup.Kind == s.Kind && len(s.Variables) > 0 {
		data, err := host.ReadFile(s.Proc.Path(pid, "environ"), maxEnvironment)
		p.Variables, p.denied = pick(data, s.Variables), errors.Is(err, fs.ErrPermission)
		clear(data)
	}
	return p
}

// pick copies the named variables. Where one comes twice the first counts, as it does for the process.
func pick(environment []byte, names []string) map[string]string {
	picked := map[string]string{}
	for entry := range bytes.SplitSeq(environment, []byte{0}) {
		name, value, _ := bytes.Cut(entry, []byte("="))
		at := slices.IndexFunc(names, func(wanted string) bool { return wanted == string(name) })
		if at >= 0 && len(value) <= maxValue && picked[names[at]] == "" {
			picked[names[at]] = strings.ToValidUTF8(string(value), "?")
		}
	}
	return picked
}
