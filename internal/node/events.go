package node

import (
	"context"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	// foldFor is how long the repeats of an Xid are gathered into one record. Its first report goes at once.
	foldFor = 5 * time.Second
	// maxChanges bounds the changes of health that wait for a slow pipeline. The oldest go first.
	maxChanges = 4096
)

// Event is something that happened to a GPU. It has either an Xid or a Change.
type Event struct {
	Time   time.Time
	Device gpu.Device
	Xid    *XidReport
	Change *HealthChange
}

// XidReport stands for one or more Xids of one code.
type XidReport struct {
	health.Xid
	Code, Count int
	Instance    gpu.Opt[int]
	// Workload is known where only one can have been there.
	Workload gpu.Opt[workload.Identity]
}

// HealthChange is a change of a GPU's state or of its reasons.
type HealthChange struct {
	health.Status
	// Previous is empty for a GPU that was not seen before.
	Previous gpu.Health
	// Cause is the driver's error, if it gave one.
	Cause string
}

type xidKey struct {
	uuid     string
	instance gpu.Opt[int]
	code     int
}

// fold is an Xid that was reported lately.
type fold struct {
	// waiting holds the repeats since then, if any, and due is when they may go.
	waiting *Event
	due     time.Time
}

// eventQueue holds events until they are taken. It never blocks the sampler, and does not grow with a storm.
type eventQueue struct {
	wanted  bool
	changes []Event
	folds   map[xidKey]*fold
	added   chan struct{}
}

func newEventQueue(wanted bool) eventQueue {
	return eventQueue{wanted: wanted, folds: map[xidKey]*fold{}, added: make(chan struct{}, 1)}
}

func (q *eventQueue) wake() {
	select {
	case q.added <- struct{}{}:
	default:
	}
}

func (q *eventQueue) addChange(e Event) {
	if q.wanted {
		q.changes = append(q.changes[max(len(q.changes)+1-maxChanges, 0):], e)
		q.wake()
	}
}

func (q *eventQueue) addXid(e Event) {
	if !q.wanted {
		return
	}
	key := xidKey{e.Device.UUID, e.Xid.Instance, e.Xid.Code}
	if q.folds[key] == nil {
		q.folds[key] = &fold{}
	}
	if f := q.folds[key]; f.waiting == nil {
		f.waiting = &e
	} else if x := f.waiting.Xid; x.Workload.V.Key() == e.Xid.Workload.V.Key() && e.Xid.Workload.OK {
		x.Count += e.Xid.Count
	} else {
		x.Count, x.Workload = x.Count+e.Xid.Count, gpu.Opt[workload.Identity]{}
	}
	q.wake()
}

// take returns the events that are due, or all of them, oldest first. folding says that more may fall due.
func (q *eventQueue) take(now time.Time, all bool) (events []Event, folding bool) {
	for key, f := range q.folds {
		switch {
		case now.Before(f.due) && !all:
		case f.waiting == nil:
			delete(q.folds, key)
		default:
			events, f.waiting, f.due = append(events, *f.waiting), nil, now.Add(foldFor)
		}
	}
	events, q.changes = append(events, q.changes...), nil
	slices.SortStableFunc(events, func(a, b Event) int { return a.Time.Compare(b.Time) })
	return events, len(q.folds) > 0
}

// NextEvents waits for events. When ctx ends it returns all that are left, which may be none.
func (n *Node) NextEvents(ctx context.Context) (Identity, []Event) {
	for {
		n.mu.Lock()
		ended := ctx.Err() != nil
		events, folding := n.events.take(time.Now(), ended)
		if len(events) > 0 || ended {
			defer n.mu.Unlock()
			return n.identity(), events
		}
		n.mu.Unlock()
		var due <-chan time.Time
		if folding {
			due = time.After(foldFor / 10)
		}
		select {
		case <-ctx.Done():
		case <-n.events.added:
		case <-due:
		}
	}
}
