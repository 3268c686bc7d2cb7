package workload

import "time"

// memory is how long a process is remembered after it was last seen: longer than the driver keeps its samples.
const memory = 15 * time.Second

// Process is a process and its owner.
type Process struct {
	PID int
	// Started tells apart processes that have had the same PID.
	Started     uint64
	Name, Owner string
	Workload    Identity
	// Gone says that the process has exited since it was last looked up.
	Gone bool
	// Reused says that another workload had this PID when it was last looked up.
	Reused bool
}

type cached struct {
	Process
	// round is when it was last looked up, and seen when it last existed.
	round int
	seen  time.Time
}

// Resolver finds the owners of PIDs. It remembers them, so that the samples of a process that has just exited still
// go to its workload.
type Resolver struct {
	proc Proc
	pods *Pods
	// owners says whether each process's user is wanted, not only those of Slurm jobs.
	owners bool

	now       time.Time
	round     int
	refreshed bool
	processes map[int]*cached
	users     map[string]string
}

// NewResolver returns a Resolver that takes names from pods.
func NewResolver(proc Proc, pods *Pods, owners bool) *Resolver {
	return &Resolver{proc: proc, pods: pods, owners: owners, processes: map[int]*cached{}, users: map[string]string{}}
}

// NewRound starts a round of look-ups, within which each PID is read once.
func (r *Resolver) NewRound(now time.Time) {
	for pid, p := range r.processes {
		// Measured to the round before, so that a long pause between rounds forgets nobody.
		if r.now.Sub(p.seen) > memory {
			delete(r.processes, pid)
		}
	}
	r.now, r.refreshed = now, false
	r.round++
}

// Lookup returns the process that has a PID, or that had it until a moment ago.
func (r *Resolver) Lookup(pid int) (Process, bool) {
	known := r.processes[pid]
	if known != nil && known.round == r.round {
		return known.Process, true
	}
	s, exists := r.proc.Stat(pid)
	// The cgroup of a process that has exited no longer says where it was.
	if exists = exists && !s.Zombie; exists && (known == nil || known.Started != s.Started) {
		if known = r.read(pid, s, known); known == nil {
			delete(r.processes, pid)
			return Process{}, false
		}
		r.processes[pid] = known
	} else if known == nil {
		return Process{}, false
	} else {
		known.Reused = false
	}
	known.round, known.Gone = r.round, !exists
	if exists {
		known.seen = r.now
		r.name(&known.Workload)
	}
	return known.Process, true
}

func (r *Resolver) read(pid int, s Stat, previous *cached) *cached {
	cgroup, ok := r.proc.Cgroup(pid)
	if !ok {
		return nil
	}
	p := Process{PID: pid, Started: s.Started, Name: s.Name, Workload: cgroup.Identity}
	if r.owners || cgroup.Kind == Slurm {
		p.Owner = r.userName(r.proc.UID(pid))
	}
	if cgroup.Kind == Slurm {
		if p.Workload.User = r.userName(cgroup.UID); cgroup.UID == "" {
			p.Workload.User = p.Owner
		}
	}
	r.name(&p.Workload)
	p.Reused = previous != nil && previous.Workload.Key() != p.Workload.Key()
	return &cached{Process: p}
}

// name tries for names until it has them. They are then kept, whatever happens to the log folders.
func (r *Resolver) name(id *Identity) {
	if id.ContainerID == "" || id.ContainerName != "" {
		return
	}
	if !r.refreshed {
		r.pods.Refresh()
		r.refreshed = true
	}
	*id = r.pods.Name(*id)
}

func (r *Resolver) userName(uid string) string {
	name, known := r.users[uid]
	if !known {
		if len(r.users) > 4096 {
			clear(r.users)
		}
		name = r.proc.UserName(uid)
		if !nameServiceStuck.Load() {
			r.users[uid] = name
		}
	}
	return name
}
