package allocation

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// find returns the place that a target names, and its card; nil if this node has none.
func (m *merger) find(t Target) (*Card, Place) {
	for i := range m.cards {
		card := &m.cards[i]
		place := Place{GPU: card.Device.UUID}
		onCard := t.UUID == card.Device.UUID || t.Minor.OK && t.Minor == card.Device.Minor
		if onCard && !t.Instance.OK {
			return card, place
		}
		for _, in := range card.Instances {
			if onCard && t.Instance.V == in.ID || slices.Contains(in.UUIDs, t.UUID) {
				place.Instance = gpu.Some(in.ID)
				return card, place
			}
		}
	}
	return nil, Place{}
}

func (c *Card) instance(p Place) gpu.Instance {
	for _, in := range c.Instances {
		if p.Instance == gpu.Some(in.ID) {
			return in
		}
	}
	return gpu.Instance{}
}

func (c *Card) memoryOf(p Place) gpu.Num {
	if p.Instance.OK {
		return c.instance(p).MemoryTotal
	}
	return c.Memory
}
