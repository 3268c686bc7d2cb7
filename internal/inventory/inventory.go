// Package inventory knows which GPUs should be on the node, and explains those that a source did not find. It does no I/O.
package inventory

import (
	"cmp"
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Inventory holds every selected GPU ever seen, so that one that vanishes can be reported under the identity it had.
type Inventory struct {
	selection *gpu.Selection
	known     map[string]gpu.Device
	// excluded holds the GPUs that were seen and are not selected.
	excluded map[string]gpu.Device
	// suspended says, by canonical bus id, whether each GPU of the node is asleep.
	suspended map[string]bool
}

// New returns an empty Inventory.
func New(selection *gpu.Selection) *Inventory {
	return &Inventory{selection: selection, known: map[string]gpu.Device{}, excluded: map[string]gpu.Device{}}
}

// Admit takes in a GPU that has said who it is, and reports whether it is to be read.
func (inv *Inventory) Admit(d gpu.Device) bool {
	if !inv.selection.Admits(d) {
		inv.excluded[d.UUID] = d
		return false
	}
	d.BusID = cmp.Or(d.BusID, inv.known[d.UUID].BusID)
	inv.known[d.UUID] = d
	delete(inv.excluded, d.UUID)
	return true
}

// Known returns the selected GPUs, in the order of their indexes.
func (inv *Inventory) Known() []gpu.Device {
	return slices.SortedFunc(maps.Values(inv.known), func(a, b gpu.Device) int {
		return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.UUID, b.UUID))
	})
}

// MayAdmit reports whether a GPU that has not said who it is could be one that is to be read.
func (inv *Inventory) MayAdmit(at gpu.Position) bool { return inv.selection.MayAdmit(at) }

// HasExcluded reports whether the node has GPUs that are not selected.
func (inv *Inventory) HasExcluded() bool { return len(inv.excluded) > 0 }

// BusIDs returns those of all GPUs that were seen.
func (inv *Inventory) BusIDs() []string {
	var busIDs []string
	for _, devices := range []map[string]gpu.Device{inv.known, inv.excluded} {
		for _, d := range devices {
			if busID := gpu.CanonicalBusID(d.BusID); busID != "" {
				busIDs = append(busIDs, busID)
			}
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
	for _, d := range inv.Known() {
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
		if inv.selection.MayAdmit(u.Position) {
			status.Unidentified = append(status.Unidentified, u.Fault.Health())
			status.Problems = append(status.Problems, u.problem())
		}
	}
	status.Problems = append(status.Problems, inv.selection.Problems()...)
	if len(inv.known)+len(status.Unidentified) == 0 && len(inv.excluded)+len(strangers) > 0 {
		status.State = gpu.NoGPU
		status.Problems = append(status.Problems, gpu.NoneSelected())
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
