// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package property

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	gib    = 1 << 30
	margin = 1e-9
)

// The seed is fixed, so that a failure is the change's and not the draw's. -rapid.seed tries others.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "300")
	os.Exit(m.Run())
}

// scrape is the input of one interval.
type scrape struct {
	results []gpu.Result
	claims  []allocation.Claim
}

func podOf(n int) workload.Identity {
	return workload.Identity{Kind: workload.Kubernetes, Namespace: fmt.Sprint("ns", n%5%2), Pod: fmt.Sprint(n % 5), PodUID: fmt.Sprint(n % 5), ContainerName: "c"}
}

// owners gives each of five pods the PIDs that leave its number as their remainder. PIDs from 40 on are nobody's.
func owners() workload.Owners {
	o := workload.Owners{Known: true, ByPID: map[int]workload.Process{}}
	for pid := range 40 {
		o.ByPID[pid] = workload.Process{PID: pid, Workload: podOf(pid)}
	}
	return o
}

func names() workload.Directory {
	return workload.Directory{Known: workload.NewKnown([]workload.Identity{podOf(0), podOf(1), podOf(2), podOf(3), podOf(4)})}
}

func share(t *rapid.T) float64 { return float64(rapid.IntRange(0, 8).Draw(t, "eighths")) / 8 }

func often(t *rapid.T) bool { return rapid.IntRange(0, 7).Draw(t, "often") > 0 }

func drawReading(t *rapid.T, n int, mig bool) gpu.Reading {
	r := gpu.Reading{Full: true, Window: 10 * gpu.Flag(n > 0 && often(t)), MIG: mig, Partitioned: mig, Listed: often(t), Sampled: !mig && often(t)}
	measure := func(signal gpu.Signal) gpu.Activity {
		if r.Window == 0 || !often(t) {
			return nil
		}
		return gpu.Activity{{Signal: signal, Sum: 10 * share(t), Seconds: 10}}
	}
	var used [3]float64
	for _, pid := range rapid.SliceOfNDistinct(rapid.IntRange(1, 44), 0, 6, rapid.ID).Draw(t, "PIDs") {
		p := gpu.Process{PID: pid, Instance: gpu.Opt[int]{V: pid % 2 * int(gpu.Flag(mig)), OK: mig}, Memory: gpu.Num{V: gib, OK: true}, MPSClient: !often(t)}
		used[p.Instance.V] += gib
		if r.Listed {
			r.Processes = append(r.Processes, p)
		}
		weight := share(t)
		if r.Sampled && weight > 0 {
			r.Samples = append(r.Samples, gpu.Sample{PID: pid, Weight: weight})
		}
	}
	for id := range 2 * int(gpu.Flag(mig)) {
		r.Instances = append(r.Instances, gpu.Instance{
			ID: id, Share: gpu.Some(float64(3+id) / 7), MemoryTotal: gpu.Some[float64](40 * gib), MemoryUsed: gpu.Some(used[id]), Activity: measure(gpu.SMActive),
		})
	}
	r.Activity = measure(gpu.GraphicsActive)
	r.Values.Set(gpu.MemoryTotal, 80*gib)
	r.Values.Set(gpu.MemoryUsed, used[0]+used[1])
	r.Values.Set(gpu.MemoryFree, 80*gib-used[0]-used[1])
	r.Values.Set(gpu.EnergyTotal, 4000*(float64(n)+share(t))*gpu.Flag(often(t)))
	return r
}

func drawClaims(t *rapid.T, uuid string, mig bool) (claims []allocation.Claim) {
	for _, n := range rapid.SliceOfNDistinct(rapid.IntRange(0, 4), 0, 3, rapid.ID).Draw(t, "holders") {
		c := allocation.Claim{Workload: podOf(n), Target: allocation.Target{UUID: uuid}, Mode: allocation.Exclusive, Share: gpu.Some(1.0)}
		if mig {
			c.Target.Instance = gpu.Some(n % 2)
		}
		switch rapid.IntRange(0, 2).Draw(t, "mode") {
		case 1:
			c.Mode = allocation.TimeSlicing
			c.Share = gpu.Some(0.25)
		case 2:
			c.Mode = allocation.XGPU
			c.Authority = allocation.FromFolder
			c.Limits = allocation.NewLimits(8*gib, 50)
			c.Slots = gpu.Some([]allocation.Slot{{PID: n + 5, Memory: gpu.Some(8 * gib * share(t)), Compute: gpu.Some(share(t))}})
		}
		claims = append(claims, c)
	}
	return claims
}

func drawHistory(t *rapid.T) []scrape {
	layouts := rapid.SliceOfN(rapid.Bool(), 1, 4).Draw(t, "split by MIG")
	history := make([]scrape, rapid.IntRange(2, 6).Draw(t, "scrapes"))
	for n := range history {
		for index, mig := range layouts {
			result := gpu.Result{Device: gpu.Device{UUID: fmt.Sprint("GPU-", index), Index: index}, Reading: drawReading(t, n, mig)}
			if !often(t) {
				result.Fault = gpu.Lost
			}
			history[n].results = append(history[n].results, result)
			history[n].claims = append(history[n].claims, drawClaims(t, result.Device.UUID, mig)...)
		}
	}
	return history
}

// replay returns each interval's records.
func replay(history []scrape) [][]account.GPU {
	records, _ := replayWithBills(history)
	return records
}

func replayWithBills(history []scrape) (records [][]account.GPU, bills []account.Bills) {
	var ledger account.State
	var merger allocation.State
	for n, s := range history {
		now := time.Unix(int64(10*n), 0)
		health := map[string]gpu.Health{}
		for _, r := range s.results {
			if r.Fault == gpu.NoFault {
				ledger.AddReading(now, account.Observation{Device: r.Device, Reading: &r.Reading, Owners: owners()})
				health[r.Device.UUID] = gpu.Healthy
			} else {
				ledger.AddFault(now, r.Device)
				health[r.Device.UUID] = gpu.Failed
			}
		}
		table := merger.Merge([]allocation.Report{{Claims: s.claims, Complete: true, Virtualizer: true}}, allocation.Node{GPUs: ledger.GPUs(), Names: names(), Owners: owners()})
		records = append(records, ledger.EndInterval(now, health, &table))
		ledger.Tenants.Charge(now, records[n])
		bills = append(bills, ledger.Tenants.Bills(now))
		ledger.Tenants.Delivered(now)
	}
	return records, bills
}

func TestBillsNeverFallNorExceedWhatTheGPUsHadToGive(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		records, bills := replayWithBills(drawHistory(t))
		last := map[string]float64{}
		energy := map[string]float64{}
		for n := range bills {
			var used, joules, available float64
			for _, tenant := range bills[n].Tenants {
				for i, c := range []account.Counter{tenant.Held, tenant.Compute, tenant.Unmeasured, tenant.Energy} {
					name := fmt.Sprint(tenant.TenantKey, i)
					require.GreaterOrEqual(t, c.Total.V, last[name], name)
					last[name] = c.Total.V
				}
				require.LessOrEqual(t, tenant.Unmeasured.Total.V, tenant.Held.Total.V+margin)
				used += tenant.Compute.Total.V
				joules += tenant.Energy.Total.V
			}
			for _, g := range records[n] {
				energy[g.Device.UUID] = max(energy[g.Device.UUID], g.Totals.Get(gpu.Energy).Sum)
				available += energy[g.Device.UUID]
			}
			require.LessOrEqual(t, used, float64(10*n*len(records[n]))+margin)
			require.LessOrEqual(t, joules, available+1e-6)
		}
	})
}

func TestExclusiveHoldersNeverHoldMoreThanThereIs(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history := drawHistory(t)
		for n := range history { // Shared GPUs can be oversubscribed.
			history[n].claims = slices.DeleteFunc(history[n].claims, func(c allocation.Claim) bool { return c.Mode != allocation.Exclusive })
		}
		var held float64
		for n, gpus := range replay(history) {
			for _, g := range gpus {
				for _, w := range g.Workloads {
					held += w.Added.HeldSeconds.V
				}
			}
			require.LessOrEqual(t, held, float64(10*n*len(gpus))+margin)
		}
	})
}

func TestUseNeverExceedsItsDevice(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		energy := map[string]float64{}
		busy := map[string]float64{}
		for _, g := range slices.Concat(replay(drawHistory(t))...) {
			id := g.Device.UUID
			energy[id] = max(energy[id], g.Totals.Get(gpu.Energy).Sum)
			busy[id] = max(busy[id], g.Totals.Get(gpu.Busy).Sum)
			var compute, memory, seconds, joules float64
			for _, w := range g.Workloads {
				compute += w.Compute.V
				memory += w.Memory.V
				seconds += w.ComputeSeconds.V
				joules += w.Joules.V
			}
			require.LessOrEqual(t, compute, g.Busy.Or(gpu.Some(1.0)).V+margin)
			require.LessOrEqual(t, memory, g.Values[gpu.MemoryUsed].V)
			require.LessOrEqual(t, joules, energy[id]+margin)
			// A GPU split by MIG has a busy share only while all its instances have one.
			if len(g.Instances) == 0 {
				require.LessOrEqual(t, seconds, busy[id]+margin)
			}
		}
	})
}

func idOf(g *account.GPU, w *account.Workload) string {
	return fmt.Sprint(g.Device.UUID, w.Instance, w.Identity.Key())
}

func TestNoTwoResourcesShareAnID(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, g := range slices.Concat(replay(drawHistory(t))...) {
			var ids []string
			for _, w := range g.Workloads {
				ids = append(ids, idOf(&g, &w))
				for _, p := range w.Processes {
					ids = append(ids, fmt.Sprint(idOf(&g, &w), "/", p.PID))
				}
			}
			slices.Sort(ids)
			require.Equal(t, slices.Compact(slices.Clone(ids)), ids)
		}
	})
}

func TestNodeFiguresAreTheSumsOfGPUFigures(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		for _, gpus := range replay(drawHistory(t)) {
			var total, used, limit float64
			var count int
			for _, g := range gpus {
				total += g.Values[gpu.MemoryTotal].V
				used += g.Values[gpu.MemoryUsed].V
				for _, w := range g.Workloads {
					limit += w.Limits.Memory.V
					if w.Limits.Memory.OK {
						count++
					}
				}
			}
			s := account.Summarize(gpus, nil, 0)
			require.Equal(t, []float64{total, used, limit}, []float64{s.MemoryTotal.V, s.MemoryUsed.V, s.XGPU.V.MemoryLimit.V})
			require.Equal(t, count, s.XGPU.V.Count)
		}
	})
}

func TestCountersNeverFall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		last := map[string]float64{}
		grows := func(value gpu.Num, series ...string) {
			name := fmt.Sprint(series)
			if value.OK {
				require.GreaterOrEqual(t, value.V, last[name], name)
				last[name] = value.V
			}
		}
		for _, g := range slices.Concat(replay(drawHistory(t))...) {
			for _, m := range g.Totals {
				grows(gpu.Some(m.Sum), g.Device.UUID, fmt.Sprint(m.Signal))
			}
			for _, w := range g.Workloads {
				grows(w.HeldSeconds, idOf(&g, &w), w.Start.String(), "held")
				grows(w.ComputeSeconds, idOf(&g, &w), w.Start.String(), "used")
				grows(w.Joules, idOf(&g, &w), w.Start.String(), "energy")
			}
		}
	})
}

func shuffled[T any](random *rand.Rand, list []T) []T {
	list = slices.Clone(list)
	random.Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
	return list
}

func TestOrderOfInputsChangesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		history := drawHistory(t)
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "order"), 0))
		var mixed []scrape
		for _, s := range history {
			s = scrape{results: shuffled(random, s.results), claims: shuffled(random, s.claims)}
			for i := range s.results {
				r := &s.results[i].Reading
				r.Processes = shuffled(random, r.Processes)
				r.Samples = shuffled(random, r.Samples)
			}
			mixed = append(mixed, s)
		}
		require.Equal(t, replay(history), replay(mixed))
	})
}
