// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// A call about one GPU can hang because another GPU holds the driver's lock, and a worker can die of any signal. So a
// GPU is stuck only if another answers while its call still hangs, and has crashed only if it also kills a probe.

const (
	// lockHandover is how long a call gets to return after another worker has shown that the driver is free.
	lockHandover = 200 * time.Millisecond
	// exitHandover is the same for a worker that has been killed, which must close its devices too.
	exitHandover = 2 * time.Second
)

// isolate puts the GPU into quarantine during whose request a main worker was lost.
func (s *Supervisor) isolate(w *worker, err *workerError) {
	why := crashing
	if err.kind == hung {
		why = hanging
	}
	if err.kind == hung && err.function.LocksEveryGPU() {
		why = blocking
	}
	e := s.quarantine.add(err.request.UUID, err.request.Index, why)
	e.last = w
	e.fault = gpu.Unexplained
	e.cause = err.reason
	e.lostTo = err
	if why == hanging {
		e.charge = &charge{fault: gpu.Stuck, cause: err.reason, hungWorker: w}
	} else {
		s.letGo(w)
	}
	s.reportLeftOut(e)
}

// chargeAfterProbe notes that a probe was lost to a GPU that is left out. It reports whether that is news.
func (s *Supervisor) chargeAfterProbe(e *entry, w *worker, err *workerError) bool {
	if err == nil || !e.leftOut() || !err.mayRepeat() {
		return false
	}
	switch {
	case err.kind == hung && !err.function.LocksEveryGPU() && e.fault != gpu.Stuck:
		e.symptom = hanging
		e.charge = &charge{fault: gpu.Stuck, cause: err.reason, hungWorker: w}
	case err.kind == crashed && e.symptom == hanging: // One crash proves nothing.
		e.symptom = crashing
	case err.kind == crashed && e.fault != gpu.Crashed:
		e.charge = &charge{fault: gpu.Crashed, cause: err.reason}
	}
	return e.charge != nil
}

// proveCharges blames the GPUs that have a charge. The driver must have answered for another since those were made.
func (s *Supervisor) proveCharges() {
	var charged []*entry
	handover := lockHandover
	for _, e := range s.quarantine.entries {
		if e.charge == nil {
			continue
		}
		charged = append(charged, e)
		if e.charge.hungWorker != nil && e.charge.hungWorker.lingers() {
			handover = exitHandover
		}
	}
	if len(charged) > 0 {
		time.Sleep(handover)
	}
	for _, e := range charged {
		w := e.charge.hungWorker
		if w == nil || w.stillHangs() {
			e.fault = e.charge.fault
			e.cause = e.charge.cause
			e.retry.Failed(longestProbeDelay)
			s.reportLeftOut(e)
		}
		e.charge = nil
		if w != nil {
			s.letGo(w)
		}
	}
}

// dropCharges lets go of the workers that were kept as evidence, since a probe can bring a charge again. No probe runs
// beside a worker that cannot be killed, so that one's charge stands.
func (s *Supervisor) dropCharges() {
	for _, e := range s.quarantine.entries {
		if e.charge == nil {
			continue
		}
		w := e.charge.hungWorker
		if w != nil && !w.lingers() {
			s.letGo(w)
		}
		if w == nil || !w.lingers() {
			e.charge = nil
		}
	}
}

func (s *Supervisor) reportLeftOut(e *entry) {
	for _, d := range s.cfg.Inventory.Known() {
		if e.leftOut() && d.UUID == e.uuid {
			s.cfg.Sink.Result(gpu.Result{Device: d, Fault: e.fault, Cause: e.cause})
		}
	}
}
