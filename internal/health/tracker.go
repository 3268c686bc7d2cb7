// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Tracker follows one GPU's health. It is plain data, and its zero value knows nothing.
type Tracker struct {
	History
	// Seen says that there has been a reading, a fault or a fatal event.
	Seen bool
	// Listening says that the GPU's Xids are heard.
	Listening bool
	// Leaks says whether a defunct process has held memory for the grace period.
	Leaks gpu.Opt[bool]

	// Model, Latest and TensorActivity are for comparing GPUs. Latest is nil after a fault.
	Model          string
	Latest         gpu.Values
	TensorActivity gpu.Num
}

// History is what no new reading could tell. It is part of the stored format.
type History struct {
	// Fault is why the last poll gave no reading, if it gave none.
	Fault    gpu.Fault `json:"fault,omitzero"`
	Findings Findings  `json:"findings,omitzero"`

	// FatalXidAt is when the last fatal Xid came, unless the GPU has been reset since.
	FatalXidAt time.Time `json:"fatal_xid_at,omitzero"`
	// Recovery is what an event has said that the GPU needs, at RecoveryAt.
	Recovery   gpu.Recovery `json:"recovery,omitzero"`
	RecoveryAt time.Time    `json:"recovery_at,omitzero"`
	// Energy is the driver's last total, from EnergyAt. It falls when the GPU is reset.
	Energy   gpu.Num   `json:"energy_joules"`
	EnergyAt time.Time `json:"energy_at,omitzero"`
	// LowestPower is the least that it has been seen to draw.
	LowestPower gpu.Num `json:"lowest_watts"`
	// ResetAt is when the GPU was last reset, as far as that is known. Events from before no longer count.
	ResetAt time.Time `json:"reset_at,omitzero"`

	MIG bool `json:"mig,omitzero"`
	// MostLinks is the most NVLinks that were up together since the number of the node's GPUsInMIG last changed.
	MostLinks float64 `json:"most_nvlinks,omitzero"`
	GPUsInMIG int     `json:"gpus_in_mig,omitzero"`
	// WidestLinks holds the most PCIe lanes that it has had at each generation. Generation 0 is an unknown one.
	WidestLinks map[int]float64 `json:"widest_pcie_links,omitzero"`
	// DefunctSince says, by PID, since when a defunct process has held memory.
	DefunctSince map[int]time.Time `json:"defunct_since,omitzero"`
}

// Observation is a full reading, and what is needed to judge it.
type Observation struct {
	Device  gpu.Device
	Reading *gpu.Reading
	// Others are the node's other GPUs.
	Others []*Tracker
	// SlotWidth is the most PCIe lanes that the port above the GPU has.
	SlotWidth gpu.Num
	// HearsKernelLog says that Xids are heard there, whatever the source does.
	HearsKernelLog bool
}

// AddFault records that the GPU gave no reading. What its last one said is no longer known.
func (t *Tracker) AddFault(fault gpu.Fault) {
	t.Seen = true
	t.Fault = fault
	t.Latest = nil
}

// AddFatalXid records an Xid that fails the GPU until it is reset.
func (t *Tracker) AddFatalXid(at time.Time) {
	if at.After(t.ResetAt) && at.After(t.FatalXidAt) {
		t.Seen = true
		t.FatalXidAt = at
	}
}

// AddRecovery records what the driver says, in an event, that the GPU needs.
func (t *Tracker) AddRecovery(at time.Time, recovery gpu.Recovery) {
	if recovery == gpu.OtherRecovery || !at.After(t.ResetAt) || at.Before(t.RecoveryAt) {
		return
	}
	t.Recovery = recovery
	t.RecoveryAt = at
	t.Seen = t.Seen || recovery != gpu.NoRecovery
}

// addReset forgets the events up to a reset.
func (t *Tracker) addReset(at time.Time) {
	t.ResetAt = at
	if !t.FatalXidAt.After(at) {
		t.FatalXidAt = time.Time{}
	}
	if !t.RecoveryAt.After(at) {
		t.Recovery = gpu.NoRecovery
	}
}

// Clear forgets the events up to a time, and the links that the GPU has had. What a reading shows will come back.
func (t *Tracker) Clear(at time.Time) {
	if at.After(t.ResetAt) {
		t.addReset(at)
	}
	t.MostLinks = 0
	t.WidestLinks = nil
}

// AddDefunct takes the PIDs of the defunct processes that hold memory now. They are unknown without a whole list.
func (t *Tracker) AddDefunct(now time.Time, pids gpu.Opt[[]int], cfg *Config) {
	t.Leaks = gpu.When(pids.OK, false)
	if !pids.OK {
		return
	}
	before := t.DefunctSince
	t.DefunctSince = nil
	if len(pids.V) > 0 {
		t.DefunctSince = map[int]time.Time{}
	}
	for _, pid := range pids.V {
		since, known := before[pid]
		if !known {
			since = now
		}
		t.DefunctSince[pid] = since
		t.Leaks.V = t.Leaks.V || now.Sub(since) >= cfg.GracePeriod
	}
}

// AddReading takes in a full reading.
func (t *Tracker) AddReading(now time.Time, o *Observation, cfg *Config) {
	r := o.Reading
	if power := r.Values[gpu.Power]; power.V > 0 {
		t.LowestPower = gpu.Some(min(power.V, t.LowestPower.Or(power).V))
	}
	if at := t.resetShownBy(now, r.Values); at.OK && at.V.After(t.ResetAt) {
		t.addReset(at.V)
		t.Findings.RestartGracePeriods()
	}
	t.Seen = true
	t.Fault = gpu.NoFault
	t.Listening = r.Listening || o.HearsKernelLog
	t.MIG = r.MIG
	t.Model = o.Device.Name
	t.Latest = r.Values
	t.TensorActivity = r.Activity.Mean(gpu.TensorActive)
	if energy := r.Values[gpu.EnergyTotal]; energy.OK {
		t.Energy = energy
		t.EnergyAt = now
	}
	t.rememberLinks(o.Others)

	e := &examination{Observation: o, own: t, peers: t.peersAmong(o.Others)}
	for i := range checks {
		c := &checks[i]
		t.Findings.update(now, c.reason, c.examine(e), c.wait, cfg.GracePeriod)
	}
}

func (t *Tracker) rememberLinks(others []*Tracker) {
	inMIG := int(gpu.Flag(t.MIG))
	for _, other := range others {
		inMIG += int(gpu.Flag(other.MIG))
	}
	if inMIG != t.GPUsInMIG {
		t.GPUsInMIG = inMIG
		t.MostLinks = 0
	}
	t.MostLinks = max(t.MostLinks, t.Latest[gpu.NVLinksUp].V)

	if width := t.Latest[gpu.PCIeWidth]; width.OK {
		if t.WidestLinks == nil {
			t.WidestLinks = map[int]float64{}
		}
		generation := int(t.Latest[gpu.PCIeGeneration].V)
		t.WidestLinks[generation] = max(t.WidestLinks[generation], width.V)
	}
}

func (t *Tracker) peersAmong(others []*Tracker) []*Tracker {
	peers := make([]*Tracker, 0, len(others))
	for _, other := range others {
		if other.Latest != nil && other.Model == t.Model && t.Model != "" {
			peers = append(peers, other)
		}
	}
	return peers
}

// Status is the GPU's health now.
func (t *Tracker) Status(cfg *Config) Status {
	if !t.Seen {
		return Status{}
	}
	s := Status{State: gpu.Healthy, Issues: make([]Issue, 0, len(checks))}
	if t.Fault != gpu.NoFault { // Its reason may be ignored.
		s.State = gpu.Unknown
	}
	for i := range checks {
		c := &checks[i]
		if f, known := t.findingOf(c); known {
			s.add(Issue{Reason: c.reason, State: c.state, Active: f.Active, Pending: f.pending(), Meaning: c.meaning, Remedy: c.remedy}, cfg)
		}
	}
	return s
}

// findingOf knows nothing about a reason for which nothing was listening.
func (t *Tracker) findingOf(c *check) (f Finding, known bool) {
	switch {
	case t.wasReported(c):
		return Finding{Active: true}, true
	case c.reason == fatalXid:
		return Finding{}, t.Listening
	case c.fields == nil && c.evidence == nil: // Only its fault can prove it.
		return Finding{}, true
	case t.Fault != gpu.NoFault:
		return Finding{}, false
	default:
		f, known = t.Findings[c.reason]
		return f, known
	}
}

// wasReported reports whether an event or a fault proves a reason, whatever the readings say.
func (t *Tracker) wasReported(c *check) bool {
	switch {
	case c.reason == fatalXid:
		return !t.FatalXidAt.IsZero()
	case c.reason == resetRequired && t.Recovery == gpu.ResetRecovery:
		return true
	case c.reason == rebootRequired && t.Recovery == gpu.RebootRecovery:
		return true
	default:
		return c.fault != gpu.NoFault && c.fault == t.Fault
	}
}
