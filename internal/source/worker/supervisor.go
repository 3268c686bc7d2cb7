package worker

import (
	"context"
	"fmt"
	"os"
	"slices"
	"time"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const longestStartDelay = 15 * time.Second

// Config configures a Supervisor.
type Config struct {
	LibraryPath string
	CallTimeout time.Duration
	Wanted      gpu.Wanted
	Selection   *gpu.Selection
	// GPUFolder is where the kernel module has an entry for each GPU.
	GPUFolder string
	Logger    *zap.Logger
	Hooks     Hooks
}

// Hooks are told what happens outside a sweep's results. They are called from any goroutine, and must all be set.
type Hooks struct {
	Xids       func([]gpu.Xid)
	CallFailed func(call string)
	Restarted  func()
}

// Supervisor reads GPUs through a worker, and replaces the worker when it dies or hangs.
// Its methods must be called from one goroutine.
type Supervisor struct {
	cfg      Config
	launcher *launcher

	main     *child
	starting <-chan opened
	restart  retry
	// down is why there is no worker.
	down opened
	// abandoned holds workers that were killed for no GPU's fault, until they are gone.
	abandoned []*child
	// bereft says that a working worker was ended, and has no successor yet.
	bereft  bool
	renewal renewal

	// known holds every GPU ever seen, so that one that vanishes can be reported under the identity it had.
	known map[string]gpu.Device
	// polled holds the GPUs that the last full pass read.
	polled []gpu.Device
	count  int
	// excluded holds the indexes of the GPUs that are not to be read. This worker is not asked about them again.
	excluded map[int]bool
	cures    map[string]cure
	exiles   []*exile
	survey   gpu.Survey
}

// New returns a Supervisor. The first Sweep starts its worker.
func New(cfg Config) *Supervisor {
	return &Supervisor{
		cfg:      cfg,
		launcher: &launcher{cfg: cfg, output: &outputLog{logger: cfg.Logger}, kill: (*os.Process).Kill},
		known:    map[string]gpu.Device{},
		cures:    map[string]cure{},
	}
}

// Sweep passes each GPU's result to emit. A GPU can come twice, and in full where less was asked, because a new
// worker needs its baselines. Workers live no longer than ctx, which should be the same until Release.
func (s *Supervisor) Sweep(ctx context.Context, depth gpu.Depth, emit func(gpu.Result)) gpu.Survey {
	if s.reviewExiles(ctx) {
		depth = gpu.Full
	}
	s.renew(ctx, depth)
	// A GPU that costs a worker is left out of the next pass, so only deaths for no GPU's fault need a bound.
	for unexplained := 0; ctx.Err() == nil; {
		if s.main != nil && s.main.gone() {
			s.replace(s.main.ended().reason)
		}
		fresh := s.main == nil
		if fresh && !s.start(ctx) {
			break
		}
		if fresh {
			depth, s.excluded = gpu.Full, nil
		}
		p := pass{Supervisor: s, ctx: ctx, emit: emit, fresh: fresh}
		died := p.run(depth)
		if died == nil || ctx.Err() != nil {
			break
		}
		if died.fault != gpu.NoFault {
			s.retire(died.reason)
			continue
		}
		s.replace(died.reason)
		if unexplained++; unexplained > 1 {
			s.fail(opened{problem: died.reason + ". See whether nvidia-smi works, and look for Xid errors in the kernel log"})
			break
		}
	}
	s.survey.Settled = s.main != nil && len(s.exiles) == 0 && s.renewal.trial == nil
	return s.survey
}

// LacksLibrary reports whether the last attempt found no NVML in this build or on this host.
func (s *Supervisor) LacksLibrary() bool { return s.down.noLibrary }

// start reports whether a worker is ready. It waits for a new one only briefly, and looks again in later sweeps.
func (s *Supervisor) start(ctx context.Context) bool {
	var patience time.Duration
	if s.starting == nil {
		if !s.restart.due() {
			return false
		}
		if s.abandoned = slices.DeleteFunc(s.abandoned, (*child).gone); len(s.abandoned) >= maxUnkillable {
			s.fail(opened{problem: fmt.Sprintf("%d NVML workers are stuck in the driver and cannot be killed. Reboot the node", len(s.abandoned))})
			return false
		}
		s.starting, patience = s.launch(ctx), max(s.cfg.CallTimeout, 2*time.Second)
	}
	select {
	case o := <-s.starting:
		s.starting = nil
		if o.problem != "" {
			s.fail(o)
			return false
		}
		s.main, s.down = o.child, opened{}
		if s.renewal.begin(o.libraryPath, s.cfg.GPUFolder); s.bereft {
			s.cfg.Hooks.Restarted()
		}
		s.bereft = false
		return true
	case <-time.After(patience + time.Millisecond):
		if s.down.problem == "" {
			s.report(opened{problem: "NVML is slow to start. Without nvidia-persistenced that is normal for a while; otherwise the driver is stuck"})
		}
	case <-ctx.Done():
	}
	return false
}

func (s *Supervisor) launch(ctx context.Context) <-chan opened {
	starting := make(chan opened, 1)
	go func() { starting <- s.launcher.open(ctx) }()
	return starting
}

// fail records that no worker can be had for now.
func (s *Supervisor) fail(o opened) {
	if o.child != nil {
		s.abandoned = append(s.abandoned, o.child)
	}
	s.restart.failed(longestStartDelay)
	s.report(o)
}

func (s *Supervisor) report(o opened) {
	s.down = o
	s.survey = gpu.Survey{State: gpu.NoDriver, Problems: []gpu.Problem{
		gpu.Warn("NVIDIA driver", "No GPU can be read: "+o.problem+". The receiver keeps trying."),
	}}
}

// replace ends the worker for no GPU's fault.
func (s *Supervisor) replace(reason string) {
	s.main.stop()
	s.abandoned = append(s.abandoned, s.main)
	s.retire(reason)
}

func (s *Supervisor) retire(reason string) {
	s.main.kill()
	s.main, s.bereft = nil, s.survey.State != gpu.NoGPU
	if s.down.problem == "" && s.restart.delays == nil {
		s.cfg.Logger.Info("Replacing the NVML worker", zap.String("reason", reason))
	}
}

// Release kills every worker, and returns an error if one is still there. The context of the sweeps must have ended.
// A later sweep, with a new context, starts afresh.
func (s *Supervisor) Release() error {
	for _, starting := range []<-chan opened{s.starting, s.renewal.trial} {
		if starting != nil {
			<-starting
		}
	}
	for _, e := range s.exiles {
		e.await()
	}
	s.launcher.stopAll()
	s.exiles = slices.DeleteFunc(s.exiles, func(e *exile) bool { return e.last == nil || e.last.gone() })
	*s = Supervisor{cfg: s.cfg, launcher: s.launcher, abandoned: s.abandoned, known: s.known, exiles: s.exiles, cures: map[string]cure{}}
	if left := len(s.launcher.living()); left > 0 {
		return fmt.Errorf("%d NVML workers are stuck in the driver and cannot be killed", left)
	}
	return nil
}
