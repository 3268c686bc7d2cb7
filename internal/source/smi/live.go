// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"context"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

const (
	// freeFailures is how many polls in a row may fail before the next is put off.
	freeFailures    = 3
	longestRunDelay = time.Minute

	// A GPU that makes the whole program fail is tried again this often. One that makes it hang costs the others more.
	retryDeadEvery  = 30 * time.Second
	retryStuckEvery = 5 * time.Minute
)

// live runs the program, and spaces out the runs while it keeps failing.
type live struct {
	program program

	failures int
	retry    source.Retry
	err      error

	// dead holds the GPUs that the program cannot read. They are left out of runs until retryDead.
	dead      []inventory.Unidentified
	retryDead time.Time
}

// read asks about the node. wanted are the GPUs that are known to be needed, and spareOthers says that the rest
// should be left alone.
func (l *live) read(ctx context.Context, wanted []gpu.Device, spareOthers bool) (report, error) {
	if !l.retry.Due() {
		return report{dead: l.dead}, l.err
	}
	r, err := l.ask(ctx, wanted, spareOthers)
	l.err = err
	l.dead = r.dead
	if err == nil {
		l.failures = 0
		l.retry = source.Retry{}
		return r, nil
	}
	l.failures++
	if l.failures >= freeFailures {
		l.retry.Failed(longestRunDelay)
	}
	return r, err
}

func (l *live) ask(ctx context.Context, wanted []gpu.Device, spareOthers bool) (report, error) {
	// After a failure, the GPUs that were known may not be those that are there.
	narrow := spareOthers && l.failures == 0
	if len(l.dead) > 0 {
		narrow = time.Now().Before(l.retryDead) || l.program.lingering() > 0
	}
	if narrow {
		if r, ok := l.askOnly(ctx, wanted); ok {
			return r, nil
		}
	}
	r, err := l.askAll(ctx, wanted)
	l.retryDead = time.Now().Add(retryDeadEvery)
	if slices.ContainsFunc(r.dead, func(u inventory.Unidentified) bool { return u.Fault == gpu.Stuck }) {
		l.retryDead = time.Now().Add(retryStuckEvery)
	}
	return r, err
}

// askOnly asks about those of wanted that are not dead, and reports whether that went well.
func (l *live) askOnly(ctx context.Context, wanted []gpu.Device) (report, bool) {
	var uuids []string
	for _, d := range wanted {
		if !slices.ContainsFunc(l.dead, func(u inventory.Unidentified) bool { return u.Holds(d) }) {
			uuids = append(uuids, d.UUID)
		}
	}
	if len(uuids) == 0 {
		return report{}, false
	}
	a := l.program.query(ctx, uuids...)
	if a.err != nil {
		return report{}, false
	}
	r := report{dead: l.dead, problems: a.problems}
	for _, result := range a.results {
		at := slices.IndexFunc(wanted, func(d gpu.Device) bool { return isSameGPU(d, result.Device) })
		if at >= 0 {
			result.Device.Index = wanted[at].Index
			r.results = append(r.results, result)
		}
	}
	return r, len(r.results) >= len(uuids)
}

// isSameGPU goes by the bus id for a GPU that no longer gives its UUID.
func isSameGPU(known, now gpu.Device) bool {
	return known.UUID == now.UUID || now.UUID == "" && known.BusID == now.BusID
}

func (l *live) askAll(ctx context.Context, known []gpu.Device) (report, error) {
	a := l.program.query(ctx)
	if a.err == nil && a.renumber() {
		return a.report, nil
	}
	if a.err != nil && a.fault == gpu.NoFault {
		return report{}, a.err
	}
	s := search{program: &l.program, known: known, count: a.attached}
	s.run(ctx)
	switch {
	case s.stall != nil:
		return report{dead: a.dead}, s.stall
	case len(s.results) > 0:
		s.explain(a)
		return s.report, nil
	case a.err == nil: // Indexes that may be wrong are worse than no readings.
		return report{dead: a.dead}, errLeftOut
	default:
		return report{dead: a.dead}, a.err
	}
}
