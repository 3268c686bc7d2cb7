// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/test/usage"
)

const (
	gib = 1 << 30
	// timeout is for a scrape, a question or nvidia-smi, so that one that hangs does not cost the later phases.
	timeout = 20 * time.Second
)

// check is one run.
type check struct {
	collector, library, smi, root string
	index                         int
	// interval is the collector's. Everything else is timed in multiples of it.
	interval    time.Duration
	startLoader func(ctx context.Context, uuid string) (loader, error)

	loaders  [2]loader
	evidence *evidence
}

// step is a phase, and what else is done during it.
type step struct {
	name  string
	loads []load
	// compare runs nvidia-smi meanwhile.
	compare   bool
	questions []question
}

// work is a steady load that lasts so many intervals.
func (c *check) work(kind string, intervals float64) load {
	return load{Kind: kind, Seconds: intervals * c.interval.Seconds()}
}

// pulse is matrix products for a part of each period. Its times are in intervals.
func (c *check) pulse(intervals, period, from, until float64, hold int64) load {
	seconds := c.interval.Seconds()
	return load{
		Kind:    matmul,
		Seconds: intervals * seconds,
		Period:  period * seconds,
		From:    from * seconds,
		Until:   until * seconds,
		Hold:    hold,
	}
}

// steps are those that run under the first collector.
func (c *check) steps() []step {
	// The driver samples six times a second, so a period that is a multiple of that would always catch the same process.
	const period = 0.685
	return []step{
		{name: idle, compare: true, questions: []question{shortWindows, unknownIDs, openDevices, migZero, gpuSamples}},
		{name: watched, loads: []load{c.work(matmul, 4)}},
		{name: matmul, loads: []load{c.work(matmul, 5)}, compare: true, questions: []question{callTimes, everyField}},
		{name: fp32, loads: []load{c.work(fp32, 5)}, compare: true, questions: []question{shortWindows}},
		{name: fp64, loads: []load{c.work(fp64, 5)}, compare: true},
		// These ask before and after the upload, for the unit of the cumulative PCIe counters.
		{name: deviceCopy, loads: []load{c.work(deviceCopy, 5)}, compare: true, questions: []question{everyID}},
		{name: upload, loads: []load{c.work(upload, 3)}},
		{name: onOff, loads: []load{c.pulse(6, 1, 0, 0.5, 0)}, questions: []question{everyID}},
		{
			name:      split,
			loads:     []load{c.pulse(10, period, 0, 0.2*period, gib), c.pulse(10, period, 0.3*period, 0.9*period, 3*gib)},
			compare:   true,
			questions: []question{processSamples, gpuSamples},
		},
	}
}

// gather runs every phase. It returns the evidence so far even with an error.
func (c *check) gather(ctx context.Context) (*evidence, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.evidence = &evidence{Phases: map[string]*phase{}}
	if err := c.prepare(ctx); err != nil {
		return c.evidence, err
	}

	alone := []load{c.work(matmul, 4)}
	firstErr := c.perform(ctx, nil, step{name: aloneFirst, loads: alone})
	watchedErr := c.gatherWatched(ctx)
	lastErr := c.perform(ctx, nil, step{name: aloneLast, loads: alone})
	nonRootErr := c.gatherNonRoot(ctx)
	return c.evidence, errors.Join(firstErr, watchedErr, lastErr, nonRootErr)
}

// prepare identifies the GPU, makes sure that it is idle, and starts the loaders on it.
func (c *check) prepare(ctx context.Context) error {
	_, chosen, err := c.query(ctx)
	if err != nil {
		return err
	}
	if err := c.refuse(&chosen.Reading); err != nil {
		return err
	}
	for i := range c.loaders {
		c.loaders[i], err = c.startLoader(ctx, chosen.Device.UUID)
		if err != nil {
			return err
		}
	}
	c.evidence.Device = chosen.Device
	return nil
}

// refuse keeps the loads off a GPU that someone else is using. In a container, their processes are not listed.
func (c *check) refuse(r *gpu.Reading) error {
	latestBusy := r.Values[gpu.LatestBusy]
	used := r.Values[gpu.MemoryUsed]
	switch {
	case r.MIG:
		return fmt.Errorf("GPU %d is split by MIG. Choose another with --gpu", c.index)
	case !latestBusy.OK && !used.OK:
		return fmt.Errorf("nvidia-smi does not say whether GPU %d is in use. Choose another with --gpu", c.index)
	case latestBusy.V > 0.05 || used.V > 256*mib:
		return fmt.Errorf("GPU %d is in use. Choose an idle one with --gpu", c.index)
	}
	return nil
}

// gatherWatched runs the steps under one collector, and measures what that costs.
func (c *check) gatherWatched(ctx context.Context) error {
	r, err := c.startCollector(ctx, c.evidence.Device.UUID, false)
	if err != nil {
		return err
	}
	defer func() { c.evidence.Log += r.stop() }()

	first, err := r.after(ctx, time.Now())
	before, beforeErr := usage.Of(usage.Family(r.pid)...)
	endLongWindow := c.ask(ctx, longWindow, "all")
	for _, s := range c.steps() {
		if err == nil {
			err = c.perform(ctx, r, s)
		}
	}

	last, lastErr := r.after(ctx, time.Now())
	c.evidence.Answers = append(c.evidence.Answers, endLongWindow())
	c.evidence.BusySeconds = increase(first, last, busyTime)
	after, afterErr := usage.Of(usage.Family(r.pid)...)
	// A sandbox may not tell what a process costs.
	if beforeErr == nil && afterErr == nil {
		c.evidence.Cost = after
		c.evidence.Scrapes = len(r.between(first.Time, last.Time)) - 1
		c.evidence.Cost.CPU -= before.CPU
	}
	return errors.Join(err, lastErr)
}

// gatherNonRoot runs one load under a collector that is not root's.
func (c *check) gatherNonRoot(ctx context.Context) error {
	r, err := c.startCollector(ctx, c.evidence.Device.UUID, true)
	switch {
	case errors.Is(err, errCannotStart):
		c.evidence.OnlyRoot = err.Error()
		return nil
	case err != nil:
		c.evidence.Log += err.Error()
		return nil //nolint:nilerr // The phase is missing from the evidence, so its rows fail.
	}
	err = c.perform(ctx, r, step{name: nonRoot, loads: []load{c.work(matmul, 5)}, compare: true})
	c.evidence.Log += r.stop()
	return errors.Join(err, ctx.Err())
}

// perform runs a step, with a collector unless r is nil.
func (c *check) perform(ctx context.Context, r *collectorProcess, s step) error {
	fmt.Fprintln(os.Stderr, "Running:", s.name)
	p := &phase{Loads: make([]loadResult, len(s.loads))}
	c.evidence.Phases[s.name] = p
	if r == nil {
		c.runLoads(ctx, s, p)
		return nil
	}

	var err error
	p.Before, err = r.after(ctx, time.Now())
	if err != nil {
		return err
	}
	began, ended := c.runLoads(ctx, s, p)
	p.After, err = r.after(ctx, time.Now().Add(c.interval/4))
	p.Scrapes = r.between(began.Add(c.interval*5/4), ended)
	return err
}

// runLoads runs a step's loads, with its questions and nvidia-smi beside them. It returns the stretch of time in
// which all the loads were running.
func (c *check) runLoads(ctx context.Context, s step, p *phase) (began, ended time.Time) {
	var started, finished sync.WaitGroup
	for i, l := range s.loads {
		started.Add(1)
		finished.Go(func() { p.Loads[i] = c.loaders[i].run(l, started.Done) })
	}
	started.Wait()
	began = time.Now()

	if s.compare {
		finished.Go(func() {
			p.Dmon = c.runSMI(ctx, "dmon", "-i", fmt.Sprint(c.index), "-c", "6", "--gpm-metrics", "1,2,3,5,10,11,12")
		})
		finished.Go(func() {
			time.Sleep(3 * c.interval)
			p.XML, p.Reported, _ = c.query(ctx) // Without it, its rows fail.
		})
	}
	if s.questions != nil {
		time.Sleep(2 * c.interval)
	}
	for _, q := range s.questions {
		waitForAnswer := c.ask(ctx, q, s.name)
		c.evidence.Answers = append(c.evidence.Answers, waitForAnswer())
	}
	finished.Wait()

	ended = time.Now()
	for _, l := range p.Loads {
		if at := time.UnixMicro(int64(l.Ended * 1e6)); at.Before(ended) {
			ended = at
		}
	}
	return began, ended
}
