// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// configLife is how long Slurm's configuration is trusted before it is read again.
const configLife = time.Minute

// Options say what may be read.
type Options struct {
	ReadEnviron bool
	// MappingDir has no name where the site has none. Where there is one, it decides what is held.
	MappingDir, ConfDir host.Path
	// Node is this node's name.
	Node string
	// Asked is for where neither environments nor mapping files are read. It reports whether a job has been seen that
	// its cgroup's path cannot name.
	Asked func() bool
}

// Provider reads the node's jobs.
type Provider struct {
	Options
	scanner      environ.Scanner
	environments environ.Reader
	config       config
	configTime   time.Time
	// jobs goes by the workload's key.
	jobs map[string]*job
}

// New returns a Provider.
func New(proc workload.Proc, options Options) *Provider {
	inJob := func(c *workload.Cgroup) bool { return c.Kind == workload.Slurm || c.InnerJob != "" }
	return &Provider{
		Options:      options,
		scanner:      environ.Scanner{Proc: proc, Follows: inJob},
		environments: environ.Reader{Proc: proc, Variables: variables},
	}
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "slurm" }

// Origin implements allocation.Provider.
func (p *Provider) Origin() string {
	if p.hasMapping() {
		return p.MappingDir.String() + " or " + p.scanner.Proc.Dir()
	}
	return p.scanner.Proc.Dir()
}

func (p *Provider) hasMapping() bool { return p.MappingDir.Name != "" }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	if !p.ReadEnviron && !p.hasMapping() && !p.Asked() {
		return allocation.Report{}, nil
	}
	processes, err := p.scanner.Scan(ctx)
	// The mapping files say who holds what even where processes cannot be listed.
	canGoOn := p.hasMapping() && ctx.Err() == nil
	if err != nil && !canGoOn {
		return allocation.Report{}, err
	}
	daemons := p.findDaemons(processes)
	if err := p.update(ctx, processes, daemons); err != nil {
		return allocation.Report{}, err
	}
	if time.Since(p.configTime) > configLife {
		p.config = readConfig(p.ConfDir, p.Node)
		p.configTime = time.Now()
	}

	// Only where slurmd runs is a GPU without a job free.
	report := allocation.Report{Problems: p.environments.Problems(), Complete: daemons.onHost && p.ReadEnviron}
	for _, key := range slices.Sorted(maps.Keys(p.jobs)) {
		p.addJob(&report, p.jobs[key])
	}
	if p.hasMapping() {
		return p.withMapping(report)
	}
	return report, nil
}

func (p *Provider) addJob(report *allocation.Report, j *job) {
	report.Known = append(report.Known, j.id)
	switch {
	case j.id.SlurmPod != "":
		report.Claims = append(report.Claims, j.claimsWithinPod()...)
	case !p.hasMapping():
		report.Claims = append(report.Claims, j.claims(&p.config)...)
		report.Complete = report.Complete && j.complete
		if len(j.numbers) > 0 && p.config.problem != nil {
			report.Problems = append(report.Problems, *p.config.problem)
		}
	}
}

// daemons says where slurmd runs as root. Any user can start a program of that name.
type daemons struct {
	onHost bool
	inPod  map[string]bool
}

func (p *Provider) findDaemons(processes []*environ.Process) daemons {
	found := daemons{inPod: map[string]bool{}}
	for _, process := range processes {
		if process.Name != "slurmd" || p.scanner.Proc.UID(process.PID) != rootUID {
			continue
		}
		found.onHost = found.onHost || process.Cgroup.Kind == workload.Host
		if pod := process.Cgroup.PodUID; pod != "" {
			found.inPod[pod] = true
		}
	}
	return found
}

// update follows the jobs. What was learnt of one stays for its life, since its steps come and go.
func (p *Provider) update(ctx context.Context, processes []*environ.Process, d daemons) error {
	jobs := map[string]*job{}
	members := map[*job][]*environ.Process{}
	for _, process := range processes {
		id := process.Cgroup.Identity
		if id.InnerJob != "" && d.inPod[id.PodUID] {
			id = id.AsInnerJob()
		}
		if id.Kind != workload.Slurm {
			continue
		}
		key := id.Key()
		if jobs[key] == nil {
			jobs[key] = cmp.Or(p.jobs[key], &job{id: id, tasksRead: map[task]bool{}})
		}
		members[jobs[key]] = append(members[jobs[key]], process)
	}
	p.jobs = jobs

	for j, ofJob := range members {
		j.learnFromSystem(p.scanner.Proc, ofJob)
		if p.ReadEnviron {
			j.learnTasks(ctx, &p.environments, ofJob)
		}
	}
	p.acceptDeclaredIDs()
	return ctx.Err()
}

// acceptDeclaredIDs gives a job that has only a SLUID the id in its environment, unless another job has or declares it.
func (p *Provider) acceptDeclaredIDs() {
	type idInPod struct{ id, pod string }
	takers := map[idInPod]int{}
	for _, j := range p.jobs {
		takers[idInPod{cmp.Or(j.id.JobID, j.declaredID), j.id.SlurmPod}]++
	}
	for _, j := range p.jobs {
		if j.id.JobID == "" && takers[idInPod{j.declaredID, j.id.SlurmPod}] == 1 {
			j.id.JobID = j.declaredID
		}
	}
}
