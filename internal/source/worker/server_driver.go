// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"runtime"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// watchedDriver knows which call is in progress, so that a deadline can judge one call and not a whole reading.
type watchedDriver struct {
	library
	send func(reply)
	// recordedFrom is the start of the recording, or zero if there is none.
	recordedFrom time.Time

	mu        sync.Mutex
	steps     int
	function  nvml.Function
	began     time.Time
	abandoned bool
}

func (d *watchedDriver) watch(lib library, recordFrom gpu.Opt[time.Duration]) {
	d.library = lib
	if recordFrom.OK {
		d.recordedFrom = time.Now().Add(-recordFrom.V)
	}
}

// Call makes a call. Once the worker is abandoned it ends the calling goroutine instead, since a driver that has kept
// one call waiting would do the same for each of the rest.
func (d *watchedDriver) Call(c nvml.Call) nvml.Answer {
	if c.Function == nvml.EventSetWait {
		return d.wait(c)
	}
	if !d.step(c.Function) {
		runtime.Goexit()
	}
	began := time.Now()
	d.record(opCallBegan, began, c, nvml.Answer{})
	answer := d.library.Call(c)
	if !d.step("") {
		runtime.Goexit()
	}
	d.record(opCallEnded, began, c, answer)
	return answer
}

// wait is the one call that is meant to block. An event is recorded at the time when it came.
func (d *watchedDriver) wait(c nvml.Call) nvml.Answer {
	answer := d.library.Call(c)
	if answer.Return == nvml.Success {
		d.record(opCallEnded, time.Now(), c, answer)
	}
	return answer
}

// step notes that a call begins, or with no function that it has ended. It reports whether the worker is to go on.
func (d *watchedDriver) step(function nvml.Function) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.steps++
	d.function = function
	d.began = time.Now()
	return !d.abandoned
}

func (d *watchedDriver) progress() progress {
	d.mu.Lock()
	defer d.mu.Unlock()
	p := progress{Steps: d.steps, Function: d.function}
	if d.function != "" {
		p.Age = time.Since(d.began)
	}
	return p
}

func (d *watchedDriver) abandon() {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.abandoned = true
}

func (d *watchedDriver) record(op operation, began time.Time, c nvml.Call, answer nvml.Answer) {
	if d.recordedFrom.IsZero() {
		return
	}
	entry := recording.Entry{
		At:     recording.SecondsOf(began.Sub(d.recordedFrom)),
		Took:   recording.SecondsOf(time.Since(began)),
		Call:   c,
		Answer: answer,
	}
	if c.Function == nvml.Init {
		entry.Exports = d.Functions()
	}
	d.send(reply{Op: op, Entry: &entry})
}
