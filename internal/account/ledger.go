package account

import (
	"cmp"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Owners looks up the process that has a PID. It is nil where PIDs cannot be looked up.
type Owners func(pid int) (workload.Process, bool)

// Ledger gathers readings between snapshots, and keeps the counters that run across them.
// Its zero value is ready for use.
type Ledger struct {
	// Booted is when the node was started, or zero if that is not known.
	Booted         time.Time
	DriverCounters []gpu.Field
	meters         map[string]*meter
}

func (l *Ledger) meter(now time.Time, device gpu.Device) *meter {
	m := l.meters[device.UUID]
	if m == nil {
		if l.meters == nil {
			l.meters = map[string]*meter{}
		}
		m = newMeter(now)
		m.firstIndex, l.meters[device.UUID] = device.Index, m
	}
	m.device = device
	return m
}

// Observe adds a reading to its GPU's interval.
func (l *Ledger) Observe(now time.Time, device gpu.Device, r *gpu.Reading, owners Owners) {
	m := l.meter(now, device)
	if m.faulty = false; r.Full {
		m.addFull(now, r)
		for _, field := range l.DriverCounters {
			if value := r.Values[field]; value.OK {
				counter := m.counters[field]
				counter.observe(now, value.V, l.Booted)
				m.counters[field] = counter
			}
		}
	}
	m.presence.add(r, owners, r.Full && r.Window == 0 && m.interval.seconds == 0)
}

// Fault records that a GPU gave no reading, so that its last values do not pass for current ones.
func (l *Ledger) Fault(now time.Time, device gpu.Device) {
	m := l.meter(now, device)
	m.latest, m.presence.listed, m.faulty = nil, false, true
	m.lastRecord = nil
	m.presence.endWindow(false)
}

// Cards describes the GPUs for placing allocations.
func (l *Ledger) Cards() []allocation.GPU {
	cards := make([]allocation.GPU, 0, len(l.meters))
	for _, m := range l.meters {
		card := allocation.GPU{Device: m.device, Memory: m.capacity, Instances: m.layout, Watched: !m.presence.blind()}
		card.Partial, card.Renumbered = m.partial, m.firstIndex != m.device.Index
		for _, other := range l.meters {
			card.Displaced = card.Displaced || m.faulty && !other.faulty && other.device.Index == m.device.Index
		}
		cards = append(cards, card)
	}
	slices.SortFunc(cards, func(a, b allocation.GPU) int { return byIndex(a.Device, b.Device) })
	return cards
}

// Places returns where each workload has had processes in this interval, by the key that name gives it.
func (l *Ledger) Places(name func(workload.Identity) string) map[string][]allocation.DeviceID {
	places := map[string][]allocation.DeviceID{}
	for uuid, m := range l.meters {
		for _, u := range m.presence.uses {
			key, place := name(u.process.Workload), allocation.DeviceID{GPU: uuid, Instance: u.instance}
			if !slices.Contains(places[key], place) {
				places[key] = append(places[key], place)
			}
		}
	}
	for _, list := range places {
		slices.SortFunc(list, func(a, b allocation.DeviceID) int {
			return cmp.Or(cmp.Compare(a.GPU, b.GPU), cmp.Compare(a.Instance.V, b.Instance.V))
		})
	}
	return places
}

func byIndex(a, b gpu.Device) int {
	return cmp.Or(cmp.Compare(a.Index, b.Index), cmp.Compare(a.UUID, b.UUID))
}

// Settle ends the interval of each GPU in health, and returns their records in the order of their indexes.
// A GPU that is waiting for its turn in a slow poll keeps its last record, and its interval goes on.
func (l *Ledger) Settle(now time.Time, health map[string]gpu.Health, table allocation.Table) []GPU {
	holdings := map[string][]allocation.Allocation{}
	for _, h := range table.Allocations {
		holdings[h.Device.GPU] = append(holdings[h.Device.GPU], h)
	}
	gpus := make([]GPU, 0, len(health))
	for uuid, state := range health {
		m := l.meters[uuid]
		if m == nil {
			continue
		}
		g := m.settle(now, &table, holdings[uuid])
		g.Health = state
		gpus = append(gpus, g)
	}
	slices.SortFunc(gpus, func(a, b GPU) int { return byIndex(a.Device, b.Device) })
	return gpus
}

func (m *meter) settle(now time.Time, table *allocation.Table, holdings []allocation.Allocation) GPU {
	if m.latest == nil && m.lastRecord != nil {
		return *m.lastRecord
	}
	if m.latest != nil {
		now = m.readAt
	}
	g := m.record(now)
	s := settlement{meter: m, now: now, gpu: &g, table: table}
	s.run(holdings)
	if table.Virtualizer {
		g.XGPU = gpu.Some(sumXGPUs(&g))
	}
	m.nextInterval()
	if g.Read {
		m.lastRecord = &g
	}
	return g
}

// HasHiddenProcesses reports whether the driver keeps listing a process that cannot be looked up.
func (l *Ledger) HasHiddenProcesses() bool {
	for _, m := range l.meters {
		if m.presence.hidden {
			return true
		}
	}
	return false
}
