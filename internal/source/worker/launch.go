package worker

import (
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/cenkalti/backoff/v5"
)

// maxUnkillable bounds the workers that were killed but are still asleep in the driver, not counting the one that
// each stuck GPU may hold. Past it no worker is started, because that one would be lost too.
const maxUnkillable = 3

// launcher starts workers, and keeps track of them until they are gone.
type launcher struct {
	cfg    Config
	output *outputLog
	kill   func(*os.Process) error

	mu       sync.Mutex
	children []*child
}

// opened is the outcome of starting a worker and initializing NVML in it.
type opened struct {
	// child is set if a process was started, even if it has been killed since.
	child       *child
	libraryPath string
	// problem is empty on success.
	problem   string
	noLibrary bool
}

// open starts a worker, which lives until ctx ends. Initialization wakes every GPU, so it gets much longer than a call.
func (l *launcher) open(ctx context.Context) opened {
	if !Available {
		return opened{noLibrary: true, problem: "this collector was built without NVML, which needs Linux and cgo. " +
			"Set dist.cgo_enabled: true in the builder's manifest"}
	}
	c, err := spawn(ctx, l.output, l.kill, l.cfg.Hooks)
	if err != nil {
		return opened{problem: fmt.Sprintf("the NVML worker cannot be started (%v). The collector must be able to run /proc/self/exe", err)}
	}
	l.mu.Lock()
	l.children = append(slices.DeleteFunc(l.children, (*child).gone), c)
	l.mu.Unlock()

	req := request{Op: opOpen, LibraryPath: l.cfg.LibraryPath, Wanted: l.cfg.Wanted}
	r, died := c.call(ctx, req, max(6*l.cfg.CallTimeout, 5*time.Second))
	if died != nil {
		c.stop()
		return opened{child: c, problem: fmt.Sprintf("while NVML was starting, %v. See whether nvidia-smi works, and look for Xid errors in the kernel log", died)}
	}
	if r.OpenError != "" {
		c.stop()
	}
	return opened{child: c, libraryPath: r.LibraryPath, problem: r.OpenError, noLibrary: r.NoLibrary}
}

// living returns the workers that still exist.
func (l *launcher) living() []*child {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.children = slices.DeleteFunc(l.children, (*child).gone)
	return slices.Clone(l.children)
}

// stopAll kills every worker, and waits a moment for them to go.
func (l *launcher) stopAll() {
	var wg sync.WaitGroup
	for _, c := range l.living() {
		wg.Go(c.stop)
	}
	wg.Wait()
}

// retry spaces out attempts at something that keeps failing. Its zero value is due.
type retry struct {
	delays *backoff.ExponentialBackOff
	next   time.Time
}

func (r *retry) due() bool { return !time.Now().Before(r.next) }

func (r *retry) failed(longest time.Duration) {
	if r.delays == nil {
		r.delays = &backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 1.5, RandomizationFactor: 0.1, MaxInterval: longest}
	}
	r.next = time.Now().Add(r.delays.NextBackOff())
}
