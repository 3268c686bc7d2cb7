// Package smi reads GPUs from the XML of nvidia-smi, live or saved. It needs no cgo.
package smi

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/cenkalti/backoff/v5"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Config says where the XML comes from. Its paths are not under the root path.
type Config struct {
	// Path is the program or its folder.
	Path string `mapstructure:"path"`
	// File is saved output of nvidia-smi -q -x, to read instead of running the program.
	File    string        `mapstructure:"file"`
	Timeout time.Duration `mapstructure:"timeout"`
}

// Source reads GPUs. Its methods must be called from one goroutine.
type Source struct {
	selection *gpu.Selection
	file      savedFile
	live      live

	// known holds every selected GPU ever seen, so that one that vanishes can be reported under the identity it had.
	known map[string]gpu.Device
	// excluded says that the node has GPUs that are not selected.
	excluded bool
	// readAt holds when each GPU of the last sweep was read.
	readAt map[string]time.Time
	survey gpu.Survey
}

// New returns a Source.
func New(cfg Config, selection *gpu.Selection) *Source {
	return &Source{selection: selection, file: savedFile{path: cfg.File}, known: map[string]gpu.Device{}, live: live{
		program: program{path: cfg.Path, timeout: cfg.Timeout}, dead: map[string]string{},
		delays: backoff.ExponentialBackOff{InitialInterval: 2 * time.Second, Multiplier: 2, RandomizationFactor: 0.1, MaxInterval: time.Minute},
	}}
}

// Sweep passes each GPU's result to emit. The XML has no samples, so only a full sweep reads anything.
func (s *Source) Sweep(ctx context.Context, depth gpu.Depth, emit func(gpu.Result)) gpu.Survey {
	if depth != gpu.Full {
		return s.survey
	}
	a, err := s.fetch(ctx)
	before := s.readAt
	s.survey, s.readAt = gpu.Survey{State: gpu.NodeOK, Settled: true, Problems: a.problems}, map[string]time.Time{}
	if err == nil {
		s.take(a, before, emit)
	} else if !errors.Is(err, errNoDevices) {
		s.survey = gpu.Survey{State: gpu.NoDriver, Problems: []gpu.Problem{{
			Subject: "nvidia-smi", Severity: gpu.Error, Message: "No GPU can be read: " + err.Error() + ". The receiver keeps trying.",
		}}}
	}
	for uuid, device := range s.known {
		_, read := s.readAt[uuid]
		if cause := s.live.dead[uuid]; !read && (cause != "" || s.survey.State != gpu.NoDriver) {
			emit(gpu.Result{Device: device, Fault: gpu.Lost, Cause: cmp.Or(cause, "nvidia-smi no longer lists it")})
		}
	}
	s.survey.Problems = append(s.survey.Problems, s.selection.Problems()...)
	if s.survey.State == gpu.NodeOK && len(s.readAt)+s.survey.Unidentified == 0 {
		problem := gpu.Warn("GPUs", errNoDevices.Error()+".")
		if s.excluded && len(s.known) == 0 {
			problem = gpu.NoneSelected()
		}
		s.survey.State, s.survey.Problems = gpu.NoGPU, append(s.survey.Problems, problem)
	}
	return s.survey
}

func (s *Source) fetch(ctx context.Context) (answer, error) {
	if s.file.path != "" {
		doc, err := s.file.read()
		return answer{doc: doc}, err
	}
	// A GPU that has vanished would make a request that names it fail.
	wanted := slices.DeleteFunc(slices.Collect(maps.Values(s.known)), func(d gpu.Device) bool {
		_, read := s.readAt[d.UUID]
		return !read && s.live.dead[d.UUID] == "" && len(s.readAt) > 0
	})
	slices.SortFunc(wanted, func(a, b gpu.Device) int { return cmp.Compare(a.Index, b.Index) })
	return s.live.read(ctx, wanted, s.excluded && len(wanted) == len(s.known))
}

func (s *Source) take(a answer, before map[string]time.Time, emit func(gpu.Result)) {
	now := time.Now()
	for _, r := range a.doc.results() {
		d := &r.Device
		if known, ok := s.known[d.UUID]; ok && a.partial {
			d.Index = known.Index
		}
		if _, again := s.readAt[d.UUID]; again || d.UUID == "" {
			s.stranger(&r)
			continue
		}
		if !s.selection.Admits(*d) {
			s.excluded = true
			continue
		}
		if last, ok := before[d.UUID]; ok {
			r.Reading.Window = now.Sub(last).Seconds()
		}
		r.Reading.Gaps = []gpu.Problem{{
			Subject: "source of " + d.UUID, Severity: gpu.Note,
			Message: d.String() + " is read through nvidia-smi, which gives no GPM, energy, NVLink, Xids or per-process compute.",
		}}
		s.known[d.UUID], s.readAt[d.UUID] = *d, now
		emit(r)
	}
}

// stranger deals with a GPU that has no UUID of its own. One that was seen before is then reported as lost.
func (s *Source) stranger(r *gpu.Result) {
	seen := slices.ContainsFunc(slices.Collect(maps.Values(s.known)), func(d gpu.Device) bool { return d.BusID == r.Device.BusID })
	if seen && r.Device.UUID == "" || !s.selection.MayAdmit(gpu.Position{Index: gpu.Some(r.Device.Index)}) {
		return
	}
	problem := gpu.Warn(fmt.Sprint("GPU ", r.Device.Index), fmt.Sprintf("GPU %d is left out: nvidia-smi gives it no UUID of its own.", r.Device.Index))
	if r.Fault != gpu.NoFault {
		problem.Severity = gpu.Error
		s.survey.Unidentified++
	}
	s.survey.Problems = append(s.survey.Problems, problem)
}

// Release returns an error if the program is still running. The context of the sweeps must have ended.
func (s *Source) Release() error {
	s.readAt, s.survey, s.excluded = nil, gpu.Survey{}, false
	s.live.failures, s.live.next = 0, time.Time{}
	clear(s.live.dead)
	return s.live.program.gone()
}
