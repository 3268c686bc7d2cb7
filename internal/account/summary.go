// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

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

// Summarize sums up GPUs, which must be in the order of their indexes.
// Unidentified GPUs count under no model. Pending xGPUs have no GPU yet.
func Summarize(gpus []GPU, unidentified []gpu.Health, pending int) Summary {
	s := Summary{Users: countUsers(gpus)}
	s.sumUse(gpus)
	for i := range gpus {
		s.count(gpus[i].Device.Model, gpus[i].Health)
	}
	for _, state := range unidentified {
		s.count("", state)
	}
	s.Model = commonestModel(s.Counts)
	if len(gpus) > 0 && gpus[0].XGPU.OK {
		s.XGPU = gpu.Some(sumNodeXGPUs(gpus, s.MemoryTotal, pending))
	}
	return s
}

func (s *Summary) sumUse(gpus []GPU) {
	var busy, measured float64
	var anyLate, anyLacksMemory bool
	for i := range gpus {
		g := &gpus[i]
		total := g.Values[gpu.MemoryTotal]
		used := g.Values[gpu.MemoryUsed]
		free := g.Values[gpu.MemoryFree]
		s.MemoryTotal = gpu.SumKnown(s.MemoryTotal, total)
		s.MemoryUsed = gpu.SumKnown(s.MemoryUsed, used)
		s.MemoryFree = gpu.SumKnown(s.MemoryFree, free)
		if g.Busy.OK {
			busy += g.Busy.V
			measured++
		}
		if g.Health != gpu.Failed {
			anyLate = anyLate || !g.Read || g.Health == gpu.Unknown
			anyLacksMemory = anyLacksMemory || total.OK && !gpu.Sum(used, free).OK
		}
	}
	// Sums that leave out a working GPU would read as a drop in use.
	if !anyLate {
		s.Busy = gpu.Ratio(gpu.Some(busy), gpu.Some(measured))
	}
	if anyLate || anyLacksMemory {
		s.MemoryUsed = gpu.Num{}
		s.MemoryFree = gpu.Num{}
	}
}

func (s *Summary) count(model string, state gpu.Health) {
	at := slices.IndexFunc(s.Counts, func(c Count) bool { return c.Model == model })
	if at < 0 {
		at = len(s.Counts)
		s.Counts = append(s.Counts, Count{Model: model, ByState: map[gpu.Health]int{}})
	}
	s.Counts[at].ByState[state]++
}

func commonestModel(counts []Count) string {
	var model string
	most := 0
	for _, c := range counts {
		total := 0
		for _, n := range c.ByState {
			total += n
		}
		if total > most && c.Model != "" {
			model = c.Model
			most = total
		}
	}
	return model
}

func countUsers(gpus []GPU) map[string]int {
	counts := map[string]int{}
	for i := range gpus {
		for user := range usersOf(&gpus[i]) {
			counts[user]++
		}
	}
	return counts
}

func usersOf(g *GPU) map[string]bool {
	users := map[string]bool{}
	for i := range g.Workloads {
		w := &g.Workloads[i]
		if !w.Ended {
			users[w.Identity.User] = true
		}
		for j := range w.Processes {
			if p := &w.Processes[j]; !p.Ended {
				users[p.Owner] = true
			}
		}
	}
	delete(users, "")
	return users
}
