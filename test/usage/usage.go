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
		if fields := strings.Fields(string(data[strings.LastIndex(string(data), ")")+1:])); len(fields) > 1 && fields[1] == strconv.Itoa(pid) {
			child, _ := strconv.Atoi(filepath.Base(filepath.Dir(path)))
			pids = append(pids, child)
		}
	}
	return pids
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
		u.Anonymous = u.Anonymous + 1024*field(memory, "Anonymous:")
		u.PSS = u.PSS + 1024*field(memory, "Pss:")
		u.Read = u.Read + field(io, "rchar:")
		descriptors, _ := os.ReadDir(dir + "/fd")
		threads, _ := os.ReadDir(dir + "/task")
		u.Descriptors = u.Descriptors + len(descriptors)
		u.Threads = u.Threads + len(threads)
	}
	return u, nil
}

func field(text []byte, name string) float64 {
	for line := range strings.Lines(string(text)) {
		if fields := strings.Fields(line); len(fields) > 1 && fields[0] == name {
			value, _ := strconv.ParseFloat(fields[1], 64)
			return value
		}
	}
	return 0
}
