// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// State is what an Inventory remembers. It is plain data.
type State struct {
	// GPUs holds every GPU ever seen, by UUID, so that one that vanishes can be reported under the identity it had.
	GPUs map[string]Entry
	// Unidentified holds the GPUs that could not say who they are.
	Unidentified []gpu.Position
}

// Entry is a GPU that has said who it is.
type Entry struct {
	Latest gpu.Device
	// First has the numbers with which it was first seen. Selectors go by those, so that when one GPU falls off the
	// bus and the rest are renumbered, none changes sides.
	First    gpu.Device
	Selected bool
}

func (s State) clone() State {
	gpus := make(map[string]Entry, len(s.GPUs))
	maps.Copy(gpus, s.GPUs)
	return State{GPUs: gpus, Unidentified: slices.Clone(s.Unidentified)}
}

// Inventory is consulted by a source in the course of its polls.
type Inventory struct {
	selection Selection
	state     State
	// suspended says, by canonical bus id, whether each GPU of the node is asleep.
	suspended map[string]bool
}

// New returns an Inventory that has seen no GPU.
func New(selection Selection) *Inventory {
	return &Inventory{selection: selection, state: State{GPUs: map[string]Entry{}}}
}

// Forget drops a GPU that is gone for good.
func (inv *Inventory) Forget(uuid string) { delete(inv.state.GPUs, uuid) }

// State returns a copy of what it remembers.
func (inv *Inventory) State() State { return inv.state.clone() }

// Admit takes in a GPU that has said who it is, and reports whether it is to be read.
func (inv *Inventory) Admit(d gpu.Device) bool {
	entry, seen := inv.state.GPUs[d.UUID]
	if !seen {
		entry.First = d
	}
	entry.First.Minor = entry.First.Minor.Or(d.Minor)
	entry.First.BusID = cmp.Or(entry.First.BusID, d.BusID)
	d.BusID = cmp.Or(d.BusID, entry.Latest.BusID)
	entry.Latest = d
	// A GPU that has been reported stays, even if a number that was missing then would exclude it now.
	entry.Selected = entry.Selected || inv.selection.selects(entry.First)
	inv.state.GPUs[d.UUID] = entry
	return entry.Selected
}

// Known returns the selected GPUs, in the order of their indexes.
func (inv *Inventory) Known() []gpu.Device {
	known := make([]gpu.Device, 0, len(inv.state.GPUs))
	for _, entry := range inv.state.GPUs {
		if entry.Selected {
			known = append(known, entry.Latest)
		}
	}
	slices.SortFunc(known, gpu.ByIndex)
	return known
}

// HasExcluded reports whether the node has GPUs that are not selected.
func (inv *Inventory) HasExcluded() bool { return len(inv.Known()) < len(inv.state.GPUs) }

// BusIDs returns those of all GPUs that were seen.
func (inv *Inventory) BusIDs() []string {
	var busIDs []string
	for _, entry := range inv.state.GPUs {
		if busID := gpu.CanonicalBusID(entry.Latest.BusID); busID != "" {
			busIDs = append(busIDs, busID)
		}
	}
	return busIDs
}

// SetSuspended says, by canonical bus id, whether each GPU of the node is asleep.
func (inv *Inventory) SetSuspended(suspended map[string]bool) { inv.suspended = suspended }

// Asleep reports whether a GPU is to be left alone.
func (inv *Inventory) Asleep(d gpu.Device) bool {
	return inv.anyAsleep() && inv.suspended[gpu.CanonicalBusID(d.BusID)]
}

func (inv *Inventory) anyAsleep() bool {
	for _, asleep := range inv.suspended {
		if asleep {
			return true
		}
	}
	return false
}

// AllAsleep reports whether the driver is to be left alone. Opening it wakes every GPU.
func (inv *Inventory) AllAsleep() bool {
	for _, asleep := range inv.suspended {
		if !asleep {
			return false
		}
	}
	return len(inv.suspended) > 0
}

// Listing is what a source found in a full poll.
type Listing struct {
	// Found holds the UUIDs of the GPUs for which the source gives a result itself.
	Found []string
	// Unidentified are the GPUs that are there, and did not say who they are.
	Unidentified []Unidentified
	// Absence is the fault of a known GPU that is in neither list, and AbsenceCause the reason for it.
	Absence      gpu.Fault
	AbsenceCause string
}

// Unidentified is a GPU that failed when it was asked who it is.
type Unidentified struct {
	gpu.Position
	Fault gpu.Fault
	Cause string
}

// Reconcile returns a result for each known GPU that was not found, and the state of the node.
func (inv *Inventory) Reconcile(l Listing) ([]gpu.Result, gpu.Status) {
	strangers := slices.Clone(l.Unidentified)
	var results []gpu.Result
	known := inv.Known()
	for _, d := range known {
		if slices.Contains(l.Found, d.UUID) {
			continue
		}
		result := gpu.Result{Device: d, Fault: l.Absence, Cause: l.AbsenceCause}
		if at := slices.IndexFunc(strangers, func(u Unidentified) bool { return u.Holds(d) }); at >= 0 {
			result.Fault = strangers[at].Fault
			result.Cause = strangers[at].Cause
			strangers = slices.Delete(strangers, at, at+1)
		} else if inv.Asleep(d) {
			result = gpu.Result{Device: d, Fault: gpu.Suspended}
		}
		results = append(results, result)
	}

	status := gpu.Status{State: gpu.NodeOK}
	for _, u := range append(strangers, inv.unseenSleepers()...) {
		if inv.MayAdmit(u.Position) {
			status.Unidentified = append(status.Unidentified, u.Fault.Health())
			status.Problems = append(status.Problems, u.problem())
		}
	}
	status.Problems = append(status.Problems, inv.unmatched("devices.include", inv.selection.Include)...)
	status.Problems = append(status.Problems, inv.unmatched("devices.exclude", inv.selection.Exclude)...)
	selected := len(known) + len(status.Unidentified)
	present := len(inv.state.GPUs) + len(strangers)
	if selected == 0 && present > 0 {
		status.State = gpu.NoGPU
		status.Problems = append(status.Problems, gpu.Problem{Subject: "GPUs", Cause: "devices.include and devices.exclude leave no GPU to read"})
	}
	return results, status
}

// unseenSleepers returns the GPUs that have been asleep since before the driver was opened.
func (inv *Inventory) unseenSleepers() []Unidentified {
	if !inv.AllAsleep() {
		return nil
	}
	seen := inv.BusIDs()
	var sleepers []Unidentified
	for _, busID := range slices.Sorted(maps.Keys(inv.suspended)) {
		if !slices.Contains(seen, busID) {
			sleepers = append(sleepers, Unidentified{Position: gpu.Position{BusID: busID}, Fault: gpu.Suspended})
		}
	}
	return sleepers
}

func (u Unidentified) problem() gpu.Problem {
	name := u.String()
	p := gpu.Problem{Subject: name}
	switch u.Fault {
	case gpu.Suspended:
		p.Severity = gpu.Note
		p.Cause = name + " is asleep, and is left alone until something else wakes it"
	case gpu.Denied:
		p.Cause = name + " may not be opened: " + u.Cause
		p.Remedy = "Give the collector access to its /dev/nvidia* file"
	case gpu.Unexplained:
		p.Cause = name + " is left out: " + u.Cause
	default:
		p.Severity = gpu.Error
		p.Cause = name + " cannot be identified: " + u.Cause
		p.Remedy = "Look for Xid errors in the kernel log"
	}
	return p
}
