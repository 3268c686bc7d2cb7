package allocation

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	readTimeout = 10 * time.Second
	// slowAfter is how long a read may run before that is reported.
	slowAfter = 3 * time.Second
	// grace is how long a failing provider's last report stands, so that a short outage ends no workload.
	grace = 5 * time.Minute
)

// Poller runs providers side by side, so that one that is slow, fails or panics costs only its own data.
type Poller struct {
	jobs   []*job
	failed func(provider string)
}

type job struct {
	Provider
	running <-chan outcome
	since   time.Time
	// awaited says that a Collect has already waited for the running read.
	awaited bool

	last   Report
	lastAt time.Time
	err    error
}

type outcome struct {
	report Report
	err    error
}

// NewPoller returns a Poller that calls failed for each read that fails.
func NewPoller(failed func(provider string), providers ...Provider) *Poller {
	p := &Poller{failed: failed}
	for _, provider := range providers {
		p.jobs = append(p.jobs, &job{Provider: provider})
	}
	return p
}

// Begin starts a read of every provider that is not still busy with the last.
func (p *Poller) Begin(ctx context.Context, now time.Time) {
	for _, j := range p.jobs {
		select {
		case o := <-j.running:
			p.finish(j, o)
		default:
		}
		if j.running == nil {
			running := make(chan outcome, 1)
			go func() { running <- read(ctx, j.Provider) }()
			j.running, j.since, j.awaited = running, now, false
		}
	}
}

func read(ctx context.Context, provider Provider) (o outcome) {
	defer func() {
		if cause := recover(); cause != nil {
			o.err = fmt.Errorf("internal error, please report it: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	o.report, o.err = provider.Read(ctx)
	return o
}

func (p *Poller) finish(j *job, o outcome) {
	if j.running, j.err = nil, o.err; o.err == nil {
		j.last, j.lastAt = o.report, j.since
	} else {
		p.failed(j.Name())
	}
}

// Collect returns every provider's report. It waits for the reads that Begin started until ctx ends.
func (p *Poller) Collect(ctx context.Context, now time.Time) []Report {
	reports := make([]Report, len(p.jobs))
	for i, j := range p.jobs {
		if !j.awaited {
			j.awaited = true
			select {
			case o := <-j.running:
				p.finish(j, o)
			case <-ctx.Done():
			}
		}
		select {
		case o := <-j.running:
			p.finish(j, o)
		default:
		}
		reports[i] = j.report(now)
	}
	return reports
}

func (j *job) report(now time.Time) Report {
	if j.running == nil && j.err == nil {
		return j.last
	}
	var r Report
	if now.Sub(j.lastAt) < grace {
		// Who holds what is likely still true. What is free, and what is used, may not be.
		r = j.last
		r.Complete, r.Active, r.Claims, r.Problems = false, nil, slices.Clone(r.Claims), slices.Clone(r.Problems)
		for i := range r.Claims {
			r.Claims[i].Slots = gpu.Opt[[]Slot]{}
		}
	}
	r.stale = j.last.Complete || len(j.last.Claims) > 0
	err := j.err
	if err == nil && now.Sub(j.since) > slowAfter {
		err = errors.New("it does not answer")
	}
	if err != nil {
		r.Problems = append(r.Problems, gpu.Warn(j.Name()+" allocations", fmt.Sprintf("Allocations cannot be read from %s: %v.", j.Name(), err)))
	}
	return r
}

// Close waits a moment for the reads, whose context must have ended, and closes the providers that need it.
func (p *Poller) Close() error {
	// A read of a stuck file system cannot be interrupted.
	ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
	defer cancel()
	var errs []error
	for _, j := range p.jobs {
		if j.running != nil {
			select {
			case <-j.running:
			case <-ctx.Done():
			}
		}
		if closer, ok := j.Provider.(io.Closer); ok {
			errs = append(errs, closer.Close())
		}
	}
	return errors.Join(errs...)
}
