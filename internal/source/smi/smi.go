// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/deadline"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

// Config says where the XML comes from. Its paths are not under the root path.
type Config struct {
	// Path is the program or its folder.
	Path string `mapstructure:"path"`
	// File is saved output of nvidia-smi -q -x, to read instead of running the program.
	File    string        `mapstructure:"file"`
	Timeout time.Duration `mapstructure:"timeout"`
}

// Source is the source.Source that reads nvidia-smi's XML.
type Source struct {
	inventory *inventory.Inventory
	sink      source.Sink
	file      savedFile
	live      live

	// readAt holds when each GPU of the last poll was read.
	readAt map[string]time.Time
	// vanished holds the GPUs that the last report did not mention.
	vanished []string
	status   gpu.Status
}

// report is what nvidia-smi said about the node in one poll.
type report struct {
	// results have their true indexes.
	results []gpu.Result
	// dead are the GPUs that nvidia-smi could not read.
	dead     []inventory.Unidentified
	problems []gpu.Problem
}

// New returns a Source.
func New(cfg Config, inv *inventory.Inventory, sink source.Sink) *Source {
	return &Source{
		inventory: inv,
		sink:      sink,
		file:      savedFile{path: cfg.File, reads: deadline.Input[*document]{Timeout: cfg.Timeout}},
		live:      live{program: newProgram(cfg)},
	}
}

// LacksProgram reports whether nvidia-smi is in none of the usual places, and returns the problem if so.
func (s *Source) LacksProgram(ctx context.Context) (gpu.Problem, bool) {
	_, err := s.live.program.locate(ctx)
	return errors.AsType[gpu.Problem](err)
}

// ReadFile returns the GPUs of saved output.
func ReadFile(path string) ([]gpu.Result, error) {
	doc, err := (&savedFile{path: path}).read()
	if err != nil {
		return nil, err
	}
	return doc.results(), nil
}

// Poll reads the GPUs. The XML has no samples, so only a full poll reads anything.
func (s *Source) Poll(ctx context.Context, depth gpu.Depth) gpu.Status {
	if depth != gpu.Full {
		return s.status
	}
	r, err := s.fetch(ctx)
	if err != nil && !errors.Is(err, errNoDevices) {
		s.status = s.reportFailure(r, err)
		return s.status
	}
	listing := s.take(r)
	missing, status := s.inventory.Reconcile(listing)
	s.vanished = nil
	for _, result := range missing {
		s.sink.Result(result)
		if result.Cause == listing.AbsenceCause {
			s.vanished = append(s.vanished, result.Device.UUID)
		}
	}
	status.Settled = true
	status.Problems = append(status.Problems, r.problems...)
	present := len(listing.Found) + len(status.Unidentified) + len(missing) - len(s.vanished)
	if present == 0 && status.State == gpu.NodeOK {
		status.State = gpu.NoGPU
		status.Problems = append(status.Problems, gpu.Problem{Subject: "GPUs", Cause: errNoDevices.Error()})
	}
	s.status = status
	return status
}

func (s *Source) fetch(ctx context.Context) (report, error) {
	if s.file.path != "" {
		doc, err := s.file.readInTime(ctx)
		if err != nil {
			return report{}, err
		}
		return report{results: doc.results()}, nil
	}
	if s.inventory.AllAsleep() {
		return report{}, nil
	}
	known := s.inventory.Known()
	present := slices.DeleteFunc(slices.Clone(known), func(d gpu.Device) bool { return slices.Contains(s.vanished, d.UUID) })
	awake := slices.DeleteFunc(slices.Clone(present), s.inventory.Asleep)
	if len(awake) == 0 && len(present) > 0 {
		return report{}, nil
	}
	// Only a run for all GPUs can find one that has vanished.
	spareOthers := len(s.vanished) == 0 && (s.inventory.HasExcluded() || len(awake) < len(present))
	return s.live.read(ctx, awake, spareOthers)
}

// reportFailure deals with a poll that read no GPU. Only those that nvidia-smi has named are at fault.
func (s *Source) reportFailure(r report, err error) gpu.Status {
	s.readAt = nil
	missing, _ := s.inventory.Reconcile(inventory.Listing{Unidentified: r.dead})
	for _, result := range missing {
		if result.Fault != gpu.NoFault {
			s.sink.Result(result)
		}
	}
	state := gpu.NoDriver
	problem := gpu.Explain("nvidia-smi", "No GPU can be read", err)
	problem.Severity = gpu.Error
	problem.BlamesDriver = strings.Contains(err.Error(), versionMismatch)
	if errors.Is(err, errTimeout) {
		state = gpu.Stalled
		problem = problem.WithRemedy("Look for Xid errors in the kernel log, or raise nvidia_smi.timeout")
	}
	return gpu.Status{State: state, Problems: []gpu.Problem{problem.WithRemedy("The receiver keeps trying")}}
}

// take passes on the results of the selected GPUs, and lists what was there.
func (s *Source) take(r report) inventory.Listing {
	listing := inventory.Listing{Unidentified: slices.Clone(r.dead), Absence: gpu.Lost, AbsenceCause: "nvidia-smi no longer lists it"}
	now := time.Now()
	before := s.readAt
	s.readAt = map[string]time.Time{}
	for _, result := range r.results {
		d := result.Device
		if d.UUID == "" || slices.Contains(listing.Found, d.UUID) {
			listing.Unidentified = append(listing.Unidentified, withoutUUID(result))
			continue
		}
		if !s.inventory.Admit(d) {
			continue
		}
		if last, ok := before[d.UUID]; ok {
			result.Reading.Window = now.Sub(last).Seconds()
		}
		result.Reading.Gaps = []gpu.Problem{{
			Subject:  "source of " + d.UUID,
			Severity: gpu.Note,
			Cause:    d.String() + " is read through nvidia-smi, which gives no GPM, energy, NVLink or per-process compute, and no Xids beyond the kernel log's",
		}}
		s.readAt[d.UUID] = now
		listing.Found = append(listing.Found, d.UUID)
		s.sink.Result(result)
	}
	return listing
}

func withoutUUID(r gpu.Result) inventory.Unidentified {
	u := inventory.Unidentified{
		Position: gpu.Position{Index: gpu.Some(r.Device.Index), BusID: gpu.CanonicalBusID(r.Device.BusID)},
		Fault:    r.Fault,
		Cause:    r.Cause,
	}
	if r.Fault == gpu.NoFault {
		u.Fault = gpu.Unexplained
		u.Cause = "nvidia-smi gives it no UUID of its own"
	}
	return u
}

// Release returns an error if the program is still running.
func (s *Source) Release() error {
	s.readAt = nil
	s.vanished = nil
	s.status = gpu.Status{}
	s.live = live{program: s.live.program}
	if s.live.program.lingering() > 0 {
		return errors.New("an earlier nvidia-smi is stuck in the driver and cannot be killed")
	}
	return nil
}
