// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// The supervisor sends lists of requests, and the worker sends replies, both in gob.
const (
	marker = "NVIDIA_GPU_RECEIVER_WORKER"

	// The protocol has descriptors of its own, because the library may print to the standard ones.
	requestFD = 3
	replyFD   = 4

	// quitStatus is the exit status of a worker that got SIGQUIT.
	quitStatus = 131
)

type operation uint8

const (
	// These call the driver. Each gets a reply before the next begins.
	opOpen operation = iota + 1
	opCount
	opIdentify
	opSubscribe
	opListen // starts the wait for the events of the GPUs that were subscribed
	opRead
	opCheck // asks for one core reading

	// These are handled at once, even while a call hangs.
	opPing
	opAbandon // stops all further calls but the wait for events, and has no reply

	// These are replies that come unasked.
	opEvents
	opCallBegan
	opCallEnded
)

type request struct {
	Op operation
	// Index and UUID name the GPU. opIdentify has only the first.
	Index int
	UUID  string
	Read  nvml.Request
	Open  *openRequest
}

func (r request) isAboutGPU() bool {
	return r.Op == opIdentify || r.Op == opSubscribe || r.Op == opRead || r.Op == opCheck
}

type openRequest struct {
	LibraryPath string
	Wanted      gpu.Wanted
	// RecordFrom asks for each call, with its time counted from this.
	RecordFrom gpu.Opt[time.Duration]
}

type reply struct {
	Op      operation
	Failure *gpu.FailedCall
	// Panic is set if the request ran into a bug of ours.
	Panic string

	Open     *openReply       // opOpen
	Count    int              // opCount
	Device   *gpu.Device      // opIdentify
	UUIDs    []string         // opListen
	Reading  *gpu.Reading     // opRead
	Answered bool             // opCheck
	Progress *progress        // opPing
	Events   []gpu.Event      // opEvents
	Entry    *recording.Entry // opCallBegan, opCallEnded
}

type openReply struct {
	LibraryPath string
	// Problem is nil on success. FailedCall is the function that failed, if one did.
	Problem    *gpu.Problem
	FailedCall string
	NoLibrary  bool
}

// progress is how far a worker has come.
type progress struct {
	// Steps counts the beginnings and the ends of calls.
	Steps int
	// Function is that of the call in progress, if any, and Age how long that has taken.
	Function nvml.Function
	Age      time.Duration
}

// failedCalls names the calls that a reply reports as failed.
func (r *reply) failedCalls() []string {
	var calls []string
	if r.Failure != nil {
		calls = append(calls, r.Failure.Call)
	}
	if r.Open != nil && r.Open.FailedCall != "" {
		calls = append(calls, r.Open.FailedCall)
	}
	if r.Reading != nil {
		for _, f := range r.Reading.Failures {
			calls = append(calls, f.Call)
		}
	}
	return calls
}
