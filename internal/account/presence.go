package account

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// mpsServer is the name of NVIDIA's MPS server, as the kernel cuts it.
const mpsServer = "nvidia-cuda-mps"

type useKey struct {
	pid      int
	started  uint64
	instance gpu.Opt[int]
}

// use is what one process did on a GPU during an interval.
type use struct {
	process  workload.Process
	instance gpu.Opt[int]
	memory   gpu.Num
	// weight is that of its samples within the measured windows. pending is for a window that has not ended yet.
	weight, pending float64
	// early and late say that it was there at the interval's start and end.
	early, late bool
	mpsClient   bool
}

// presence is who was on a GPU during an interval.
type presence struct {
	uses map[useKey]*use
	// listed says that the last reading had the whole list, and that its PIDs could be looked up.
	listed bool
	// stray says that a process without a known owner was there. strayWeight is its samples'.
	stray                     bool
	strayWeight, strayPending float64
	// spotty says that the samples miss part of the interval, so they cannot split it. spottyPending is for the open window.
	spotty, spottyPending bool
	// unowned holds the PIDs of the last list that have no owner. hidden says that one was in the list before too,
	// so that it has not simply exited.
	unowned map[int]bool
	hidden  bool
}

// blind reports whether a workload may have processes that were not seen.
func (p *presence) blind() bool { return !p.listed || p.hidden }

// add takes in a reading. first says that the reading begins the interval.
func (p *presence) add(r *gpu.Reading, owners Owners, first bool) {
	if p.listed = r.Listed && owners != nil; owners == nil {
		return
	}
	for _, u := range p.uses {
		// Without a list, whoever was there is taken to be there still.
		u.late, u.memory = u.late && !r.Listed, gpu.Num{}
	}
	before := p.unowned
	p.unowned, p.hidden = nil, false
	for _, listed := range r.Processes {
		process, ok := owners(listed.PID)
		if !ok {
			if p.unowned == nil {
				p.unowned = map[int]bool{}
			}
			p.stray, p.unowned[listed.PID], p.hidden = true, true, p.hidden || before[listed.PID]
			continue
		}
		u := p.use(process, listed.Instance)
		u.memory, u.mpsClient, u.late, u.early = listed.Memory, listed.MPSClient, true, u.early || first
	}
	for _, sample := range r.Samples {
		// The samples of a PID that has just changed hands may be either owner's.
		if process, ok := owners(sample.PID); ok && !process.Usurper {
			p.use(process, gpu.Opt[int]{}).pending += sample.Weight
		} else {
			p.stray, p.strayPending = true, p.strayPending+sample.Weight
		}
	}
	if p.spottyPending = p.spottyPending || !r.Sampled; r.Full {
		p.endWindow(r.Window > 0)
	}
}

// endWindow keeps the samples since the last full reading if the device was measured for that time too.
func (p *presence) endWindow(measured bool) {
	p.spotty = p.spotty || measured && p.spottyPending
	keep, stays := gpu.Flag(measured && !p.spotty), gpu.Flag(!p.spotty)
	for _, u := range p.uses {
		u.weight, u.pending = u.weight*stays+u.pending*keep, 0
	}
	p.strayWeight, p.strayPending, p.spottyPending = p.strayWeight*stays+p.strayPending*keep, 0, false
}

func (p *presence) use(process workload.Process, instance gpu.Opt[int]) *use {
	key := useKey{process.PID, process.Started, instance}
	u := p.uses[key]
	if u == nil {
		u = &use{instance: instance}
		p.uses[key] = u
	}
	u.process = process
	return u
}

func (p *presence) nextInterval() {
	for key, u := range p.uses {
		if u.weight, u.early = 0, true; !u.late && u.pending == 0 {
			delete(p.uses, key)
		}
	}
	p.stray, p.strayWeight, p.spotty = len(p.unowned) > 0 || p.strayPending > 0, 0, false
}

func (p *presence) hasMPSClients() bool {
	for _, u := range p.uses {
		if u.mpsClient {
			return true
		}
	}
	return false
}
