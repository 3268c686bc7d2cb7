package worker

import (
	"slices"
	"sync"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// relay passes on what workers say apart from their answers: events, failed calls, and the calls of a recording.
// While one worker takes over from another, both hear each event. It is taken from the older.
type relay struct {
	sink     source.Sink
	recorder *recording.Writer

	mu sync.Mutex
	// subscribers begins with the oldest.
	subscribers []subscriber
	// unfinished holds each worker's call in progress, during a recording.
	unfinished map[*worker]recording.Entry
}

type subscriber struct {
	worker *worker
	uuids  []string
}

func (r *relay) hear(w *worker, said *reply) {
	for _, call := range said.failedCalls() {
		r.sink.CallFailed(call)
	}
	switch said.Op {
	case opListen:
		r.subscribe(w, said.UUIDs)
	case opEvents:
		events := slices.DeleteFunc(said.Events, func(e gpu.Event) bool { return r.olderHears(w, e.UUID) })
		if len(events) > 0 {
			r.sink.Events(events)
		}
	case opCallBegan:
		r.beginCall(w, *said.Entry)
	case opCallEnded:
		r.endCall(w, *said.Entry)
	default:
	}
}

func (r *relay) subscribe(w *worker, uuids []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(uuids) > 0 {
		r.subscribers = append(r.subscribers, subscriber{w, uuids})
	}
}

// listens reports whether a worker waits for the events of any GPU.
func (r *relay) listens(w *worker) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.ContainsFunc(r.subscribers, func(s subscriber) bool { return s.worker == w })
}

// olderHears reports whether an older worker hears a GPU's events, or with no UUID those of any GPU.
func (r *relay) olderHears(w *worker, uuid string) bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, s := range r.subscribers {
		if s.worker == w {
			break
		}
		if s.worker.ctx.Err() == nil && (uuid == "" || slices.Contains(s.uuids, uuid)) {
			return true
		}
	}
	return false
}

func (r *relay) beginCall(w *worker, entry recording.Entry) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.unfinished[w] = entry
}

func (r *relay) takeUnfinished(w *worker) (recording.Entry, bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	entry, found := r.unfinished[w]
	delete(r.unfinished, w)
	return entry, found
}

func (r *relay) endCall(w *worker, entry recording.Entry) {
	if entry.Function != nvml.EventSetWait {
		r.takeUnfinished(w)
	} else if r.olderHears(w, "") {
		return
	}
	r.recorder.Add(entry)
}

// recordFailure adds the call that cost a worker to the recording.
func (r *relay) recordFailure(w *worker, err *workerError) {
	entry, found := r.takeUnfinished(w)
	if !found || err.kind != hung && err.kind != crashed {
		return
	}
	entry.Took = recording.SecondsOf(r.recorder.Elapsed()) - entry.At
	entry.Outcome = recording.Crashed
	if err.kind == hung {
		entry.Outcome = recording.Hung
	}
	r.recorder.Add(entry)
}

func (r *relay) ended(w *worker) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.subscribers = slices.DeleteFunc(r.subscribers, func(s subscriber) bool { return s.worker == w })
}
