// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Target names a GPU or a MIG instance in whichever way a provider knows it. Its zero value names none.
type Target struct {
	// UUID is a GPU's or a MIG device's.
	UUID         string
	Minor, Index gpu.Opt[int]
	// Ordinal says that Index counts MIG devices too, in an order of the provider's own.
	Ordinal bool
	// MayBeMinor says that the provider cannot tell whether Index is that, or a minor number.
	MayBeMinor bool
	// Instance is a GPU instance's id, and Placement its first memory slice.
	Instance, Placement gpu.Opt[int]
}

// find returns the device that a target names, and its GPU. That is nil if this node has none.
func (n *Node) find(t Target) (*GPU, DeviceID) {
	wholeGPU := !t.Instance.OK && !t.Placement.OK
	for i := range n.GPUs {
		g := &n.GPUs[i]
		if wholeGPU && t.isOn(g) {
			return g, DeviceID{GPU: g.Device.UUID}
		}
		for j := range g.Instances {
			if in := &g.Instances[j]; t.namesInstance(g, in) {
				return g, DeviceID{GPU: g.Device.UUID, Instance: gpu.Some(in.ID)}
			}
		}
	}
	return nil, DeviceID{}
}

// isOn reports whether a target has a GPU's UUID, minor number or index.
func (t Target) isOn(g *GPU) bool {
	if t.UUID == g.Device.UUID {
		return true
	}
	// A GPU that is gone keeps its old numbers, which another may have now.
	if g.Displaced {
		return false
	}
	byMinor := t.Minor.OK && t.Minor == g.Device.Minor
	byIndex := t.Index == gpu.Some(g.Device.Index)
	return byMinor || byIndex
}

func (t Target) namesInstance(g *GPU, in *gpu.Instance) bool {
	if t.UUID != "" && hasMIGDevice(in, t.UUID) {
		return true
	}
	byID := t.Instance == gpu.Some(in.ID)
	byPlacement := t.Placement.OK && t.Placement == in.Placement
	return t.isOn(g) && (byID || byPlacement)
}

func (t Target) isMIGUUID() bool { return strings.HasPrefix(t.UUID, "MIG-") }

func hasMIGDevice(in *gpu.Instance, uuid string) bool {
	return slices.ContainsFunc(in.Devices, func(d gpu.MIGDevice) bool { return d.UUID == uuid })
}

// undecidable reports whether a target names a device in a way that cannot be followed here.
func (n *Node) undecidable(t Target) bool {
	for i := range n.GPUs {
		g := &n.GPUs[i]
		// Whoever wrote an index down may have counted before or after the change.
		if t.Index.OK && g.Renumbered {
			return true
		}
		if t.MayBeMinor && g.Device.Minor.OK && g.Device.Minor.V != g.Device.Index {
			return true
		}
		for j := range g.Instances {
			in := &g.Instances[j]
			lacksUUID := t.isMIGUUID() && hasMIGDevice(in, "")
			lacksPlacement := t.Placement.OK && t.isOn(g) && !in.Placement.OK
			if t.Ordinal || lacksUUID || lacksPlacement {
				return true
			}
		}
	}
	return false
}

// partOf is the share of its device that a target is: less than all for one of several compute instances.
func (g *GPU) partOf(device DeviceID, t Target) gpu.Num {
	in := g.instance(device)
	if len(in.Devices) < 2 || !t.isMIGUUID() {
		return gpu.Some(1.0)
	}
	for _, d := range in.Devices {
		if d.UUID == t.UUID {
			return gpu.Ratio(d.SMCount, in.SMCount)
		}
	}
	return gpu.Num{}
}

func (g *GPU) instance(device DeviceID) gpu.Instance {
	for _, in := range g.Instances {
		if device.Instance == gpu.Some(in.ID) {
			return in
		}
	}
	return gpu.Instance{}
}

func (g *GPU) memoryOf(device DeviceID) gpu.Num {
	if device.Instance.OK {
		return g.instance(device).MemoryTotal
	}
	return g.Memory
}
