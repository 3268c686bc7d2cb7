// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
)

const (
	callLog    = "calls"
	noInstance = math.MaxUint32
	forever    = 1e18
)

// work is a load, and whose it is.
type work struct {
	pid      int
	instance uint32
	load     Load
	// weight is its instance's share of the GPU.
	weight float64
}

type segment struct {
	work
	from, until float64
}

// stateWriter writes the lines that libnvml/state.c reads.
type stateWriter struct{ bytes.Buffer }

func (w *stateWriter) flag(name string, on bool) {
	if on {
		fmt.Fprintln(w, "value", name, 1)
	}
}

func (w *stateWriter) faults(faults []Fault) {
	for _, f := range faults {
		fmt.Fprintln(w, "fault", f.Function, f.Action, f.Argument)
	}
}

func (s *Scenario) driver() string { return cmp.Or(s.Driver, "580.65.06") }

func (n *Node) state(now float64) ([]byte, error) {
	s := &n.Scenario
	w := &stateWriter{}
	if s.Driver != "none" {
		fmt.Fprintln(w, "value driver", s.driver())
	}
	offset := s.ClockStep.Seconds()
	if !s.BootClock {
		offset += n.wallOffset
	}
	fmt.Fprintln(w, "value sample_clock_offset", offset)
	if s.NewestGPMID > 0 {
		fmt.Fprintln(w, "value newest_gpm_id", s.NewestGPMID)
	}
	if s.LogCalls {
		fmt.Fprintln(w, "value call_log", callLog)
	}
	w.flag("every_sample", s.EverySample)
	w.flag("dry_at_idle", s.DryAtIdle)
	w.flag("driver_locked", s.DriverLocked)
	w.flag("process_calls_wait", s.ProcessCallsWait)
	w.flag("wide_processes", s.WideProcesses)
	w.faults(s.Faults)
	for i := range s.GPUs {
		if s.Reversed {
			i = len(s.GPUs) - 1 - i
		}
		m, known := models[s.GPUs[i].Model]
		if !known {
			return nil, fmt.Errorf("GPU %d: model %q is not one of %v", i, s.GPUs[i].Model, slices.Sorted(maps.Keys(models)))
		}
		n.advance(i, now)
		if !s.GPUs[i].Absent {
			n.writeGPU(w, i, m)
		}
	}
	return w.Bytes(), nil
}

// processesOn returns the living processes of a GPU.
func (s *Scenario) processesOn(gpu int) (processes []Process) {
	for _, w := range s.Workloads {
		for _, p := range w.Processes {
			if p.GPU == gpu && !p.Killed {
				processes = append(processes, p)
			}
		}
	}
	return processes
}

func (g *GPU) instanceOf(p Process) (instance uint32, weight float64) {
	for _, in := range g.MIG {
		if in.ID == p.Instance {
			return uint32(in.ID), float64(in.Slices) / 7
		}
	}
	return noInstance, 1
}

// advance ends the loads that a GPU no longer has, and begins the new ones.
func (n *Node) advance(i int, now float64) {
	g := &n.Scenario.GPUs[i]
	if r, known := n.resets[i]; !known || r.count != g.Resets {
		n.resets[i] = reset{g.Resets, now}
	}
	for len(n.xidTimes[i]) < len(g.Xids) {
		n.xidTimes[i] = append(n.xidTimes[i], now)
	}
	current := []work{{0, noInstance, g.Load, 1}}
	for _, p := range n.Scenario.processesOn(i) {
		instance, weight := g.instanceOf(p)
		current = append(current, work{p.PID, instance, p.Load, weight})
	}
	for j := range n.history[i] {
		if seg := &n.history[i][j]; seg.until == forever {
			if at := slices.Index(current, seg.work); at >= 0 {
				current = slices.Delete(current, at, at+1)
			} else {
				seg.until = now
			}
		}
	}
	for _, w := range current {
		if w.load.Share > 0 {
			n.history[i] = append(n.history[i], segment{w, now, forever})
		}
	}
}

func busID(gpu int) string { return fmt.Sprintf("00000000:%02X:00.0", 0x1a+gpu) }

// kernelAddress is a GPU's bus id as /sys and /proc write it.
func kernelAddress(gpu int) string { return fmt.Sprintf("0000:%02x:00.0", 0x1a+gpu) }

// values returns a GPU's single readings, in the driver's units.
func (s *Scenario) values(i int, m model) map[string]float64 {
	values := map[string]float64{
		"minor": float64(i), "power_limit": m.peakWatts * 1e3, "throttle": 0, "throttle_supported": 0x1ff, "performance_state": 0,
		"encoder": 0, "decoder": 0, "memory_used": 0, "pcie_tx": 2000, "pcie_rx": 9000,
		"max_sm_clock": m.values["sm_clock"], "pcie_max_generation": m.values["pcie_generation"], "pcie_max_width": 16,
	}
	for _, p := range s.processesOn(i) {
		values["memory_used"] += float64(p.MemoryMiB * mib)
	}
	maps.Copy(values, m.values)
	if s.GPUs[i].MIG != nil {
		values["mig_mode"] = 1
	}
	maps.Copy(values, s.GPUs[i].Values)
	return values
}

func (n *Node) writeGPU(w *stateWriter, i int, m model) {
	s := &n.Scenario
	g := &n.Scenario.GPUs[i]
	fmt.Fprintln(w, "gpu", s.UUID(i), n.resets[i].at)
	fmt.Fprintf(w, "value name %s\nvalue serial 165000000%04d\nvalue vbios 96.00.74.00.01\nvalue bus_id %s\n", m.name, i, busID(i))
	w.flag("lost", g.Lost)
	w.faults(g.Faults)

	used := map[uint32]int{}
	for _, p := range s.processesOn(i) {
		instance, _ := g.instanceOf(p)
		used[instance] += p.MemoryMiB * mib
		fmt.Fprintln(w, "process", p.PID, instance, cmp.Or(p.Lists, "C"), uint64(p.MemoryMiB*mib))
	}
	for name, value := range s.values(i, m) {
		fmt.Fprintln(w, "value", name, value)
	}

	// The stand-in takes the first match of a field, and the last of a GPM id.
	for _, f := range slices.Concat(g.sleepingLinks(), g.Fields, m.fields(s.driver())) {
		if g.refuses(f, m) {
			continue
		}
		valueType := 1
		if f.Wide {
			valueType = 3
		}
		fmt.Fprintln(w, "field", f.ID, f.Scope, valueType, f.Value, f.PerSecond, f.PerBusySecond)
	}
	for id, value := range m.gpm {
		fmt.Fprintln(w, "gpm", id, 0, value)
	}
	for id, value := range g.GPM {
		fmt.Fprintln(w, "gpm", id, 1, value)
	}
	for _, seg := range n.history[i] {
		l := seg.load
		fmt.Fprintln(w, "load", seg.pid, seg.instance, l.Share, seg.weight, seg.from, seg.until, (l.On + l.Off).Seconds(), l.On.Seconds())
	}

	for j, x := range g.Xids {
		instance, _ := g.instanceOf(Process{Instance: x.Instance})
		fmt.Fprintln(w, "event", n.xidTimes[i][j], cmp.Or(x.Type, XidEvent), x.Code, max(x.Count, 1), instance)
	}

	// Each instance takes as many slots as it has slices, so there are empty ones in between.
	slot := 0
	for _, in := range g.MIG {
		parts := max(in.ComputeInstances, 1)
		profile := fmt.Sprintf("%dg.%dgb", in.Slices, migMemory(in.Slices)>>30)
		if parts > 1 {
			profile = fmt.Sprintf("%dc.%s", in.Slices/parts, profile)
		}
		for part := range parts {
			fmt.Fprintln(w, "mig", slot+part, in.ID, in.Slices, in.Slices/parts*m.smsPerSlice, migMemory(in.Slices), used[uint32(in.ID)],
				s.MIGUUID(i, in, part), m.name, "MIG", profile)
		}
		slot += in.Slices
	}
}
