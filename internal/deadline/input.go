// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package deadline

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"
)

// reportAfter is how long a read may run before it counts as stuck. One that is merely late is no news.
const reportAfter = 3 * time.Second

// slowest is the longest that a read can take and be merely slow.
const slowest = 10 * time.Second

// ErrLate is the error of a read that is past its deadline.
var ErrLate = errors.New("it does not answer")

// Input runs the reads of one input, one at a time. It may be used from any goroutine.
type Input[T any] struct {
	// Timeout is how long after its start a read is waited for.
	Timeout time.Duration

	mu      sync.Mutex
	running *read[T]
	last    Answer[T]
	// took is the length of the last read that succeeded.
	took   time.Duration
	closed bool
}

type read[T any] struct {
	began time.Time
	// value and err are set before done is closed.
	done  chan struct{}
	value T
	err   error
}

// Answer is what an input has said.
type Answer[T any] struct {
	// Value is from the last read that succeeded, and Time is when that began. Time is zero if none has.
	Value T
	Time  time.Time
	// Err is that of the last read that has returned.
	Err error
	// Late says that a newer read is still running.
	Late bool
	// MerelySlow says that the last read was late too, and that the running one has not yet taken twice as long.
	// No newer Value can be had of such an input.
	MerelySlow bool
}

// Current reports whether Value is from the newest read.
func (a Answer[T]) Current() bool { return !a.Late && a.Err == nil && !a.Time.IsZero() }

// Start begins a read, unless one is running.
func (in *Input[T]) Start(get func() (T, error)) { in.start(get) }

// start returns the read that is running, if any, and whether it is the caller's own.
func (in *Input[T]) start(get func() (T, error)) (running *read[T], own bool) {
	in.mu.Lock()
	defer in.mu.Unlock()
	if in.running != nil || in.closed {
		return in.running, false
	}
	in.running = &read[T]{began: time.Now(), done: make(chan struct{})}
	go in.run(in.running, get)
	return in.running, true
}

func (in *Input[T]) run(r *read[T], get func() (T, error)) {
	r.value, r.err = withoutPanic(get)

	in.mu.Lock()
	defer in.mu.Unlock()
	in.running = nil
	in.last.Err = r.err
	if r.err == nil {
		in.last.Value = r.value
		in.last.Time = r.began
		in.took = time.Since(r.began)
	}
	close(r.done)
}

// withoutPanic keeps a bug in the reading of one input from ending the collector.
func withoutPanic[T any](get func() (T, error)) (value T, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	return get()
}

// Await waits for the running read, until its deadline or the end of ctx, and returns what the input has said by then.
func (in *Input[T]) Await(ctx context.Context) Answer[T] {
	r, answer := in.state()
	if r == nil {
		return answer
	}
	returned := in.wait(ctx, r)
	_, answer = in.state()
	answer.Late = !returned
	answer.MerelySlow = answer.Late && answer.Err == nil && in.isAsSlowAsEver(r)
	return answer
}

func (in *Input[T]) isAsSlowAsEver(r *read[T]) bool {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.took > in.Timeout && time.Since(r.began) < min(2*in.took, slowest)
}

// Latest returns what the input has said so far, without waiting for a read that is running.
func (in *Input[T]) Latest() Answer[T] {
	r, answer := in.state()
	answer.Late = r != nil
	return answer
}

// Read returns the outcome of a read of its own, or ErrLate. It is for reads whose question differs each time.
func (in *Input[T]) Read(ctx context.Context, get func() (T, error)) (T, error) {
	for {
		r, own := in.start(get)
		if r == nil || !in.wait(ctx, r) {
			var nothing T
			return nothing, ErrLate
		}
		if own {
			return r.value, r.err
		}
	}
}

// Stuck reports whether a read has been running for so long that the operator should hear of it.
func (in *Input[T]) Stuck() bool {
	r, _ := in.state()
	return r != nil && time.Since(r.began) > reportAfter
}

// Close lets no further read begin, and calls release in the background as soon as none is running.
// The channel is closed when that has returned.
func (in *Input[T]) Close(release func()) <-chan struct{} {
	in.mu.Lock()
	defer in.mu.Unlock()
	in.closed = true
	r := in.running
	done := make(chan struct{})
	go func() {
		defer close(done)
		if r != nil {
			<-r.done
		}
		release()
	}()
	return done
}

func (in *Input[T]) state() (*read[T], Answer[T]) {
	in.mu.Lock()
	defer in.mu.Unlock()
	return in.running, in.last
}

// wait reports whether a read has returned.
func (in *Input[T]) wait(ctx context.Context, r *read[T]) bool {
	timer := time.NewTimer(time.Until(r.began.Add(in.Timeout)))
	defer timer.Stop()
	select {
	case <-r.done:
	case <-timer.C:
	case <-ctx.Done():
	}
	select {
	case <-r.done:
		return true
	default:
		return false
	}
}
