// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"context"
	"encoding/gob"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const seeKernelLog = "See whether nvidia-smi works, and look for Xid errors in the kernel log"

// launcher starts workers, and keeps track of them until they are gone. It may be used from any goroutine.
type launcher struct {
	cfg    Config
	spawn  spawnFunc
	output *outputLog
	relay  *relay

	mu      sync.Mutex
	workers []*worker
}

// launch is the outcome of starting a worker and initializing NVML in it.
type launch struct {
	// worker is set if a process was started, even if it has been killed since.
	worker      *worker
	libraryPath string
	failure     *outage
}

// outage says why no worker can be had.
type outage struct {
	problem   gpu.Problem
	stalled   bool
	noLibrary bool
}

// noGPUs is the problem of an outage.
func noGPUs(cause error) gpu.Problem {
	return gpu.Explain("NVIDIA driver", "No GPU can be read", cause).WithRemedy("The receiver keeps trying")
}

func outageFrom(err *workerError) *outage {
	if err.kind == panicked {
		problem := noGPUs(gpu.Problem{Cause: err.reason, Remedy: "Please report it, with the file of gpu-doctor --record"})
		problem.Subject = "NVML worker's readings"
		return &outage{problem: problem}
	}
	return &outage{problem: noGPUs(gpu.Problem{Cause: err.reason, Remedy: seeKernelLog}), stalled: err.kind == hung}
}

// startMain starts a worker for polls, in the background. Only such a worker's calls are recorded.
func (l *launcher) startMain(ctx context.Context) <-chan launch {
	var recordFrom gpu.Opt[time.Duration]
	if l.cfg.Recorder != nil {
		recordFrom = gpu.Some(l.cfg.Recorder.Elapsed())
	}
	done := make(chan launch, 1)
	go func() { done <- l.start(ctx, recordFrom) }()
	return done
}

// start starts a worker, which lives until ctx ends.
func (l *launcher) start(ctx context.Context, recordFrom gpu.Opt[time.Duration]) launch {
	if l.spawn == nil {
		problem := noGPUs(gpu.Problem{
			Cause:  "this collector was built without NVML, which needs Linux and cgo",
			Remedy: "Set dist.cgo_enabled: true in the builder's manifest",
		})
		return launch{failure: &outage{problem: problem, noLibrary: true}}
	}
	w, err := l.newWorker(ctx)
	if err != nil {
		problem := noGPUs(gpu.Problem{
			Cause:  fmt.Sprintf("the NVML worker cannot be started (%v)", err),
			Remedy: "The collector must be able to run /proc/self/exe",
		})
		return launch{failure: &outage{problem: problem}}
	}
	result := l.open(w, &openRequest{LibraryPath: l.cfg.LibraryPath, Wanted: l.cfg.Wanted, RecordFrom: recordFrom})
	if result.failure != nil {
		w.stop()
	}
	return result
}

func (l *launcher) newWorker(ctx context.Context) (*worker, error) {
	ctx, kill := context.WithCancel(ctx)
	p, err := l.spawn(ctx, l.output)
	if err != nil {
		kill()
		return nil, err
	}
	w := &worker{
		process: p,
		ctx:     ctx,
		kill:    kill,
		encoder: gob.NewEncoder(p.requests),
		answers: make(chan reply, maxBatch),
		pings:   make(chan progress, 1),
	}
	go w.receive(l.relay)

	l.mu.Lock()
	defer l.mu.Unlock()
	l.workers = append(l.workers, w)
	return w, nil
}

// open initializes NVML. That wakes every GPU, so it gets much longer than other calls.
func (l *launcher) open(w *worker, req *openRequest) launch {
	r, err := w.call(request{Op: opOpen, Open: req}, max(6*l.cfg.CallTimeout, 5*time.Second))
	if err != nil {
		l.relay.recordFailure(w, err)
		err.reason = "while NVML was starting, " + err.reason
		return launch{worker: w, failure: outageFrom(err)}
	}
	if r.Open.Problem != nil {
		return launch{worker: w, failure: &outage{problem: *r.Open.Problem, noLibrary: r.Open.NoLibrary}}
	}
	return launch{worker: w, libraryPath: r.Open.LibraryPath}
}

// living returns the workers that still exist.
func (l *launcher) living() []*worker {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.workers = slices.DeleteFunc(l.workers, (*worker).gone)
	return slices.Clone(l.workers)
}

// stopAll kills every worker, and waits a moment for them to go.
func (l *launcher) stopAll() {
	var wg sync.WaitGroup
	for _, w := range l.living() {
		wg.Go(w.stop)
	}
	wg.Wait()
}
