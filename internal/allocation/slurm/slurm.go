// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Provider reads the node's jobs.
type Provider struct {
	scanner environ.Scanner
	// mappingDir is empty where the site has none.
	mappingDir string
	// jobs goes by the id in the cgroup path.
	jobs map[string]*job
}

// New returns a Provider. Where there is a mapping folder, it decides what is held.
func New(proc workload.Proc, readEnviron bool, mappingDir string) *Provider {
	p := &Provider{scanner: environ.Scanner{Proc: proc, Kind: workload.Slurm}, mappingDir: mappingDir}
	if readEnviron {
		p.scanner.Variables = variables
	}
	return p
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "slurm" }

// Origin implements allocation.Provider.
func (p *Provider) Origin() string {
	if p.mappingDir != "" {
		return p.mappingDir + " or " + p.scanner.Proc.Dir()
	}
	return p.scanner.Proc.Dir()
}

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	processes, problems, err := p.scanner.Scan(ctx)
	// The mapping files say who holds what even where processes cannot be listed.
	canGoOn := p.mappingDir != "" && ctx.Err() == nil
	if err != nil && !canGoOn {
		return allocation.Report{}, err
	}
	p.update(processes)

	// Only where slurmd runs is a GPU without a job free.
	report := allocation.Report{
		Problems: problems,
		Complete: slices.ContainsFunc(processes, isSlurmd),
	}
	for _, id := range slices.Sorted(maps.Keys(p.jobs)) {
		j := p.jobs[id]
		report.Known = append(report.Known, j.id)
		report.Claims = append(report.Claims, j.claims()...)
		report.Complete = report.Complete && j.complete
	}
	if p.mappingDir != "" {
		return p.withMapping(report)
	}
	return report, nil
}

func isSlurmd(process *environ.Process) bool { return process.Name == "slurmd" }

// update follows the jobs. What was learnt of one stays for its life, since its steps come and go.
func (p *Provider) update(processes []*environ.Process) {
	jobs := map[string]*job{}
	for _, process := range processes {
		if process.Cgroup.Kind != workload.Slurm {
			continue
		}
		id := process.Cgroup.JobID
		j := jobs[id]
		if j == nil {
			j = cmp.Or(p.jobs[id], &job{id: process.Cgroup.Identity})
			j.beginScan()
			jobs[id] = j
		}
		j.learnUser(p.scanner.Proc, process)
		j.learnStep(process)
	}
	p.jobs = jobs
}
