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
	// interval is the collector's, and times everything else.
	interval    time.Duration
	startLoader func(ctx context.Context, uuid string) (loader, error)

	loaders  [2]loader
	evidence *evidence
}

// step is a phase, and what else is done during it.
type step struct {
	name      string
	loads     []load
	compare   bool
	questions []question
}

func (c *check) work(kind string, intervals float64) load {
	return load{Kind: kind, Seconds: intervals * c.interval.Seconds()}
}

// pulse is matrix products for a part of each period, all in intervals.
func (c *check) pulse(intervals, period, from, until float64, hold int64) load {
	b := c.interval.Seconds()
	return load{Kind: matmul, Seconds: intervals * b, Period: period * b, From: from * b, Until: until * b, Hold: hold}
}

func (c *check) steps() []step {
	// The driver samples six times a second, so a period that is a multiple of that would always catch the same process.
	const period = 0.685
	return []step{
		{idle, nil, true, []question{shortWindows, unknownIDs, openDevices, migZero, gpuSamples}},
		{watched, []load{c.work(matmul, 4)}, false, nil},
		{matmul, []load{c.work(matmul, 5)}, true, []question{callTimes, everyField}},
		{fp32, []load{c.work(fp32, 5)}, true, []question{shortWindows}},
		{fp64, []load{c.work(fp64, 5)}, true, nil},
		// These ask before and after the upload, for the unit of the cumulative PCIe counters.
		{deviceCopy, []load{c.work(deviceCopy, 5)}, true, []question{everyID}},
		{upload, []load{c.work(upload, 3)}, false, nil},
		{onOff, []load{c.pulse(6, 1, 0, 0.5, 0)}, false, []question{everyID}},
		{split, []load{c.pulse(10, period, 0, 0.2*period, gib), c.pulse(10, period, 0.3*period, 0.9*period, 3*gib)}, true, []question{processSamples, gpuSamples}},
	}
}

func (c *check) gather(ctx context.Context) (*evidence, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	c.evidence = &evidence{Phases: map[string]*phase{}}
	_, chosen, err := c.query(ctx)
	if err == nil {
		err = c.refuse(&chosen.Reading)
	}
	for i := 0; i < len(c.loaders) && err == nil; i++ {
		c.loaders[i], err = c.startLoader(ctx, chosen.Device.UUID)
	}
	if err != nil {
		return c.evidence, err
	}
	c.evidence.Device = chosen.Device

	alone := []load{c.work(matmul, 4)}
	err = errors.Join(c.perform(ctx, nil, step{name: aloneFirst, loads: alone}), c.gatherWatched(ctx), c.perform(ctx, nil, step{name: aloneLast, loads: alone}))
	unprivileged, startErr := c.startCollector(ctx, c.evidence.Device.UUID, true)
	if errors.Is(startErr, errCannotStart) {
		c.evidence.OnlyRoot = startErr.Error()
		return c.evidence, err
	}
	if startErr != nil {
		c.evidence.Log += startErr.Error() // Its rows fail.
		return c.evidence, err
	}
	err = errors.Join(err, c.perform(ctx, unprivileged, step{name: nonRoot, loads: []load{c.work(matmul, 5)}, compare: true}))
	c.evidence.Log += unprivileged.stop()
	return c.evidence, errors.Join(err, ctx.Err())
}

// refuse keeps the loads off a GPU that someone else is using. In a container, their processes are not listed.
func (c *check) refuse(r *gpu.Reading) error {
	switch {
	case r.MIG:
		return fmt.Errorf("GPU %d is split by MIG. Choose another with --gpu", c.index)
	case !r.Values[gpu.LatestBusy].OK && !r.Values[gpu.MemoryUsed].OK:
		return fmt.Errorf("nvidia-smi does not say whether GPU %d is in use. Choose another with --gpu", c.index)
	case r.Values[gpu.LatestBusy].V > 0.05 || r.Values[gpu.MemoryUsed].V > 256*mib:
		return fmt.Errorf("GPU %d is in use. Choose an idle one with --gpu", c.index)
	}
	return nil
}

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
	// A sandbox may not tell what a process costs.
	if after, afterErr := usage.Of(usage.Family(r.pid)...); beforeErr == nil && afterErr == nil {
		c.evidence.Cost = after
		c.evidence.Scrapes = len(r.between(first.Time, last.Time)) - 1
		c.evidence.Cost.CPU -= before.CPU
	}
	return errors.Join(err, lastErr)
}

// perform runs a step, with a collector unless r is nil.
func (c *check) perform(ctx context.Context, r *collectorProcess, s step) (err error) {
	fmt.Fprintln(os.Stderr, "Running:", s.name)
	p := &phase{Loads: make([]loadResult, len(s.loads))}
	c.evidence.Phases[s.name] = p
	if r != nil {
		if p.Before, err = r.after(ctx, time.Now()); err != nil {
			return err
		}
	}
	var started, finished sync.WaitGroup
	for i, l := range s.loads {
		started.Add(1)
		finished.Go(func() { p.Loads[i] = c.loaders[i].run(l, started.Done) })
	}
	started.Wait()
	began := time.Now()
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
		c.evidence.Answers = append(c.evidence.Answers, c.ask(ctx, q, s.name)())
	}
	if finished.Wait(); r == nil {
		return nil
	}
	ended := time.Now()
	for _, l := range p.Loads {
		if at := time.UnixMicro(int64(l.Ended * 1e6)); at.Before(ended) {
			ended = at
		}
	}
	p.After, err = r.after(ctx, time.Now().Add(c.interval/4))
	p.Scrapes = r.between(began.Add(c.interval*5/4), ended)
	return err
}
