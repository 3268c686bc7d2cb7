package allocation

import (
	"fmt"
	"math"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// maxOversubscription is how many times its card's memory a slice can be before its limit counts as forged.
const maxOversubscription = 10

// settle turns one workload's claims into holdings.
func (m *merge) settle(key string, claims []Claim) {
	// Under a virtualizer the kubelet's ids name no device. Where they do, nothing has acted on the annotation.
	if slices.ContainsFunc(claims, func(c Claim) bool { return c.Authority == FromDeviceIDs && c.Target != Target{} }) {
		claims = slices.DeleteFunc(claims, func(c Claim) bool { return c.Annotated })
	}
	var top gpu.Opt[Authority]
	for i := range claims {
		c := &claims[i]
		if m.Virtualizer = m.Virtualizer || c.Mode == XGPU; c.Defect != "" {
			m.warn(c, c.Defect)
		} else {
			top = gpu.Some(max(top.V, c.Authority))
		}
	}
	m.doubt = m.doubt || !top.OK
	first := len(m.Allocations)
	for i := range claims {
		if c := &claims[i]; c.Authority == top.V && c.Defect == "" && !c.Void {
			m.hold(key, c, first)
		}
	}
	for i := range claims {
		if c := &claims[i]; c.Slots.OK {
			m.addLedger(c, first, top.V)
		}
	}
}

func (m *merge) warn(c *Claim, defect string) {
	m.Problems = append(m.Problems, gpu.Warn(c.Provider+" allocation of "+c.Workload.Key(),
		fmt.Sprintf("What %s says of %s is left out: %s.", c.Provider, c.Workload, defect)))
}

func (m *merge) hold(key string, c *Claim, first int) {
	if c.Floating != 0 || m.undecidable(c.Target) {
		m.float(key, c, first)
		return
	}
	if c.Target == (Target{}) {
		m.await(c, 1)
		return
	}
	card, place := m.find(c.Target)
	if card == nil {
		m.doubt = m.doubt || slices.ContainsFunc(m.cards, func(card GPU) bool { return card.Partial })
		m.Problems = append(m.Problems, gpu.Problem{
			Subject: c.Provider + " device of " + key, Severity: gpu.Note,
			Cause: fmt.Sprintf("%s holds a device by %s's account that the receiver does not read.", key, c.Provider),
		})
		return
	}
	places := []DeviceID{place}
	// The holder of a card that is split by MIG can work only on its instances.
	if !place.Instance.OK && len(card.Instances) > 0 && c.Mode != XGPU {
		places = nil
		for _, in := range card.Instances {
			places = append(places, DeviceID{place.GPU, gpu.Some(in.ID)})
		}
	}
	for _, place := range places {
		m.place(c, card, place, first)
	}
	if c.Target.Index.OK {
		m.after.placed[key] = append(m.after.placed[key], places...)
	}
}

// await records parts of a claim whose card is not known yet.
func (m *merge) await(c *Claim, parts int) {
	if m.doubt = true; c.Mode == XGPU {
		m.Pending += parts
	}
}

// float places a claim where its workload runs, or has run.
func (m *merge) float(key string, c *Claim, first int) {
	wanted := c.Floating
	if wanted == 0 {
		wanted = 1
	}
	for _, place := range slices.Concat(m.before.placed[key], m.host.Places(c.Workload)) {
		card := m.cardOf(place)
		if wanted == 0 || card == nil || m.holding(first, place) != nil || c.Target.Placement.OK && c.Target.Minor != card.Device.Minor {
			continue
		}
		m.place(c, card, place, first)
		m.after.placed[key] = append(m.after.placed[key], place)
		wanted--
	}
	if wanted != 0 {
		m.await(c, max(wanted, 0))
	}
}

func (m *merge) place(c *Claim, card *GPU, place DeviceID, first int) {
	h := Allocation{Workload: c.Workload, Device: place, Provider: c.Provider, Mode: c.Mode, Limits: c.Limits}
	memory := card.memoryOf(place)
	if c.Grain > 0 && memory.OK {
		h.Limits.Memory = gpu.Some(math.Floor(c.Share.V*memory.V/c.Grain) * c.Grain)
	}
	h.Share = gpu.Ratio(h.Limits.Memory.Or(c.MemoryRequest), memory).Or(gpu.Product(c.Share, card.partOf(place, c.Target)))
	if h.Share.V > maxOversubscription {
		m.warn(c, fmt.Sprintf("its memory limit is %.0f times the card's memory", h.Share.V))
		m.doubt = true
		return
	}
	if place.Instance.OK && c.Mode == Exclusive {
		h.Mode = MIG
	}
	// Several compute instances of one place make one holding.
	if have := m.holding(first, place); have == nil {
		m.Allocations = append(m.Allocations, h)
	} else if c.Mode != XGPU {
		if have.Share = gpu.Sum(have.Share, h.Share); have.Share.V > 1-1e-9 {
			have.Share.V = 1
		}
	}
}

// holding finds a place among the holdings from first on.
func (m *merge) holding(first int, place DeviceID) *Allocation {
	for i := first; i < len(m.Allocations); i++ {
		if m.Allocations[i].Device == place {
			return &m.Allocations[i]
		}
	}
	return nil
}

// addLedger gives a holding the use that its virtualizer has recorded.
func (m *merge) addLedger(c *Claim, first int, top Authority) {
	card, place := m.find(c.Target)
	if card == nil {
		return
	}
	h := m.holding(first, place)
	if c.Authority < top && (h == nil || h.Limits != c.Limits) {
		m.Problems = append(m.Problems, gpu.Warn("cache file of "+c.Workload.Key(), fmt.Sprintf(
			"The cache file of %s disagrees with its pod's annotation on a card or a limit, so the annotation is used. "+
				"Under Volcano, check xgpu.volcano_memory_factor; otherwise the container may have changed its limits.", c.Workload)))
	}
	if h == nil {
		return
	}
	u := Usage{Kept: true, Memory: gpu.Some(0.0), Compute: gpu.Some(0.0)}
	for _, s := range c.Slots.V {
		if m.live(s, c.Workload, card.Watched) {
			u.Memory, u.Compute, u.PIDs = gpu.Sum(u.Memory, s.Memory), gpu.Sum(u.Compute, s.Compute), append(u.PIDs, s.PID)
		}
	}
	h.Used = u
}

// demoteRivals deals with workloads that are each said to hold all of one place. They share it, in unknown parts.
func (m *merge) demoteRivals() {
	whole := map[DeviceID]int{}
	for i := range m.Allocations {
		if h := &m.Allocations[i]; h.Whole() {
			whole[h.Device]++
		}
	}
	for i := range m.Allocations {
		if h := &m.Allocations[i]; h.Whole() && whole[h.Device] > 1 {
			h.Mode, h.Share = TimeSlicing, gpu.Num{}
		}
	}
}
