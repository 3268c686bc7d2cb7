// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"context"
	"fmt"
	"os"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

// renewal notices what a running worker cannot: its library never unloads, and lists the GPUs only when it starts.
type renewal struct {
	library string
	host    host.Host
	// seen is how the library and the kernel module's GPUs looked when the worker started.
	seen string
	// trial is a second worker. The first stays until that one works, since a new library needs its own kernel module.
	trial <-chan launch
	retry source.Retry
}

func (r *renewal) begin(library string, h host.Host) {
	r.library = library
	r.host = h
	r.retry = source.Retry{}
	r.seen = r.look()
}

func (r *renewal) look() string {
	gpus := fmt.Sprint(r.host.DriverGPUs())
	info, err := os.Stat(r.library)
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
		s.takeTrial(result)
	default:
		mayTry := s.main != nil && r.trial == nil && depth == gpu.Full && r.retry.Due()
		if mayTry && r.look() != r.seen && s.stuckWorkers() == 0 {
			r.trial = s.launcher.startMain(ctx)
		}
	}
}

func (s *Supervisor) takeTrial(result launch) {
	switch {
	case result.failure != nil:
		s.renewal.retry.Failed(longestProbeDelay)
	case s.main == nil: // A successor is on its way already.
		result.worker.kill()
	default:
		s.replace("the library or the set of GPUs has changed")
		s.adopt(result)
	}
}
