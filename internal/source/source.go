// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package source

import (
	"context"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Source reads GPUs. Its methods must be called from one goroutine.
type Source interface {
	// Poll passes each GPU's result to the Sink. A GPU can come twice, and in full where less was asked.
	// The source's processes live no longer than ctx, which should be the same until Release.
	Poll(ctx context.Context, depth gpu.Depth) gpu.Status
	// Release lets go of the driver, once the context of the polls has ended. A later poll takes it up again.
	Release() error
}

// Sink is told what a source learns, as soon as it does. Events and CallFailed may be called from any goroutine,
// and the others only from within Poll.
type Sink interface {
	Result(gpu.Result)
	// Answered says that a GPU has given a core reading while it waits for its turn in a slow poll.
	Answered(uuid string)
	// Stalled says that the driver has stopped answering during a poll. The next reading takes that back.
	Stalled(gpu.Problem)
	Events([]gpu.Event)
	CallFailed(call string)
	WorkerRestarted()
}
