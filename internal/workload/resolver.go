// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"cmp"
	"maps"
	"slices"
	"time"
)

// rememberFor is how long a process is remembered after it was last seen: longer than the driver keeps its samples.
const rememberFor = 15 * time.Second

// Options say what is wanted of each process.
type Options struct {
	// AllUsers asks for the user of every process, not only of those that are billed to one.
	AllUsers bool
	// SplitHost is User or Unit, for a workload of that kind in place of Host.
	SplitHost Kind
}

// Resolver finds the owners of PIDs. It remembers them, so that the samples of a process that has just exited still
// go to its workload.
type Resolver struct {
	proc    Proc
	options Options

	round     time.Time
	processes map[int]*remembered
	// strangeZombies holds the round in which a process was first seen, if it had exited by then.
	strangeZombies map[int]time.Time
}

type remembered struct {
	Process
	// checked is the last round in which it was looked up, and seen the last in which it existed.
	checked, seen time.Time
}

// NewResolver returns a Resolver.
func NewResolver(proc Proc, options Options) *Resolver {
	return &Resolver{proc: proc, options: options, processes: map[int]*remembered{}, strangeZombies: map[int]time.Time{}}
}

// Lookup returns the processes that have some PIDs, or that had them until a moment ago.
// round is when the caller's round of look-ups began. Within one round, each PID is read once.
func (r *Resolver) Lookup(round time.Time, pids []int, names *Directory) Owners {
	if round.After(r.round) {
		r.beginRound(round)
	}
	owners := Owners{Known: true, ByPID: make(map[int]Process, len(pids))}
	for _, pid := range pids {
		if known := r.processes[pid]; known == nil || known.checked.Before(r.round) {
			r.check(pid, names)
		}
		if known := r.processes[pid]; known != nil {
			owners.ByPID[pid] = known.Process
		}
	}
	return owners
}

func (r *Resolver) beginRound(round time.Time) {
	for pid, p := range r.processes {
		// Measured to the round before, so that a long pause between rounds forgets nobody.
		if r.round.Sub(p.seen) > rememberFor {
			delete(r.processes, pid)
		}
	}
	maps.DeleteFunc(r.strangeZombies, func(_ int, seen time.Time) bool { return r.round.Sub(seen) > rememberFor })
	r.round = round
}

// check brings what is remembered of a PID up to date.
func (r *Resolver) check(pid int, names *Directory) {
	known := r.processes[pid]
	stat, found := r.proc.Stat(pid)
	isNew := found && (known == nil || known.Started != stat.Started)
	// The cgroup of a process that has exited may no longer say where it was, so it serves only for one that stays.
	if isNew && (!stat.Zombie || r.zombieStays(pid)) {
		r.replace(pid, stat, names)
		return
	}
	if known == nil {
		return
	}
	exists := found && !isNew
	known.checked = r.round
	known.Reused = false
	known.Gone = !exists || stat.Zombie
	known.Defunct = exists && stat.Zombie
	known.HasThreads = stat.HasThreads
	if exists {
		known.seen = r.round
		known.Workload = named(known.Workload, names)
	}
}

// zombieStays reports whether a zombie that was never seen alive was there in an earlier round too.
func (r *Resolver) zombieStays(pid int) bool {
	first, seen := r.strangeZombies[pid]
	if !seen {
		r.strangeZombies[pid] = r.round
	}
	return seen && first.Before(r.round)
}

// replace reads a process that is new under its PID.
func (r *Resolver) replace(pid int, stat Stat, names *Directory) {
	previous := r.processes[pid]
	cgroup, ok := r.proc.Cgroup(pid)
	if !ok {
		delete(r.processes, pid)
		return
	}
	p := Process{PID: pid, Started: stat.Started, Name: stat.Name, Workload: named(r.place(&cgroup), names), Unplaced: cgroup.Path}
	p.Gone = stat.Zombie
	p.Defunct = stat.Zombie
	p.HasThreads = stat.HasThreads
	hasOneUser := slices.Contains([]Kind{Slurm, Batch, User}, p.Workload.Kind) && p.Workload.SlurmPod == ""
	if r.options.AllUsers || hasOneUser {
		p.OwnerID = r.proc.UID(pid)
	}
	if hasOneUser {
		p.Workload.UserID = cmp.Or(p.Workload.UserID, p.OwnerID)
	}
	p.Reused = previous != nil && previous.Workload.Key() != p.Workload.Key()
	r.processes[pid] = &remembered{Process: p, checked: r.round, seen: r.round}
}

// place returns a cgroup's workload. It lacks its user where the path has none.
func (r *Resolver) place(cgroup *Cgroup) Identity {
	id := cgroup.Identity
	switch {
	case id.Kind == Slurm:
		id.UserID = cgroup.UID
	case id.Kind != Host:
	case r.options.SplitHost == User:
		id.Kind = User
	case r.options.SplitHost == Unit && cgroup.Unit() != "":
		id = Identity{Kind: Unit, Name: cgroup.Unit(), UserID: cgroup.UID}
	}
	return id
}

// named tries for a container's names until it has them. They are then kept, whatever happens to the log folders.
func named(id Identity, names *Directory) Identity {
	if id.ContainerID == "" || id.ContainerName != "" {
		return id
	}
	return names.Name(id)
}
