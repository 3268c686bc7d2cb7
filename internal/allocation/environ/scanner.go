// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package environ

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strconv"

	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	maxProcesses = 1 << 22
	// recheckEvery is the number of scans after which a settled process is read again, in case its PID was reused.
	recheckEvery = 20
)

// Process is one of the host's processes.
type Process struct {
	PID int
	workload.Stat
	Cgroup workload.Cgroup
	// Settled says that it was the same in two scans. The first may have come between its fork and its exec.
	Settled bool
}

// Scanner lists the host's processes.
type Scanner struct {
	Proc workload.Proc
	// Follows picks the processes that are looked at in every scan.
	Follows func(*workload.Cgroup) bool

	// known holds the processes of the last scan, by PID, and found those of the scan in progress.
	known, found map[int]*Process
	// unread are the PIDs that the scan in progress has yet to read.
	unread []int
	scans  int
}

// Scan returns all processes, oldest first. If ctx ends first, the next call goes on where this one has stopped.
func (s *Scanner) Scan(ctx context.Context) ([]*Process, error) {
	if len(s.unread) == 0 {
		if err := s.begin(); err != nil {
			return nil, err
		}
	}
	for ; len(s.unread) > 0; s.unread = s.unread[1:] {
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if p := s.read(s.unread[0]); p != nil {
			s.found[p.PID] = p
		}
	}
	s.known = s.found
	return slices.SortedFunc(maps.Values(s.known), oldestFirst), nil
}

func (s *Scanner) begin() error {
	entries, err := host.ReadDir(s.Proc.Dir(), maxProcesses)
	if err != nil {
		return err
	}
	s.scans++
	s.found = make(map[int]*Process, len(entries))
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			s.unread = append(s.unread, pid)
		}
	}
	return nil
}

func oldestFirst(a, b *Process) int {
	return cmp.Or(cmp.Compare(a.Started, b.Started), cmp.Compare(a.PID, b.PID))
}

// read returns the process that has a PID, or nil if it has exited. It reads as little as it can of one that is known.
func (s *Scanner) read(pid int) *Process {
	old := s.known[pid]
	// Adding the PID spreads the rechecks over the scans.
	recheck := (pid+s.scans)%recheckEvery == 0
	reusable := old != nil && old.Settled && !recheck
	if reusable && !s.Follows(&old.Cgroup) {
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
	return &Process{PID: pid, Stat: stat, Cgroup: cgroup, Settled: unchanged}
}
