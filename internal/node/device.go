package node

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

// deviceState is what is known of a GPU apart from its measurements.
type deviceState struct {
	device gpu.Device
	// resumed says that it has not been looked at since a pause.
	resumed bool
	// answeredAt is when it last gave a core reading, or zero if the driver has failed since.
	answeredAt time.Time
	outcome

	health health.Tracker
	// status is its health as last announced.
	status health.Status
	xids   health.XidTally
}

// outcome is that of a GPU's last reading.
type outcome struct {
	fault    gpu.Fault
	cause    string
	failures []gpu.FailedCall
	gaps     []gpu.Problem
	mig      bool
}

func (n *Node) observe(now time.Time, r *gpu.Result) {
	d := n.devices[r.Device.UUID]
	if d == nil {
		d = &deviceState{}
		n.devices[r.Device.UUID] = d
	}
	d.device = r.Device.Complete(d.device)
	switch {
	case r.Fault != gpu.NoFault:
		n.observeFault(now, d, r)
	case r.Reading.Full:
		n.observeReading(now, d, &r.Reading)
	default:
		n.ledger.AddReading(now, n.observation(d.device, &r.Reading))
	}
}

func (n *Node) observeFault(now time.Time, d *deviceState, r *gpu.Result) {
	d.outcome = outcome{fault: r.Fault, cause: r.Cause, mig: d.mig}
	n.ledger.AddFault(now, d.device)
	if r.Fault.Health() != gpu.Failed {
		return
	}
	d.resumed = false
	d.health.AddFault(r.Fault)
	if r.Reading.Full {
		n.ledger.AddReading(now, n.observation(d.device, &r.Reading))
	}
	n.announce(now, d, d.cause)
}

func (n *Node) observeReading(now time.Time, d *deviceState, r *gpu.Reading) {
	if n.status.State.IsOutage() { // The poll that ends it may be long.
		n.status = gpu.Status{}
	}
	d.outcome = outcome{failures: r.Failures, gaps: r.Gaps, mig: r.MIG}
	d.resumed = false
	if r.Values.HasCoreReading() {
		d.answeredAt = now
	} else {
		d.gaps = append(d.gaps, gpu.Warn("core readings of "+d.device.UUID, d.device.String()+
			" gives none of memory, power, temperature and utilization, so its health is not known. See what nvidia-smi shows for it."))
	}
	d.health.AddReading(now, r, n.cfg.Health.GracePeriod)
	n.ledger.AddReading(now, n.observation(d.device, r))
	// A GPU that gives no core reading has not shown that it is well again.
	if r.Values.HasCoreReading() || d.health.Status().State == gpu.Failed {
		n.announce(now, d, "")
	}
}

// announce queues an event if a GPU's health has changed. One that is healthy when first seen is no news.
func (n *Node) announce(now time.Time, d *deviceState, cause string) {
	before := d.status
	d.status = d.health.Status()
	if !slices.Equal(before.Active(), d.status.Active()) {
		n.events.addChange(Event{Time: now, Device: d.device, Change: &HealthChange{Status: d.status, Previous: before.State, Cause: cause}})
	}
}

// health returns the state of each GPU that is to be reported. An answer from before since no longer counts.
func (n *Node) health(since time.Time) map[string]gpu.Health {
	states := make(map[string]gpu.Health, len(n.devices))
	if n.status.State == gpu.Paused {
		return states
	}
	for uuid, d := range n.devices {
		if state := d.state(since); state == gpu.Failed || n.status.State != gpu.NoDriver {
			states[uuid] = state
		}
	}
	return states
}

// state keeps a failure until the GPU shows that it is over. Any other verdict needs an answer to stand on.
func (d *deviceState) state(since time.Time) gpu.Health {
	switch {
	case d.status.State == gpu.Failed && !d.resumed:
		return gpu.Failed
	case d.fault != gpu.NoFault:
		return d.fault.Health()
	case d.resumed || d.answeredAt.Before(since):
		return gpu.Unknown
	default:
		return d.status.State
	}
}

// describe adds to a GPU's record what is not measured.
func (d *deviceState) describe(g *account.GPU, now time.Time) {
	g.Xids = d.xids.Counts()
	g.LastXid = d.xids.Last
	if !g.Health.IsVerdict() {
		return
	}
	g.Issues = d.status.Issues
	g.HealthTime = d.answeredAt
	if g.Health == gpu.Failed {
		g.HealthTime = now
	}
}
