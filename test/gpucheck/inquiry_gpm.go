// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"fmt"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

const (
	// unassignedID lies in a gap between the ids.
	unassignedID = 14
	newestID     = 476
	// oldestRoom is how many ids the first drivers with GPM take in a call.
	oldestRoom = 98
	// shortestWindow is the receiver's.
	shortestWindow = 105 * time.Millisecond
)

// window takes two samples with the given call, with between running in between. Without GPM it gives none.
func (i *inquiry) window(take nvml.Call, between func()) (pair []nvml.Object) {
	if i.call(nvml.Call{Function: nvml.GpmQueryDeviceSupport}).Value == 0 {
		return nil
	}
	older, ok := i.sample(take)
	if !ok {
		return nil
	}
	between()
	newer, ok := i.sample(take)
	if !ok {
		return nil
	}
	return []nvml.Object{older, newer}
}

// sample allocates a GPM sample and fills it with the given call. It records a failure of either.
func (i *inquiry) sample(take nvml.Call) (nvml.Object, bool) {
	answer := i.call(nvml.Call{Function: nvml.GpmSampleAlloc})
	take.Object = answer.Made
	if answer.Return == nvml.Success {
		answer = i.call(take)
	}
	if answer.Return != nvml.Success {
		i.add("sample", answer.Return, 0)
		return 0, false
	}
	return take.Object, true
}

func (i *inquiry) windowOf(length time.Duration) []nvml.Object {
	return i.window(nvml.Call{Function: nvml.GpmSampleGet}, func() { time.Sleep(length) })
}

// metrics asks for ids in one call. It records the call's return, or each entry's if the call succeeded.
func (i *inquiry) metrics(name string, pair []nvml.Object, ids ...uint32) {
	if pair == nil {
		return
	}
	answer := i.call(nvml.Call{Function: nvml.GpmMetricsGet, Older: pair[0], Object: pair[1], MetricIDs: ids})
	if answer.Return != nvml.Success || len(ids) > oldestRoom {
		i.add(fmt.Sprint(name, "call with ", len(ids), " ids from ", ids[0]), answer.Return, 0)
		return
	}
	for _, m := range answer.Metrics {
		i.add(fmt.Sprint(name, "id ", m.ID), m.Return, float64(m.Value))
	}
}

func (i *inquiry) unknownIDs() {
	pair := i.windowOf(2 * shortestWindow)
	i.metrics("with an unassigned id: ", pair, 2, unassignedID)
	i.metrics("with the newest id: ", pair, 2, newestID)
	// Each is one more than the room in some release's array.
	for _, count := range []int{99, 211, 334} {
		i.metrics("", pair, slices.Repeat([]uint32{2}, count)...)
	}
}

func (i *inquiry) shortWindows() {
	i.streaming()
	for _, length := range []time.Duration{0, 50 * time.Millisecond, shortestWindow, time.Second} {
		i.metrics(length.String()+": ", i.windowOf(length), 1, 2)
	}
}

func (i *inquiry) longWindow() {
	var seconds float64
	pair := i.window(nvml.Call{Function: nvml.GpmSampleGet}, func() {
		began := time.Now()
		i.wait()
		seconds = time.Since(began).Seconds()
	})
	i.add("seconds", nvml.Success, seconds)
	i.metrics("", pair, 1, 2, 21)
}

func (i *inquiry) everyID() {
	pair := i.windowOf(time.Second / 2)
	for id := uint32(1); id <= newestID; id++ {
		i.metrics("", pair, id)
	}
}

// migZero looks at every GPU, since the one that carries the loads is not split.
func (i *inquiry) migZero() {
	for _, d := range i.devices {
		i.chosen = d
		for _, in := range i.read().Instances {
			name := fmt.Sprint("GPU ", d.Index, " instance ", in.ID, ": ")
			i.add(name+"place is told", nvml.Success, gpu.Flag(in.Placement.OK))
			take := nvml.Call{Function: nvml.GpmMigSampleGet, Argument: uint64(in.ID)}
			i.metrics(name, i.window(take, func() { time.Sleep(2 * shortestWindow) }), 1, 2)
		}
	}
}
