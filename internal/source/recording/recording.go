// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package recording

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

const (
	formatName = "nvidia-gpu-recording"
	// Version is that of the format.
	Version = 1
)

type header struct {
	Format  string `json:"format"`
	Version int    `json:"version"`
}

// trailer shows that the file is whole.
type trailer struct {
	Calls    int     `json:"calls"`
	Duration Seconds `json:"duration"`
}

type lastLine struct {
	End *trailer `json:"end"`
}

// Recording is a whole file.
type Recording struct {
	// Entries are in the order in which their calls began.
	Entries  []Entry
	Duration Seconds
}

// Entry is one call and its answer.
type Entry struct {
	// At is when the call began, from the start of the recording.
	At   Seconds `json:"at"`
	Took Seconds `json:"took"`
	nvml.Call
	nvml.Answer
	// Outcome says why there is no answer.
	Outcome Outcome `json:"outcome,omitzero"`
	// Exports comes with Init, and lists the functions that the library has.
	Exports []nvml.Function `json:"exports,omitempty"`
}

// Outcome is how a call ended, if it did not return.
type Outcome string

// The outcomes.
const (
	Hung    Outcome = "hung"
	Crashed Outcome = "crashed"
)

// Seconds is a length of time.
type Seconds float64

// SecondsOf rounds to the microsecond.
func SecondsOf(d time.Duration) Seconds { return Seconds(d.Microseconds()) / 1e6 }

// Duration is the inverse of SecondsOf.
func (s Seconds) Duration() time.Duration { return time.Duration(s * Seconds(time.Second)) }
