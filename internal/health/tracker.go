package health

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// staleAfter is how long a field's last value stands while readings lack it, so that one failed call clears nothing.
const staleAfter = 5 * time.Minute

// Tracker follows one GPU's health. Its zero value knows nothing.
type Tracker struct {
	// GracePeriod is how long a state that can pass by itself must last before it is a fault.
	GracePeriod time.Duration

	seen  bool
	fault gpu.Fault
	// verdicts holds what the fields have said about each rule, and when.
	verdicts [len(rules)]verdict
	// fatal is unknown where Xids are not heard.
	fatal gpu.Opt[bool]
	// recovery is what an event has said that the GPU needs.
	recovery gpu.Recovery
	// fabricPendingSince is zero unless the GPU is waiting for its fabric.
	fabricPendingSince time.Time

	mig       bool
	mostLinks float64
	energy    gpu.Num
}

type verdict struct {
	active gpu.Opt[bool]
	at     time.Time
}

// Fault records that the GPU gave no reading. What its last one said is no longer known.
func (t *Tracker) Fault(fault gpu.Fault) {
	t.seen, t.fault = true, fault
}

// Observe takes in a full reading.
func (t *Tracker) Observe(now time.Time, r *gpu.Reading) {
	v := r.Values
	// Nothing says that a GPU has been reset, but each of these follows one.
	restarted := v[gpu.EnergyTotal].OK && v[gpu.EnergyTotal].V < t.energy.V
	recovered := t.has(resetRequired) && v[gpu.ResetRequired] == gpu.Some(0.0) && !v.Is(gpu.RebootRequired)
	returned := (t.fault == gpu.Lost || t.fault == gpu.NeedsReset) && !v[gpu.EnergyTotal].OK
	if restarted || recovered || returned {
		t.Acquit()
	}
	t.fatal.OK = t.fatal.V || r.Listening
	// MIG turns NVLink off.
	if r.MIG != t.mig {
		t.mig, t.mostLinks = r.MIG, 0
	}
	t.seen, t.fault, t.energy, t.mostLinks = true, gpu.NoFault, v[gpu.EnergyTotal].Or(t.energy), max(t.mostLinks, v[gpu.NVLinksUp].V)

	for i, rule := range rules {
		var active gpu.Opt[bool]
		for _, field := range rule.fields {
			active = gpu.Opt[bool]{V: active.V || v.Is(field), OK: active.OK || v[field].OK}
		}
		if rule.reason == linkDown && v[gpu.NVLinksUp].OK {
			active = gpu.Some(v[gpu.NVLinksUp].V < t.mostLinks)
		}
		if rule.reason == fabricNotReady {
			active = t.judgeFabric(now, active)
		}
		if active.OK || now.Sub(t.verdicts[i].at) > staleAfter {
			t.verdicts[i] = verdict{active, now}
		}
	}
}

// judgeFabric allows for the time that a registration takes after a boot or a reset.
func (t *Tracker) judgeFabric(now time.Time, pending gpu.Opt[bool]) gpu.Opt[bool] {
	switch {
	case !pending.OK:
		return pending
	case !pending.V:
		t.fabricPendingSince = time.Time{}
		return pending
	case t.fabricPendingSince.IsZero():
		t.fabricPendingSince = now
	}
	if now.Sub(t.fabricPendingSince) < t.GracePeriod {
		return gpu.Opt[bool]{}
	}
	return pending
}

func (t *Tracker) has(reason Reason) bool {
	for i := range rules {
		if rules[i].reason == reason {
			return t.verdicts[i].active.V
		}
	}
	return false
}

// Condemn records a fatal Xid.
func (t *Tracker) Condemn() { t.seen, t.fatal = true, gpu.Some(true) }

// Require records what the driver says, in an event, that the GPU needs.
func (t *Tracker) Require(recovery gpu.Recovery) {
	if recovery != gpu.OtherRecovery {
		t.recovery = recovery
	}
	t.seen = t.seen || recovery == gpu.ResetRecovery || recovery == gpu.RebootRecovery
}

// Acquit forgets what events have said, because the GPU has been reset or its operator has had the chance to.
func (t *Tracker) Acquit() {
	t.fatal.V = false
	t.recovery = gpu.NoRecovery
}

// Status is the GPU's health now.
func (t *Tracker) Status() Status {
	if !t.seen {
		return Status{}
	}
	s := Status{State: gpu.Healthy, Issues: make([]Issue, 0, len(rules))}
	for i, rule := range rules {
		active := t.verdicts[i].active
		switch {
		case rule.reason == fatalXid:
			active = t.fatal
		case rule.reason == resetRequired && t.recovery == gpu.ResetRecovery,
			rule.reason == rebootRequired && t.recovery == gpu.RebootRecovery:
			active = gpu.Some(true)
		case rule.fault != gpu.NoFault && (rule.fields == nil || rule.fault == t.fault):
			active = gpu.Some(rule.fault == t.fault)
		case t.fault != gpu.NoFault:
			active = gpu.Opt[bool]{}
		}
		if active.OK {
			s.Issues = append(s.Issues, Issue{rule.reason, active.V, rule.meaning, rule.remedy})
		}
		if active.V && s.State == gpu.Healthy {
			s.State = rule.state
		}
	}
	return s
}
