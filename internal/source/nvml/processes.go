// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// maxPID is Linux's limit.
const maxPID = 1 << 22

var processLists = []Function{GetComputeRunningProcesses, GetGraphicsRunningProcesses, GetMPSComputeRunningProcesses}

func isPID(pid uint32) bool { return pid > 0 && pid <= maxPID }

// garblesProcesses recognizes drivers 535 before 535.104.05 by their exports. They write 32-byte entries where 24
// are expected, which garbles the list and overruns the buffer.
func (r *Reader) garblesProcesses() bool {
	if !r.driver.Has(GetConfComputeMemSizeInfo) || r.driver.Has(GetRunningProcessDetailList) {
		return false
	}
	v := parseVersion(r.version)
	return len(v) == 0 || v[0] == 535
}

// listProcesses merges the lists of a GPU or a MIG device into the reading, and reports whether they are whole.
func (d *device) listProcesses(handle Handle, instance gpu.Opt[int]) bool {
	if d.garblesProcesses() {
		d.gap(gpu.Problem{Subject: "processes", Cause: "has no process list: driver " + d.version + " garbles it", Remedy: "Upgrade to 535.104.05 or later"})
		return false
	}
	// An earlier compute instance of the same GPU instance may have listed a process too.
	positions := map[int]int{}
	for i, p := range d.out.Processes {
		if p.Instance == instance {
			positions[p.PID] = i
		}
	}
	whole := true
	for _, list := range processLists {
		answer, ok := d.getFrom(handle, list)
		canDoWithout := answer.Return == NotSupported && list != GetComputeRunningProcesses
		whole = whole && (ok || canDoWithout)
		for _, entry := range answer.Processes {
			if !isPID(entry.PID) {
				continue
			}
			pid := int(entry.PID)
			if _, seen := positions[pid]; !seen {
				positions[pid] = len(d.out.Processes)
				d.out.Processes = append(d.out.Processes, gpu.Process{PID: pid, Instance: instance})
			}
			p := &d.out.Processes[positions[pid]]
			// Each list that has a process gives all of its memory.
			if entry.Memory <= gpu.MaxMemory {
				p.Memory = gpu.Some(max(p.Memory.V, float64(entry.Memory)))
			}
			p.MPSClient = p.MPSClient || list == GetMPSComputeRunningProcesses
		}
	}
	return whole
}
