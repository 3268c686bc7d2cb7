package worker

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// A call about one GPU can hang because another GPU holds the driver's lock, and a worker can die of any signal. So a
// GPU is stuck only if another answers while its call still hangs, and has crashed only if it also kills a probe.

// lockHandover is how long a call gets to return after another worker has shown that the driver is free.
const lockHandover = 200 * time.Millisecond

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
	waited := false
	for _, e := range s.quarantine.entries {
		if e.charge == nil {
			continue
		}
		if !waited {
			time.Sleep(lockHandover)
			waited = true
		}
		if w := e.charge.hungWorker; w == nil || w.stillHangs() {
			e.fault = e.charge.fault
			e.cause = e.charge.cause
			e.retry.Failed(longestProbeDelay)
			s.reportLeftOut(e)
		}
	}
}

// dropCharges lets go of the workers that were kept as evidence. A probe can bring a charge again.
func (s *Supervisor) dropCharges() {
	for _, e := range s.quarantine.entries {
		if e.charge != nil && e.charge.hungWorker != nil {
			s.letGo(e.charge.hungWorker)
		}
		e.charge = nil
	}
}

func (s *Supervisor) reportLeftOut(e *entry) {
	for _, d := range s.cfg.Inventory.Known() {
		if e.leftOut() && d.UUID == e.uuid {
			s.cfg.Sink.Result(gpu.Result{Device: d, Fault: e.fault, Cause: e.cause})
		}
	}
}
