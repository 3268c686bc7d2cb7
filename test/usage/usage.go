// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package usage

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// Usage is a sum over processes. Memory is in bytes.
type Usage struct {
	CPU                  time.Duration
	Anonymous, PSS, Read float64
	Descriptors, Threads int
}

// Family returns a process and its children.
func Family(pid int) []int {
	pids := []int{pid}
	stats, _ := filepath.Glob("/proc/[0-9]*/stat")
	for _, path := range stats {
		data, _ := os.ReadFile(path) // It may have exited.
		if parentIn(string(data)) == strconv.Itoa(pid) {
			child, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, child)
		}
	}
	return pids
}

// parentIn returns the parent's PID from the text of a stat file.
func parentIn(stat string) string {
	// The program's name is in parentheses, and may hold any character. The state and the parent follow it.
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:])
	if len(fields) < 2 {
		return ""
	}
	return fields[1]
}

// Of measures processes. CPU is the time of all their threads so far, in the kernel too.
func Of(pids ...int) (u Usage, err error) {
	for _, pid := range pids {
		// This is how clock_getcpuclockid names a process's clock.
		var clock unix.Timespec
		if err := unix.ClockGettime(int32(^pid<<3|2), &clock); err != nil {
			return u, fmt.Errorf("the CPU time of process %d: %w", pid, err)
		}
		u.CPU += time.Duration(clock.Nano())
		dir := fmt.Sprint("/proc/", pid)
		memory, err := os.ReadFile(dir + "/smaps_rollup")
		if err != nil {
			return u, err
		}
		io, _ := os.ReadFile(dir + "/io") // Not every kernel counts it.
		u.Anonymous += 1024 * field(memory, "Anonymous:")
		u.PSS += 1024 * field(memory, "Pss:")
		u.Read += field(io, "rchar:")
		descriptors, _ := os.ReadDir(dir + "/fd")
		threads, _ := os.ReadDir(dir + "/task")
		u.Descriptors += len(descriptors)
		u.Threads += len(threads)
	}
	return u, nil
}

// field returns the number after a name in a file of /proc, or 0.
func field(text []byte, name string) float64 {
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name {
			value, _ := strconv.ParseFloat(fields[1], 64)
			return value
		}
	}
	return 0
}
