// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"context"
	"fmt"
	"os"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

// lookTimeout is how long a poll waits for the files that tell of a change.
const lookTimeout = time.Second

// renewal notices what a running worker cannot: its library never unloads, and lists the GPUs only when it starts.
type renewal struct {
	host  host.Host
	files *deadline.Input[string]

	library string
	// seen is how the library and the kernel module's GPUs looked when the worker started, or empty if not known.
	seen string
	// trial is a second worker. The first stays until that one works, since a new library needs its own kernel module.
	trial <-chan launch
	retry source.Retry
}

func newRenewal(h host.Host) renewal {
	return renewal{host: h, files: &deadline.Input[string]{Timeout: lookTimeout}}
}

func (r *renewal) begin(ctx context.Context, library string) {
	r.library = library
	r.retry = source.Retry{}
	r.seen = r.look(ctx)
}

// hasChanged is false for as long as the files do not answer.
func (r *renewal) hasChanged(ctx context.Context) bool {
	now := r.look(ctx)
	if r.seen == "" {
		r.seen = now
	}
	return now != "" && now != r.seen
}

// look returns an empty string if the files do not answer.
func (r *renewal) look(ctx context.Context) string {
	h := r.host
	library := r.library
	description, _ := r.files.Read(ctx, func() (string, error) { return describeDriver(h, library), nil })
	return description
}

func describeDriver(h host.Host, library string) string {
	gpus := fmt.Sprint("GPUs ", h.DriverGPUs())
	info, err := os.Stat(library)
	if err != nil {
		return gpus
	}
	return fmt.Sprint(gpus, info.Size(), info.ModTime().UnixNano())
}

// renew tries a new worker when the library or the GPUs have changed, and hands over to it if it starts.
func (s *Supervisor) renew(ctx context.Context, depth gpu.Depth) {
	r := &s.renewal
	select {
	case result := <-r.trial:
		r.trial = nil
		s.takeTrial(ctx, result)
	default:
		mayTry := s.main != nil && r.trial == nil && depth == gpu.Full && r.retry.Due()
		if mayTry && r.hasChanged(ctx) && s.stuckWorkers() == 0 {
			r.trial = s.launcher.startMain(ctx)
		}
	}
}

func (s *Supervisor) takeTrial(ctx context.Context, result launch) {
	switch {
	case result.failure != nil:
		s.renewal.retry.Failed(longestProbeDelay)
	case s.main == nil: // A successor is on its way already.
		result.worker.kill()
	default:
		s.replace("the library or the set of GPUs has changed")
		s.adopt(ctx, result)
	}
}
