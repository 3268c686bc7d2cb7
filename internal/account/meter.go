package account

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// odometers are the driver's running totals, and the signals that their differences give.
var odometers = [...]struct {
	field  gpu.Field
	signal gpu.Signal
}{
	{gpu.EnergyTotal, gpu.Energy},
	{gpu.PowerCapTotal, gpu.PowerCapTime},
	{gpu.SWThermalTotal, gpu.SWThermalTime},
	{gpu.HWThermalTotal, gpu.HWThermalTime},
	{gpu.PowerBrakeTotal, gpu.PowerBrakeTime},
	{gpu.NVLinkTxTotal, gpu.NVLinkTx},
	{gpu.NVLinkRxTotal, gpu.NVLinkRx},
}

type odometer struct {
	value gpu.Num
	at    time.Time
}

// advance returns what was added since the last value. A total that fell has started again, and one that rose
// impossibly fast is garbage: neither says how much was added.
func (o *odometer) advance(now time.Time, value float64, signal gpu.Signal) (gpu.Measure, bool) {
	m := gpu.Measure{Signal: signal, Sum: value - o.value.V, Seconds: now.Sub(o.at).Seconds()}
	ok := o.value.OK && m.Sum >= 0 && m.Sum <= signal.Max()*(m.Seconds+1)
	*o = odometer{gpu.Some(value), now}
	return m, ok
}

// interval is what was measured since the last snapshot.
type interval struct {
	// seconds and joules leave out gaps in the record, in which nobody can be charged.
	seconds   float64
	joules    gpu.Num
	activity  gpu.Activity
	instances map[int]*gpu.Activity
}

// meter is all that is kept about one GPU.
type meter struct {
	device     gpu.Device
	start      time.Time
	faulty     bool
	firstIndex int
	// capacity and layout outlast a failure, so that what is held of a failed GPU can still be told.
	capacity gpu.Num
	layout   []gpu.Instance
	// partial says that layout may lack instances.
	partial bool

	// latest is the last full reading of this interval, and readAt its time.
	latest *gpu.Reading
	readAt time.Time
	// lastRecord is that of the last interval with a reading, unless a fault has come since.
	lastRecord *GPU
	counters   map[gpu.Field]DriverCounter
	interval   interval
	presence   presence
	odometers  [len(odometers)]odometer
	totals     gpu.Activity
	// linkErrors keeps each NVLink's last count, so that the total does not fall when a link goes down.
	linkErrors []gpu.Num

	instances map[int]instanceLife
	accounts  map[tenantKey]*tenantAccount
}

type instanceLife struct {
	profile string
	start   time.Time
}

func newMeter(now time.Time) *meter {
	return &meter{start: now, counters: map[gpu.Field]DriverCounter{}, presence: presence{uses: map[useKey]*use{}}, accounts: map[tenantKey]*tenantAccount{}}
}

func (m *meter) addFull(now time.Time, r *gpu.Reading) {
	iv := &m.interval
	iv.seconds += r.Window
	for _, measure := range r.Activity {
		iv.activity.Add(measure)
	}
	if busy := busyOf(r); busy.Seconds > 0 {
		busy.Signal = gpu.Busy
		iv.activity.Add(busy)
	}
	if flops := flopUseOf(r); flops.Seconds > 0 {
		iv.activity.Add(flops)
	}
	for i, o := range odometers {
		value := r.Values[o.field]
		if r.Activity.Get(o.signal).Seconds > 0 { // GPM has counted this stretch.
			m.odometers[i] = odometer{}
		} else if value.OK {
			m.addDifference(now, r, &m.odometers[i], value.V, o.signal)
		}
	}
	for _, in := range r.Instances {
		if iv.instances == nil {
			iv.instances = map[int]*gpu.Activity{}
		}
		rebuilt := !slices.ContainsFunc(m.layout, func(old gpu.Instance) bool { return old.ID == in.ID && old.Profile == in.Profile })
		if iv.instances[in.ID] == nil || rebuilt {
			iv.instances[in.ID] = &gpu.Activity{}
		}
		for _, measure := range in.Activity {
			iv.instances[in.ID].Add(measure)
		}
	}
	m.sumLinkErrors(r)
	m.readAt = now
	m.latest, m.capacity = r, r.Values[gpu.MemoryTotal].Or(m.capacity)
	m.updateLayout(r)
}

// updateLayout keeps the instances that a partial list lacks, without their readings.
func (m *meter) updateLayout(r *gpu.Reading) {
	before := m.layout
	m.layout, m.partial = slices.Clip(r.Instances), r.MIG && !r.Partitioned
	for _, old := range before {
		if m.partial && !slices.ContainsFunc(r.Instances, func(in gpu.Instance) bool { return in.ID == old.ID }) {
			old.MemoryUsed, old.Activity = gpu.Num{}, nil
			m.layout = append(m.layout, old)
		}
	}
}

func (m *meter) sumLinkErrors(r *gpu.Reading) {
	var sum gpu.Num
	for link, count := range r.LinkErrors {
		if link == len(m.linkErrors) {
			m.linkErrors = append(m.linkErrors, count)
		}
		m.linkErrors[link] = count.Or(m.linkErrors[link])
		sum = gpu.SumKnown(sum, m.linkErrors[link])
	}
	if sum.OK {
		r.Values.Set(gpu.NVLinkErrors, sum.V)
	}
}

func (m *meter) addDifference(now time.Time, r *gpu.Reading, o *odometer, value float64, signal gpu.Signal) {
	added, ok := o.advance(now, value, signal)
	if !ok {
		m.interval.activity.Add(gpu.Measure{Signal: signal}) // The counter is reported all the same.
		return
	}
	if signal == gpu.PowerCapTime {
		added.Sum = min(added.Sum, cappableShare(r)*added.Seconds)
	}
	m.interval.activity.Add(added)
	// A difference that reaches back past this reading's window covers time for which no split is known.
	if signal == gpu.Energy && r.Window > 0 && added.Seconds < r.Window*1.5 {
		m.interval.joules = gpu.SumKnown(m.interval.joules, gpu.Some(added.Sum))
	}
}

// record returns the device's own part of the interval's record, and adds the interval to the counters.
func (m *meter) record(now time.Time) GPU {
	g := GPU{Device: m.device, Start: m.start, Time: now, Read: m.latest != nil, CounterStarts: map[gpu.Field]time.Time{}}
	for field, counter := range m.counters {
		g.CounterStarts[field] = counter.Start
	}
	for _, measure := range m.interval.activity {
		if total := m.totals.Add(measure); g.Read {
			g.Totals = append(g.Totals, total)
		}
	}
	if g.Read {
		g.Values, g.Activity = m.latest.Values, m.interval.activity
	}
	g.Values.SetKnown(gpu.MemoryTotal, m.capacity)
	if !g.Read {
		return g
	}
	if g.Busy = g.Activity.Mean(gpu.Busy); !m.latest.MIG {
		g.Busy = g.Busy.Or(g.Values[gpu.LatestBusy])
	}

	lives := make(map[int]instanceLife, len(m.layout))
	for _, in := range m.layout {
		life, known := m.instances[in.ID]
		// An id that has passed to an instance of another shape rests for one interval, so that the old one can end.
		if known && life.profile != in.Profile {
			continue
		}
		if !known {
			life = instanceLife{in.Profile, now}
		}
		lives[in.ID] = life
		if activity := m.interval.instances[in.ID]; activity != nil {
			in.Activity = *activity
		}
		g.Instances = append(g.Instances, Instance{Instance: in, Start: life.start})
	}
	m.instances = lives
	return g
}

func (m *meter) nextInterval() {
	m.latest, m.interval = nil, interval{}
	m.presence.nextInterval()
}
