//go:build linux && cgo

package nvml

import (
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// maxPID is Linux's limit.
const maxPID = 1 << 22

var processLists = []struct {
	symbol string
	read   func(nvml.Device) ([]nvml.ProcessInfo, nvml.Return)
	// needed marks the list without which nothing is known about processes.
	needed, mps bool
}{
	{"nvmlDeviceGetComputeRunningProcesses", nvml.Device.GetComputeRunningProcesses, true, false},
	{"nvmlDeviceGetGraphicsRunningProcesses", nvml.Device.GetGraphicsRunningProcesses, false, false},
	{"nvmlDeviceGetMPSComputeRunningProcesses", nvml.Device.GetMPSComputeRunningProcesses, false, true},
}

// newest is the version of a list's symbol that go-nvml calls.
func (l *library) newest(symbol string) string {
	for _, suffix := range []string{"_v3", "_v2"} {
		if l.has(symbol + suffix) {
			return symbol + suffix
		}
	}
	return symbol
}

// garblesProcesses recognizes drivers 535 before 535.104.05 by their exports. They write 32-byte entries where 24
// are expected, which garbles the list and overruns the buffer.
func (r *Reader) garblesProcesses() bool {
	branch := r.branch()
	return (branch == 535 || branch == 0) &&
		r.lib.has("nvmlDeviceGetConfComputeMemSizeInfo") && !r.lib.has("nvmlDeviceGetRunningProcessDetailList")
}

func (d *device) readWholeGPUProcesses() {
	if d.wanted.Processes {
		d.out.Listed = d.listProcesses(d.handle, gpu.Opt[int]{})
		d.drainProcessSamples()
	}
}

// listProcesses merges the lists of a GPU or a MIG device into the reading, and reports whether they are whole.
func (d *device) listProcesses(handle nvml.Device, instance gpu.Opt[int]) bool {
	if d.garblesProcesses() {
		d.gap("processes", gpu.Warning, "has no process list: driver "+d.driver+" garbles it. Upgrade to 535.104.05 or later.")
		return false
	}
	type key struct {
		pid      int
		instance gpu.Opt[int]
	}
	whole := true
	positions := map[key]int{}
	for i, p := range d.out.Processes {
		positions[key{p.PID, p.Instance}] = i
	}
	for _, list := range processLists {
		var infos []nvml.ProcessInfo
		ret := d.ask(question{symbol: d.lib.newest(list.symbol)}, func() (ret nvml.Return) {
			infos, ret = list.read(handle)
			return ret
		})
		if ret != nvml.SUCCESS {
			whole = whole && !list.needed && ret == nvml.ERROR_NOT_SUPPORTED
			continue
		}
		for _, info := range infos {
			if info.Pid == 0 || info.Pid > maxPID {
				continue
			}
			k := key{int(info.Pid), instance}
			at, seen := positions[k]
			if !seen {
				at, positions[k] = len(d.out.Processes), len(d.out.Processes)
				d.out.Processes = append(d.out.Processes, gpu.Process{PID: k.pid, Instance: instance})
			}
			// Each list that has a process gives all of its memory.
			p := &d.out.Processes[at]
			if info.UsedGpuMemory <= gpu.MaxMemory {
				p.Memory = gpu.Some(max(p.Memory.V, float64(info.UsedGpuMemory)))
			}
			p.MPSClient = p.MPSClient || list.mps
		}
	}
	return whole
}
