package account

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

func sumXGPUs(g *GPU) XGPUs {
	zero := gpu.Some(0.0)
	x := XGPUs{Memory: zero, MemoryLimit: zero, Compute: zero, ComputeLimit: zero, Policy: NoXGPU}
	for i := range g.Workloads {
		w := &g.Workloads[i]
		if !w.XGPU {
			continue
		}
		if w.Ended { // What it used before it ended is part of the interval.
			x.Compute.V += w.Compute.V
			continue
		}
		x.Count++
		// A tenant that forges its ledger must not blank out its neighbours.
		if x.MemoryLimit = gpu.Sum(x.MemoryLimit, w.Limits.Memory); !w.Disputed {
			x.Memory = gpu.Sum(x.Memory, w.Memory)
		}
		x.Compute, x.ComputeLimit = gpu.Sum(x.Compute, w.Compute), gpu.Sum(x.ComputeLimit, w.Limits.Compute)
		if w.Limits.Isolated {
			x.Policy = BothIsolated
		} else if x.Policy == NoXGPU {
			x.Policy = MemoryIsolated
		}
	}
	return x
}

// Summary is a node's GPUs taken together.
type Summary struct {
	Counts []Count
	// Model is the most common one. A tie goes to the lowest index.
	Model                               string
	Busy                                gpu.Num
	MemoryTotal, MemoryUsed, MemoryFree gpu.Num
	XGPU                                gpu.Opt[NodeXGPUs]
	// Users counts the GPUs on which each user has a process or a job.
	Users map[string]int
}

// Count is the number of a node's GPUs of one model, in each state.
type Count struct {
	Model   string
	ByState map[gpu.Health]int
}

func (c Count) total() int {
	total := 0
	for _, n := range c.ByState {
		total += n
	}
	return total
}

// NodeXGPUs sums up the slices of a node.
type NodeXGPUs struct {
	Count, Pending      int
	Memory, MemoryLimit gpu.Num
	// MemoryShare and ComputeShare are of all the node's GPUs, with or without slices.
	MemoryShare, ComputeShare gpu.Num
}

// Summarize sums up GPUs, which must be in the order of their indexes.
// Unidentified GPUs count under no model. Pending xGPUs have no card yet.
func Summarize(gpus []GPU, unidentified []gpu.Health, pending int) Summary {
	s := Summary{Users: countUsers(gpus)}
	var busy gpu.Num
	var measured float64
	var late, noMemory bool
	for i := range gpus {
		g := &gpus[i]
		s.count(g.Device.Model, g.Health)
		s.MemoryTotal = gpu.SumKnown(s.MemoryTotal, g.Values[gpu.MemoryTotal])
		s.MemoryUsed = gpu.SumKnown(s.MemoryUsed, g.Values[gpu.MemoryUsed])
		s.MemoryFree = gpu.SumKnown(s.MemoryFree, g.Values[gpu.MemoryFree])
		busy, measured = gpu.SumKnown(busy, g.Busy), measured+gpu.Flag(g.Busy.OK)
		if g.Health != gpu.Failed {
			late = late || !g.Read || g.Health == gpu.Unknown
			noMemory = noMemory || g.Values[gpu.MemoryTotal].OK && (!g.Values[gpu.MemoryUsed].OK || !g.Values[gpu.MemoryFree].OK)
		}
	}
	s.Busy = gpu.Ratio(busy, gpu.Some(measured))
	// Sums that leave out a working GPU would read as a drop in use.
	if late {
		s.Busy = gpu.Num{}
	}
	if late || noMemory {
		s.MemoryUsed, s.MemoryFree = gpu.Num{}, gpu.Num{}
	}

	most := 0
	for _, c := range s.Counts {
		if n := c.total(); n > most && c.Model != "" {
			s.Model, most = c.Model, n
		}
	}
	for _, state := range unidentified {
		s.count("", state)
	}
	if len(gpus) > 0 && gpus[0].XGPU.OK {
		s.XGPU = gpu.Some(sumNodeXGPUs(gpus, s.MemoryTotal, pending))
	}
	return s
}

func countUsers(gpus []GPU) map[string]int {
	counts, last := map[string]int{}, map[string]*GPU{}
	for i := range gpus {
		g := &gpus[i]
		count := func(user string, ended bool) {
			if user != "" && !ended && last[user] != g {
				counts[user], last[user] = counts[user]+1, g
			}
		}
		for j := range g.Workloads {
			w := &g.Workloads[j]
			count(w.Identity.User, w.Ended)
			for k := range w.Processes {
				count(w.Processes[k].Owner, w.Processes[k].Ended)
			}
		}
	}
	return counts
}

func (s *Summary) count(model string, state gpu.Health) {
	at := slices.IndexFunc(s.Counts, func(c Count) bool { return c.Model == model })
	if at < 0 {
		at, s.Counts = len(s.Counts), append(s.Counts, Count{model, map[gpu.Health]int{}})
	}
	s.Counts[at].ByState[state]++
}

func sumNodeXGPUs(gpus []GPU, memory gpu.Num, pending int) NodeXGPUs {
	compute := gpu.Num{OK: slices.ContainsFunc(gpus, func(g GPU) bool { return g.Read })}
	n := NodeXGPUs{Pending: pending, Memory: compute, MemoryLimit: gpu.Some(0.0)}
	for i := range gpus {
		x := gpus[i].XGPU.V
		n.Count, n.MemoryLimit = n.Count+x.Count, gpu.Sum(n.MemoryLimit, x.MemoryLimit)
		// A card that has failed and says nothing must not blank out the rest of the node.
		if gpus[i].Read || gpus[i].Health != gpu.Failed {
			n.Memory, compute = gpu.Sum(n.Memory, x.Memory), gpu.Sum(compute, x.Compute)
		}
	}
	n.MemoryShare, n.ComputeShare = gpu.Ratio(n.Memory, memory), gpu.Ratio(compute, gpu.Some(float64(len(gpus))))
	return n
}
