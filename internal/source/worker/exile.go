package worker

import (
	"context"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	longestProbeDelay = time.Minute
	relapseWithin     = 10 * time.Minute
)

// cure is when a GPU came back from exile, and how far its probes had been spaced out.
type cure struct {
	at    time.Time
	retry retry
}

// exile is a GPU that cannot be read. It is tried again in a probe worker of its own, so that it costs the others
// nothing, and because a library that has lost a GPU does not find it again.
type exile struct {
	index int
	// uuid is empty if the GPU failed when it was asked who it is.
	uuid string
	// barred marks a GPU that has cost a worker. The main worker does not touch its index.
	barred  bool
	verdict death
	// shifted says that the number of GPUs has changed since its last probe, so its index may be another's now.
	shifted bool
	// pardoned marks a GPU that the main worker has read again while its probe was running.
	pardoned bool

	// last is the last worker that touched it. While that one cannot be killed, the GPU is still stuck.
	last    *child
	retry   retry
	probing <-chan probeResult
}

type probeResult struct {
	child *child
	// count is the number of GPUs when the probe began.
	count int
	// cured is set if the GPU was read, and moved if another GPU has its index now.
	cured, moved bool
}

func (s *Supervisor) exileOf(uuid string) *exile {
	for _, e := range s.exiles {
		if e.uuid == uuid {
			return e
		}
	}
	return nil
}

func (s *Supervisor) isSuspect(uuid string) bool { return s.exileOf(uuid) != nil }

func (s *Supervisor) isExiled(index int) bool {
	return slices.ContainsFunc(s.exiles, func(e *exile) bool { return e.barred && e.index == index })
}

// recount has the barred indexes probed at once when GPUs have come or gone.
func (s *Supervisor) recount(count int) {
	for _, e := range s.exiles {
		if e.barred && count != s.count {
			e.shifted, e.retry, e.last = true, retry{}, nil
		}
	}
	if count != s.count || s.excluded == nil {
		s.excluded = map[int]bool{}
	}
	s.count = count
}

// mayHideOthers reports whether a GPU that was not found may be at an index that is barred for another's fault.
func (s *Supervisor) mayHideOthers() bool {
	return slices.ContainsFunc(s.exiles, func(e *exile) bool { return e.shifted })
}

// barredCount counts the barred GPUs whose identity is known.
func (s *Supervisor) barredCount() (n int) {
	for _, e := range s.exiles {
		if e.barred && e.uuid != "" {
			n++
		}
	}
	return n
}

// suspect has a GPU probed. The main worker goes on asking it, since it answers, if only with errors.
func (s *Supervisor) suspect(index int, uuid string) *exile {
	for _, e := range s.exiles {
		if e.uuid == uuid && (uuid != "" || e.index == index) {
			e.pardoned = false
			return e
		}
	}
	e := &exile{index: index, uuid: uuid}
	// One that keeps relapsing comes back ever later, since each time costs the others a worker.
	if cure := s.cures[uuid]; time.Since(cure.at) < relapseWithin {
		e.retry = cure.retry
	}
	e.retry.failed(longestProbeDelay)
	s.exiles = append(s.exiles, e)
	return e
}

// banish bars a GPU if the worker's death was its fault, and reports whether it was.
func (s *Supervisor) banish(index int, uuid string, died *death) bool {
	if died.fault == gpu.NoFault {
		return false
	}
	e := s.suspect(index, uuid)
	e.index, e.barred, e.verdict, e.last = index, true, *died, s.main
	return true
}

// pardon ends the probing of a GPU that the main worker has read.
func (s *Supervisor) pardon(uuid string) {
	index := s.known[uuid].Index
	s.exiles = slices.DeleteFunc(s.exiles, func(e *exile) bool {
		if !e.barred && (e.uuid == uuid || e.uuid == "" && e.index == index) {
			e.pardoned = true
		}
		return e.pardoned && e.probing == nil
	})
}

// await waits for a probe whose context has ended.
func (e *exile) await() {
	if e.probing != nil {
		e.last, e.probing = (<-e.probing).child, nil
	}
}

// reviewExiles starts the probes that are due and collects those that have ended. It reports whether a GPU is back.
func (s *Supervisor) reviewExiles(ctx context.Context) (back bool) {
	s.exiles = slices.DeleteFunc(s.exiles, func(e *exile) bool {
		select {
		case result := <-e.probing:
			e.probing, e.last = nil, result.child
			if !result.cured && !result.moved {
				if e.shifted && result.count != s.count { // It ran before the change.
					e.last = nil
					return false
				}
				e.shifted = false
				e.retry.failed(longestProbeDelay)
				return false
			}
			if !e.barred && s.main != nil && !e.pardoned {
				s.replace("a GPU has come back")
			}
			back, s.cures[e.uuid] = true, cure{time.Now(), e.retry}
			return true
		default:
			return false
		}
	})
	for _, e := range s.exiles {
		if s.main == nil || e.probing != nil || !e.retry.due() || e.last != nil && !e.last.gone() {
			continue
		}
		p := probe{launcher: s.launcher, target: *e, count: s.count}
		for _, other := range s.exiles {
			if other.barred && other != e {
				p.avoid = append(p.avoid, other.index)
			}
		}
		probing := make(chan probeResult, 1)
		go func() { probing <- p.run(ctx) }()
		e.probing = probing
	}
	return back
}

// probe tries one GPU in a worker of its own.
type probe struct {
	launcher *launcher
	target   exile
	count    int
	// avoid holds the indexes of other GPUs that hang or crash.
	avoid []int
}

func (p probe) run(ctx context.Context) probeResult {
	o := p.launcher.open(ctx)
	result := probeResult{child: o.child, count: p.count}
	if o.problem != "" {
		return result
	}
	defer o.child.stop()
	ask := func(req request) (reply, bool) {
		r, died := o.child.call(ctx, req, p.launcher.cfg.CallTimeout)
		return r, died == nil && r.Failure == nil
	}

	uuid, moved := p.locate(ask)
	if result.moved = moved; uuid == "" {
		return result
	}
	// Only a second reading, a GPM window later, makes every call that a real one does.
	for _, pause := range []time.Duration{0, 120 * time.Millisecond} {
		time.Sleep(pause)
		if _, ok := ask(request{Op: opRead, UUID: uuid, Depth: gpu.Full}); !ok {
			return result
		}
	}
	result.cured = true
	return result
}

// locate returns the target's UUID if it answers.
func (p probe) locate(ask func(request) (reply, bool)) (uuid string, moved bool) {
	counted, ok := ask(request{Op: opCount})
	if !ok {
		return "", false
	}
	if p.target.barred || p.target.uuid == "" {
		if p.target.index >= counted.Count {
			return "", true
		}
		r, ok := ask(request{Op: opIdentify, Index: p.target.index})
		if !ok {
			return "", false
		}
		if p.target.uuid != "" && r.Device.UUID != p.target.uuid {
			return "", true
		}
		return r.Device.UUID, false
	}
	for index := range counted.Count {
		if slices.Contains(p.avoid, index) {
			continue
		}
		if r, ok := ask(request{Op: opIdentify, Index: index}); ok && r.Device.UUID == p.target.uuid {
			return p.target.uuid, false
		}
	}
	return "", false
}
