package node

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// maxEarly bounds the events that wait for their GPU's first reading.
const maxEarly = 1000

// hear takes in an event of the driver. While a pause begins, no event fails a GPU.
func (n *Node) hear(now time.Time, e gpu.Event, pausing bool) {
	d := n.devices[e.UUID]
	if d == nil {
		n.early = append(n.early[max(len(n.early)+1-maxEarly, 0):], e)
		return
	}
	if e.Kind == gpu.RecoveryEvent {
		if !pausing {
			d.health.AddRecovery(e.Recovery)
			n.announceEvent(now, d, "")
		}
		return
	}

	xid := n.cfg.Health.Judge(e.Xid)
	cause := d.cause
	if e.Kind == gpu.UnavailableEvent {
		xid = n.cfg.Health.JudgeUnavailable(e.Xid)
		cause = "the driver says that it can no longer be used"
	}
	if count := d.xids.Add(now, e); count > 0 {
		report := &XidReport{Xid: xid, Code: e.Xid, Count: count}
		if d.mig { // Some libraries say instance 0 where they mean none.
			report.Instance = e.Instance
		}
		report.Workload = n.ledger.SoleWorkload(e.UUID, report.Instance)
		n.events.addXid(Event{Time: now, Device: d.device, Xid: report})
	}
	if xid.Fatal() && !pausing {
		d.health.AddFatalXid()
		n.announceEvent(now, d, cause)
	}
}

// announceEvent announces a failure at once. A recovery waits for the reading that bears it out.
func (n *Node) announceEvent(now time.Time, d *deviceState, cause string) {
	if d.health.Status().State == gpu.Failed {
		n.announce(now, d, cause)
	}
}

// hearEarly takes in the events that came before their GPU's first reading.
func (n *Node) hearEarly(now time.Time) {
	early := n.early
	n.early = nil
	for _, e := range early {
		n.hear(now, e, false)
	}
}
