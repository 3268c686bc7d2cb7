// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// report is what is printed, in any format. Shares run from 0 to 1, and what is not known is left out.
type report struct {
	Node    string        `json:"node"`
	Time    time.Time     `json:"time"`
	State   gpu.NodeState `json:"state,omitempty"`
	Healthy bool          `json:"healthy"`
	// Health, Reasons and MissingGPUs are the node's verdict, its own reasons and PCI addresses.
	Health      gpu.Health      `json:"health"`
	Reasons     []health.Reason `json:"reasons,omitempty"`
	MissingGPUs []string        `json:"missing_gpus,omitempty"`
	GPUs        []gpuReport     `json:"gpus"`
	// Unplaced are the cgroups of GPU processes that are in no known container or job.
	Unplaced []string  `json:"unplaced_cgroups,omitempty"`
	Problems []problem `json:"problems"`
}

// use is what a GPU, an instance and a workload have in common.
type use struct {
	Compute     *float64 `json:"compute,omitempty"`
	SM          *float64 `json:"sm,omitempty"`
	Tensor      *float64 `json:"tensor,omitempty"`
	Memory      *float64 `json:"memory_bytes,omitempty"`
	MemoryLimit *float64 `json:"memory_limit_bytes,omitempty"`
	Held        *float64 `json:"allocation,omitempty"`
}

type gpuReport struct {
	Index   int             `json:"index"`
	UUID    string          `json:"uuid"`
	Name    string          `json:"name,omitempty"`
	Driver  string          `json:"driver,omitempty"`
	State   gpu.Health      `json:"state"`
	Reasons []health.Reason `json:"reasons,omitempty"`
	// Pending are the reasons that are within their grace period.
	Pending []health.Reason `json:"pending_reasons,omitempty"`
	use
	Watts          *float64         `json:"power_watts,omitempty"`
	Celsius        *float64         `json:"temperature_celsius,omitempty"`
	Clock          *float64         `json:"sm_clock_hertz,omitempty"`
	ClockLimit     *float64         `json:"sm_clock_limit_hertz,omitempty"`
	PCIeGeneration *float64         `json:"pcie_generation,omitempty"`
	PCIeWidth      *float64         `json:"pcie_width,omitempty"`
	NVLinksUp      *float64         `json:"nvlinks_up,omitempty"`
	Instances      []instanceReport `json:"mig_instances,omitempty"`
	Workloads      []workloadReport `json:"workloads,omitempty"`
}

type instanceReport struct {
	ID      int    `json:"id"`
	Profile string `json:"profile,omitempty"`
	use
}

type workloadReport struct {
	Name     string        `json:"name"`
	Kind     workload.Kind `json:"kind"`
	Instance *int          `json:"mig_instance,omitempty"`
	Mode     string        `json:"mode,omitempty"`
	Provider string        `json:"provider,omitempty"`
	use
	ComputeLimit *float64 `json:"compute_limit,omitempty"`
}

type problem struct {
	Severity string `json:"severity"`
	Message  string `json:"message"`
}

// known returns nil for an absent value, which JSON and YAML then leave out.
func known[T any](o gpu.Opt[T]) *T {
	if !o.OK {
		return nil
	}
	return &o.V
}

// harmless keeps text that tenants choose from moving the cursor, changing the terminal or reordering a line.
func harmless(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsPrint(r) {
			return r
		}
		return '?'
	}, text)
}

func newReport(s *decide.Snapshot) *report {
	r := &report{Node: harmless(s.Name), Time: s.Time, State: s.State, GPUs: []gpuReport{}, Problems: []problem{}}
	r.Healthy = s.State == gpu.NodeOK && len(s.GPUs) > 0 && len(s.Unidentified) == 0
	r.Health = s.Verdict.State
	r.Reasons, _ = reasonsOf(s.Verdict.Issues)
	r.MissingGPUs = s.Verdict.Missing
	// A missing GPU is not read, however short a time it has been missing.
	if slices.ContainsFunc(s.Verdict.Issues, func(issue health.Issue) bool { return issue.Active || issue.Pending }) {
		r.Healthy = false
	}
	for i := range s.GPUs {
		g := &s.GPUs[i]
		r.GPUs = append(r.GPUs, newGPUReport(g))
		if g.Health != gpu.Healthy {
			r.Healthy = false
		}
	}
	r.Unplaced = unplacedCgroups(s.GPUs)
	for _, p := range problemsOf(s) {
		r.Problems = append(r.Problems, problem{Severity: p.Severity.String(), Message: harmless(p.Error())})
	}
	return r
}

func unplacedCgroups(gpus []account.GPU) []string {
	paths := map[string]bool{}
	for i := range gpus {
		for j := range gpus[i].Workloads {
			for _, p := range gpus[i].Workloads[j].Processes {
				paths[harmless(p.Unplaced)] = true
			}
		}
	}
	delete(paths, "")
	return slices.Sorted(maps.Keys(paths))
}

// problemsOf adds ill health to what keeps data from being read. The gravest come first.
func problemsOf(s *decide.Snapshot) []gpu.Problem {
	var problems []gpu.Problem
	for i := range s.GPUs {
		g := &s.GPUs[i]
		active := health.Status{Issues: g.Issues}.Active()
		// A GPU that cannot be read is already among the snapshot's problems.
		if len(active) > 0 && g.Read {
			cause := fmt.Sprintf("%s is %s: %s", g.Device, g.Health, health.Describe(active))
			problems = append(problems, gpu.Problem{Severity: gpu.Error, Cause: cause, Remedy: active[0].Remedy})
		}
		for _, issue := range g.Issues {
			if issue.Pending {
				cause := fmt.Sprintf("%s is %s if this lasts for health.grace_period: %s", g.Device, issue.State, issue.Meaning)
				problems = append(problems, gpu.Problem{Cause: cause, Remedy: issue.Remedy})
			}
		}
	}
	if s.State == gpu.Paused {
		problems = append(problems, gpu.Problem{Cause: "No GPU is read while nvml.pause_file exists", Remedy: "Remove it to go on"})
	}
	problems = append(problems, s.Problems...)
	slices.SortStableFunc(problems, func(a, b gpu.Problem) int { return cmp.Compare(b.Severity, a.Severity) })
	return problems
}

func newGPUReport(g *account.GPU) gpuReport {
	r := gpuReport{
		Index:  g.Device.Index,
		UUID:   harmless(g.Device.UUID),
		Name:   harmless(g.Device.Name),
		Driver: harmless(g.Device.Driver),
		State:  g.Health,
		use: use{
			Compute:     known(g.Busy),
			SM:          known(g.Activity.Mean(gpu.SMActive)),
			Tensor:      known(g.Activity.Mean(gpu.TensorActive)),
			Memory:      known(g.Values[gpu.MemoryUsed]),
			MemoryLimit: known(g.Values[gpu.MemoryTotal]),
			Held:        known(g.Held),
		},
		Watts:          known(g.Values[gpu.Power]),
		Celsius:        known(g.Values[gpu.Temperature]),
		Clock:          known(g.Values[gpu.SMClock]),
		ClockLimit:     known(g.Values[gpu.SMClockLimit]),
		PCIeGeneration: known(g.Values[gpu.PCIeGeneration]),
		PCIeWidth:      known(g.Values[gpu.PCIeWidth]),
		NVLinksUp:      known(g.Values[gpu.NVLinksUp]),
	}
	r.Reasons, r.Pending = reasonsOf(g.Issues)
	for i := range g.Instances {
		r.Instances = append(r.Instances, newInstanceReport(&g.Instances[i]))
	}
	for i := range g.Workloads {
		if w := &g.Workloads[i]; !w.Ended {
			r.Workloads = append(r.Workloads, newWorkloadReport(w))
		}
	}
	return r
}

func reasonsOf(issues []health.Issue) (active, pending []health.Reason) {
	for _, issue := range issues {
		if issue.Active {
			active = append(active, issue.Reason)
		} else if issue.Pending {
			pending = append(pending, issue.Reason)
		}
	}
	return active, pending
}

func newInstanceReport(in *account.Instance) instanceReport {
	sm := known(in.Activity.Mean(gpu.SMActive))
	return instanceReport{
		ID:      in.ID,
		Profile: harmless(in.Profile),
		use: use{
			Compute:     sm,
			SM:          sm,
			Tensor:      known(in.Activity.Mean(gpu.TensorActive)),
			Memory:      known(in.MemoryUsed),
			MemoryLimit: known(in.MemoryTotal),
			Held:        known(in.Held),
		},
	}
}

func newWorkloadReport(w *account.Workload) workloadReport {
	return workloadReport{
		Name:     harmless(nameOf(w.Identity)),
		Kind:     w.Identity.Kind,
		Instance: known(w.Instance),
		Mode:     string(w.Mode),
		Provider: w.Provider,
		use: use{
			Compute:     known(w.Compute),
			SM:          known(w.SM),
			Tensor:      known(w.Tensor),
			Memory:      known(w.Memory),
			MemoryLimit: known(w.Limits.Memory),
			Held:        known(w.Share),
		},
		ComputeLimit: known(w.Limits.Compute),
	}
}

func nameOf(id workload.Identity) string {
	switch {
	case id.Pod != "" && id.ContainerName != "":
		return id.Namespace + "/" + id.Pod + "/" + id.ContainerName
	case id.Kind == workload.Container:
		return "container " + cmp.Or(id.Name, fmt.Sprintf("%.12s", id.ContainerID))
	case id.Kind == workload.Slurm:
		return strings.TrimSpace("job " + cmp.Or(id.JobID, id.SLUID) + " " + id.User)
	default:
		return id.Key()
	}
}
