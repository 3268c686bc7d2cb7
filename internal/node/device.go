package node

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

// deviceState is what is known of a GPU apart from its measurements.
type deviceState struct {
	device gpu.Device
	// unknown says that it has not been looked at since a pause.
	unknown bool
	outcome

	health health.Tracker
	// status is its health as last announced.
	status  health.Status
	xids    map[int]int
	lastXid gpu.Num
}

// outcome is that of a GPU's last reading.
type outcome struct {
	fault    gpu.Fault
	cause    string
	failures []gpu.Failure
	gaps     []gpu.Problem
	mig      bool
}

func (n *Node) observe(now time.Time, r *gpu.Result) {
	d := n.devices[r.Device.UUID]
	if d == nil {
		d = &deviceState{health: health.Tracker{GracePeriod: n.cfg.Health.GracePeriod}, xids: map[int]int{}}
		n.devices[r.Device.UUID] = d
	}
	r.Device = r.Device.Complete(d.device)
	d.device, d.unknown = r.Device, false
	switch {
	case r.Fault != gpu.NoFault:
		d.outcome = outcome{fault: r.Fault, cause: r.Cause, mig: d.mig}
		if n.ledger.Fault(now, r.Device); r.Fault == gpu.Denied {
			return
		}
		if d.health.Fault(r.Fault); r.Reading.Full {
			n.ledger.Observe(now, r.Device, &r.Reading, n.owners())
		}
	case r.Reading.Full:
		d.outcome = outcome{failures: r.Reading.Failures, gaps: r.Reading.Gaps, mig: r.Reading.MIG}
		d.health.Observe(now, &r.Reading)
		n.ledger.Observe(now, r.Device, &r.Reading, n.owners())
	default:
		n.ledger.Observe(now, r.Device, &r.Reading, n.owners())
		return
	}
	n.announce(now, d)
}

// announce queues an event if a GPU's health has changed. One that is healthy when first seen is no news.
func (n *Node) announce(now time.Time, d *deviceState) {
	before := d.status
	if d.status = d.health.Status(); !slices.Equal(before.Active(), d.status.Active()) {
		n.events.addChange(Event{Time: now, Device: d.device, Change: &HealthChange{Status: d.status, Previous: before.State, Cause: d.cause}})
	}
}

// hear takes in Xids as they happen.
func (n *Node) hear(xids []gpu.Xid) {
	now, pausing := time.Now(), n.paused()
	n.mu.Lock()
	defer n.mu.Unlock()
	for _, x := range xids {
		d := n.devices[x.UUID]
		if d == nil {
			continue
		}
		d.xids[x.Code], d.lastXid = d.xids[x.Code]+x.Count, gpu.Some(float64(x.Code))
		// Some libraries say instance 0 where they mean none.
		if !d.mig {
			x.Instance = gpu.Opt[int]{}
		}
		report := &XidReport{Code: x.Code, Count: x.Count, Instance: x.Instance, Xid: n.cfg.Health.Judge(x.Code)}
		report.Workload.V, report.Workload.OK = n.ledger.SoleWorkload(x.UUID, x.Instance)
		if n.events.addXid(Event{Time: now, Device: d.device, Xid: report}); report.Fatal() && !pausing {
			d.health.Condemn()
			n.announce(now, d)
		}
	}
}

// health returns the state of each GPU about which something can be said.
func (n *Node) health() map[string]gpu.Health {
	states := make(map[string]gpu.Health, len(n.devices))
	for uuid, d := range n.devices {
		silent := d.unknown || d.fault == gpu.Denied || n.survey.State == gpu.Paused
		if !silent && (n.survey.State != gpu.NoDriver || d.status.State == gpu.Failed) {
			states[uuid] = d.status.State
		}
	}
	return states
}
