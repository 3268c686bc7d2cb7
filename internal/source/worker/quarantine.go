// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

const (
	longestProbeDelay = time.Minute
	relapseWithin     = 10 * time.Minute
)

// symptom is why a GPU is in quarantine.
type symptom uint8

const (
	// failing is a GPU whose calls return errors. The main worker goes on asking it, and it is probed too, because a
	// library that has lost a GPU does not find it again.
	failing symptom = iota
	// blocking is a GPU whose process call hung. Such a call waits for every GPU, so this one is still read.
	blocking
	// hanging and crashing GPUs have cost a worker, and the main worker does not touch them.
	hanging
	crashing
)

// quarantine holds the GPUs that are probed apart, in workers of their own.
type quarantine struct {
	entries []*entry
	// released remembers the last stay of each GPU.
	released map[target]stay
}

// target is a GPU: by its UUID, or by its index if it failed when it was asked who it is.
type target struct {
	uuid  string
	index int
}

func targetOf(uuid string, index int) target {
	if uuid != "" {
		return target{uuid: uuid}
	}
	return target{index: index}
}

type stay struct {
	ended time.Time
	retry source.Retry
}

type entry struct {
	// uuid is empty if the GPU failed when it was asked who it is.
	uuid    string
	index   int
	symptom symptom
	// fault and cause are what is reported of a GPU that is left out.
	fault gpu.Fault
	cause string
	// lostTo is how a main worker was lost to it, if one was.
	lostTo *workerError
	// charge becomes its fault if another GPU answers in the next poll.
	charge *charge
	// shifted says that the number of GPUs has changed since its last probe, so its index may be another's now.
	shifted bool

	// last is the last worker that touched it. While that one cannot be killed, the GPU still hangs.
	last    *worker
	retry   source.Retry
	probing <-chan probeResult
	// recovered marks a GPU that the main worker has read again while its probe was running.
	recovered bool
}

// charge is a fault that lacks its proof: that the driver works for other GPUs.
type charge struct {
	fault gpu.Fault
	cause string
	// hungWorker is kept alive, to show that its call has not returned by then. It is nil for a crash.
	hungWorker *worker
}

func (e *entry) target() target { return targetOf(e.uuid, e.index) }

// leftOut reports whether the main worker must not touch the GPU.
func (e *entry) leftOut() bool { return e.symptom == hanging || e.symptom == crashing }

func (q *quarantine) find(t target) *entry {
	for _, e := range q.entries {
		if e.target() == t {
			return e
		}
	}
	return nil
}

// add puts a GPU into quarantine, or changes the symptom of one that is there.
func (q *quarantine) add(uuid string, index int, why symptom) *entry {
	e := q.find(targetOf(uuid, index))
	if e == nil {
		e = &entry{uuid: uuid}
		q.entries = append(q.entries, e)
		// One that keeps relapsing comes back ever later, since each time costs the others a worker.
		if before := q.released[e.target()]; time.Since(before.ended) < relapseWithin {
			e.retry = before.retry
			e.retry.Failed(longestProbeDelay)
		} else if why == failing {
			e.retry.Failed(longestProbeDelay)
		}
	}
	e.index = index
	e.symptom = why
	e.recovered = false
	return e
}

func (q *quarantine) release(e *entry) {
	if q.released == nil {
		q.released = map[target]stay{}
	}
	q.released[e.target()] = stay{ended: time.Now(), retry: e.retry}
	q.entries = slices.DeleteFunc(q.entries, func(other *entry) bool { return other == e })
}

// noteReading releases a failing GPU that the main worker has read again, and reports whether it was one.
func (q *quarantine) noteReading(d gpu.Device) (wasFailing bool) {
	for _, e := range []*entry{q.find(target{uuid: d.UUID}), q.find(target{index: d.Index})} {
		if e == nil || e.symptom != failing {
			continue
		}
		wasFailing = true
		e.recovered = true
		if e.probing == nil {
			q.release(e)
		}
	}
	return wasFailing
}

func (q *quarantine) countLeftOut() int {
	count := 0
	for _, e := range q.entries {
		if e.leftOut() {
			count++
		}
	}
	return count
}

func (q *quarantine) has(why symptom) bool {
	return slices.ContainsFunc(q.entries, func(e *entry) bool { return e.symptom == why })
}

// forbidsProcessCalls reports whether a process call would wait for a GPU that hangs, and hold up all other calls.
func (q *quarantine) forbidsProcessCalls() bool { return q.has(hanging) || q.has(blocking) }

func (q *quarantine) leavesOut(index int) bool {
	return slices.ContainsFunc(q.entries, func(e *entry) bool { return e.leftOut() && e.index == index })
}

func (q *quarantine) holds(w *worker) bool {
	return slices.ContainsFunc(q.entries, func(e *entry) bool { return e.last == w })
}

// unexplained returns the GPUs with a symptom for which they have not been blamed.
func (q *quarantine) unexplained(why symptom) []*entry {
	var entries []*entry
	for _, e := range q.entries {
		if e.symptom == why && e.fault == gpu.Unexplained {
			entries = append(entries, e)
		}
	}
	return entries
}

// shiftIndexes has the indexes that are left out probed at once, after GPUs have come or gone.
func (q *quarantine) shiftIndexes() {
	for _, e := range q.entries {
		if e.leftOut() {
			e.shifted = true
			e.retry = source.Retry{}
			e.last = nil
		}
	}
}

// mayHideOthers reports whether a GPU that was not found may be at an index that is left out for another's fault.
func (q *quarantine) mayHideOthers() bool {
	return slices.ContainsFunc(q.entries, func(e *entry) bool { return e.shifted })
}

// awaitProbes waits for the probes, whose context must have ended.
func (q *quarantine) awaitProbes() {
	for _, e := range q.entries {
		if e.probing != nil {
			e.last = (<-e.probing).worker
			e.probing = nil
		}
	}
}

// stillHeld returns a quarantine of only those GPUs that keep a worker from being killed.
func (q *quarantine) stillHeld() quarantine {
	var held quarantine
	for _, e := range q.entries {
		if e.last != nil && !e.last.gone() {
			held.entries = append(held.entries, e)
		}
	}
	return held
}
