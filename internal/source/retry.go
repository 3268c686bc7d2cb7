// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package source

import (
	"time"

	"github.com/cenkalti/backoff/v5"
)

// Retry spaces out attempts at something that keeps failing. Its zero value is due.
type Retry struct {
	delays *backoff.ExponentialBackOff
	next   time.Time
}

// Due reports whether it is time for the next attempt.
func (r *Retry) Due() bool { return !time.Now().Before(r.next) }

// Next is when the next attempt is due.
func (r *Retry) Next() time.Time { return r.next }

// Failing reports whether any attempt has failed.
func (r *Retry) Failing() bool { return r.delays != nil }

// Failed puts the next attempt off: by a second at first, and by longest in the end.
func (r *Retry) Failed(longest time.Duration) {
	if r.delays == nil {
		r.delays = &backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 1.5, RandomizationFactor: 0.1, MaxInterval: longest}
	}
	r.next = time.Now().Add(r.delays.NextBackOff())
}
