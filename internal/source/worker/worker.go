// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"context"
	"encoding/gob"
	"fmt"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	pingTimeout = time.Second
	// secondLook is how long after its deadline a call is looked at again. If the whole machine was paused, it has
	// returned by then.
	secondLook = 50 * time.Millisecond
	// exitTimeout is how long a killed worker gets to vanish. One that is asleep in the driver may never.
	exitTimeout = 500 * time.Millisecond
)

// worker is the supervisor's side of one worker process.
type worker struct {
	*process
	// ctx ends when the worker is to be killed.
	ctx  context.Context
	kill context.CancelFunc

	encoder *gob.Encoder
	// answers and pings hold the replies that were asked for. Both are closed when the worker's pipe is.
	answers chan reply
	pings   chan progress
	// overdue is where the worker was when a call passed its deadline.
	overdue progress
}

func (w *worker) receive(relay *relay) {
	defer close(w.answers)
	defer close(w.pings)
	defer relay.ended(w)
	defer w.replies.Close()
	decoder := gob.NewDecoder(w.replies)
	for {
		var r reply
		if decoder.Decode(&r) != nil {
			return
		}
		relay.hear(w, &r)
		switch r.Op {
		case opEvents, opCallBegan, opCallEnded:
		case opPing:
			offer(w.pings, *r.Progress)
		default:
			offer(w.answers, r)
		}
	}
}

// offer never blocks, so events keep coming. There is room for all replies that will be waited for.
func offer[T any](queue chan<- T, value T) {
	select {
	case queue <- value:
	default:
	}
}

func (w *worker) gone() bool {
	select {
	case <-w.exited:
		return true
	default:
		return false
	}
}

// lingers reports whether the worker was killed and is still there.
func (w *worker) lingers() bool { return w.ctx.Err() != nil && !w.gone() }

// stop kills the worker and waits a moment for it to go.
func (w *worker) stop() {
	w.kill()
	select {
	case <-w.exited:
	case <-time.After(exitTimeout):
	}
}

// abandon keeps a worker from making further calls. It goes on waiting for events.
func (w *worker) abandon() { w.send(request{Op: opAbandon}) }

// send sends up to maxBatch requests together, so that the worker is woken once. Each must then be awaited, in order.
func (w *worker) send(requests ...request) {
	_ = w.encoder.Encode(requests) // A broken pipe shows in the replies.
}

func (w *worker) call(req request, timeout time.Duration) (reply, *workerError) {
	w.send(req)
	return w.await(req, timeout)
}

// await waits for the reply to a request, for as long as no single call to the driver takes longer than timeout.
func (w *worker) await(req request, timeout time.Duration) (reply, *workerError) {
	r, err := w.nextAnswer(timeout)
	if err != nil {
		err.request = req
	}
	return r, err
}

func (w *worker) nextAnswer(timeout time.Duration) (reply, *workerError) {
	var last gpu.Opt[progress]
	var err *workerError
	timer := time.NewTimer(timeout)
	defer timer.Stop()
	for {
		select {
		case r, open := <-w.answers:
			return r, w.check(r, open)
		case <-w.ctx.Done():
			return reply{}, &workerError{kind: broken, reason: "the NVML worker was stopped"}
		case <-timer.C:
		}
		if err != nil {
			return reply{}, err
		}
		now := w.ping()
		err = w.diagnose(last, now, timeout)
		last = now
		if err != nil { // The reply, or the end of the pipe, may be right behind the answer to the ping.
			timer.Reset(secondLook)
		} else {
			timer.Reset(max(timeout-now.V.Age, secondLook))
		}
	}
}

func (w *worker) check(r reply, open bool) *workerError {
	switch {
	case !open:
		return w.explainEnd()
	case r.Panic != "":
		return &workerError{kind: panicked, reason: fmt.Sprintf("the NVML worker ran into a bug of this receiver (%q)", r.Panic)}
	default:
		return nil
	}
}

// diagnose compares the answers to two pings. It returns nil for a worker that is only slow.
func (w *worker) diagnose(last, now gpu.Opt[progress], timeout time.Duration) *workerError {
	switch {
	case !now.OK:
		return &workerError{kind: broken, reason: "the NVML worker stopped answering"}
	case !last.OK || last.V.Steps != now.V.Steps:
		return nil
	case now.V.Function == "":
		return &workerError{kind: broken, reason: "the NVML worker is stuck outside the driver"}
	case last.V.Age >= timeout:
		w.overdue = now.V
		return &workerError{kind: hung, function: now.V.Function, reason: fmt.Sprintf("the driver did not answer %s within %s", now.V.Function, timeout)}
	default:
		return nil
	}
}

func (w *worker) ping() gpu.Opt[progress] {
	w.send(request{Op: opPing})
	select {
	case p, open := <-w.pings:
		return gpu.Opt[progress]{V: p, OK: open}
	case <-w.ctx.Done():
	case <-time.After(pingTimeout):
	}
	return gpu.Opt[progress]{}
}

// stillHangs reports whether the call that passed its deadline has yet to return.
func (w *worker) stillHangs() bool {
	if w.ctx.Err() != nil {
		return w.lingers()
	}
	now := w.ping()
	return now.OK && now.V.Steps == w.overdue.Steps
}

// explainEnd explains a worker whose pipe has closed.
func (w *worker) explainEnd() *workerError {
	select {
	case <-w.exited:
	case <-time.After(exitTimeout):
		return &workerError{kind: broken, reason: "the NVML worker broke its pipe"}
	}
	err := &workerError{kind: crashed, reason: fmt.Sprintf("the NVML worker ended (%s)", w.exit.status)}
	if w.exit.requested {
		err.kind = broken
	}
	return err
}
