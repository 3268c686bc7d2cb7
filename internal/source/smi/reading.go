// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// results returns each GPU's. Its index is its position in the document, which is right if that leaves out no GPU.
func (doc *document) results() []gpu.Result {
	var results []gpu.Result
	for i := range doc.GPUs {
		g := &doc.GPUs[i]
		r := gpu.Result{
			Device:  g.device(),
			Reading: gpu.Reading{Full: true, Values: g.values(), MIG: flag(g.MIGMode).V == 1},
		}
		r.Device.Index = i
		r.Device.Driver = cmp.Or(name(doc.Driver), name(doc.Kernel))
		r.Fault, r.Cause = g.fault()
		r.Reading.CoreFailed = !r.Reading.Values.HasCoreReading() && g.hasCoreErrors()
		g.addInstances(&r.Reading)
		if r.Fault == gpu.NoFault {
			g.addProcesses(&r.Reading)
		}
		results = append(results, r)
	}
	return results
}

func (g *gpuNode) device() gpu.Device {
	return gpu.Device{
		UUID:         name(g.UUID),
		Minor:        integer(g.Minor),
		BusID:        cmp.Or(name(g.BusID), name(g.ID)),
		Name:         name(g.Name),
		Architecture: strings.ToLower(gpu.ProductLabel(name(g.Architecture))),
		Serial:       name(g.Serial),
		Firmware:     name(g.Firmware),
	}
}

// fault goes by the values that every working GPU has.
func (g *gpuNode) fault() (gpu.Fault, string) {
	vital := strings.Join([]string{g.UUID, g.Memory.Total, g.Temperature, g.Busy}, "\n")
	switch {
	case strings.Contains(vital, lost):
		return gpu.Lost, "nvidia-smi says that the " + lost
	case strings.Contains(vital, needsReset):
		return gpu.NeedsReset, "nvidia-smi says that the " + needsReset
	case strings.Contains(g.Memory.Total, unknownError) && strings.Contains(g.Temperature, unknownError):
		return gpu.Unreadable, "nvidia-smi gives errors for its values"
	default:
		return gpu.NoFault, ""
	}
}

func (g *gpuNode) hasCoreErrors() bool {
	texts := []string{g.Memory.Total, g.Memory.Used, g.Temperature, g.Busy, g.Power.Draw, g.Power.Average, g.OldPower.Draw}
	return slices.ContainsFunc(texts, func(text string) bool {
		return strings.Contains(text, unknownError) || strings.Contains(text, shortError)
	})
}

// addInstances counts a GPU instance's memory once, though each of its compute instances repeats it.
func (g *gpuNode) addInstances(r *gpu.Reading) {
	if g.MIGDevices == nil {
		return
	}
	r.MIG = r.MIG || len(g.MIGDevices.Devices) > 0
	r.Partitioned = true
	for _, d := range g.MIGDevices.Devices[:min(len(g.MIGDevices.Devices), maxGPUs)] {
		id := integer(d.Instance)
		if !id.OK {
			r.Partitioned = false
			continue
		}
		at := slices.IndexFunc(r.Instances, func(in gpu.Instance) bool { return in.ID == id.V })
		if at < 0 {
			memory := d.Memory.values()
			at = len(r.Instances)
			r.Instances = append(r.Instances, gpu.Instance{
				ID: id.V, MemoryTotal: memory[gpu.MemoryTotal], MemoryUsed: memory[gpu.MemoryUsed], SMCount: gpu.Some(0.0),
			})
		}
		sms := integer(d.SMCount)
		part := gpu.MIGDevice{SMCount: gpu.Num{V: float64(sms.V), OK: sms.OK}}
		in := &r.Instances[at]
		in.Devices = append(in.Devices, part)
		in.SMCount = gpu.Sum(in.SMCount, part.SMCount)
	}
}

func (g *gpuNode) addProcesses(r *gpu.Reading) {
	r.Listed = g.Processes != nil && strings.TrimSpace(g.Processes.Text) == ""
	if !r.Listed {
		return
	}
	for _, p := range g.Processes.List {
		pid := integer(p.PID)
		if pid.V == 0 {
			r.Listed = false
			continue
		}
		process := gpu.Process{PID: pid.V, MPSClient: strings.Contains(p.Type, "M")}
		if memory := mebibytes.of(p.Memory); memory.V >= 0 && memory.V <= gpu.MaxMemory {
			process.Memory = memory
		}
		if r.MIG {
			process.Instance = integer(p.Instance)
		}
		r.Processes = append(r.Processes, process)
	}
}
