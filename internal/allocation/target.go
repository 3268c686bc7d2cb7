package allocation

import (
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// find returns the place that a target names, and its card; nil if this node has none.
func (m *merge) find(t Target) (*GPU, DeviceID) {
	for i := range m.cards {
		card := &m.cards[i]
		place, onCard := DeviceID{GPU: card.Device.UUID}, t.isOn(card)
		if onCard && !t.Instance.OK && !t.Placement.OK {
			return card, place
		}
		for _, in := range card.Instances {
			named := t.Instance == gpu.Some(in.ID) || t.Placement.OK && t.Placement == in.Placement
			if onCard && named || t.UUID != "" && slices.ContainsFunc(in.Devices, func(d gpu.MIGDevice) bool { return d.UUID == t.UUID }) {
				place.Instance = gpu.Some(in.ID)
				return card, place
			}
		}
	}
	return nil, DeviceID{}
}

func (t Target) isOn(card *GPU) bool {
	// A GPU that is gone keeps its old numbers, which another may have now.
	numbered := t.Minor.OK && t.Minor == card.Device.Minor || t.Index == gpu.Some(card.Device.Index)
	return t.UUID == card.Device.UUID || numbered && !card.Displaced
}

// undecidable reports whether a target names a device in a way that cannot be followed here.
func (m *merge) undecidable(t Target) bool {
	return slices.ContainsFunc(m.cards, func(card GPU) bool {
		// Whoever wrote an index down may have counted before or after the change.
		return t.Index.OK && card.Renumbered || slices.ContainsFunc(card.Instances, func(in gpu.Instance) bool {
			nameless := slices.ContainsFunc(in.Devices, func(d gpu.MIGDevice) bool { return d.UUID == "" })
			return nameless && strings.HasPrefix(t.UUID, "MIG-") || t.Ordinal || t.Placement.OK && t.isOn(&card) && !in.Placement.OK
		})
	})
}

// cardOf returns the card of a place, or nil if the place is gone.
func (m *merge) cardOf(p DeviceID) *GPU {
	card, _ := m.find(Target{UUID: p.GPU, Instance: p.Instance})
	return card
}

// partOf is the share of its place that a target is: less than all for one of several compute instances.
func (c *GPU) partOf(p DeviceID, t Target) gpu.Num {
	in := c.instance(p)
	if len(in.Devices) < 2 || !strings.HasPrefix(t.UUID, "MIG-") {
		return gpu.Some(1.0)
	}
	for _, d := range in.Devices {
		if d.UUID == t.UUID {
			return gpu.Ratio(d.SMCount, in.SMCount)
		}
	}
	return gpu.Num{}
}

func (c *GPU) instance(p DeviceID) gpu.Instance {
	for _, in := range c.Instances {
		if p.Instance == gpu.Some(in.ID) {
			return in
		}
	}
	return gpu.Instance{}
}

func (c *GPU) memoryOf(p DeviceID) gpu.Num {
	if p.Instance.OK {
		return c.instance(p).MemoryTotal
	}
	return c.Memory
}
