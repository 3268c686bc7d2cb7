// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"math"
	"slices"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	callTimeout = time.Second
	// restart is what a new worker may take on a busy test machine, with the second that tells a stuck call from a pause.
	restart = 2500 * time.Millisecond
	general = "hw.gpu.task=general"
)

// fault is something that goes wrong on a node whose GPUs each have one pod at half load. GPU 1 has no GPM.
type fault struct {
	gpus     int
	interval time.Duration
	// atStart makes the fault precede the collector.
	atStart bool
	inject  func(*sim.Scenario)
	// signal goes to the worker, and relink replaces the library after each change.
	signal syscall.Signal
	relink bool
	// blamed are the GPUs that must fail, for reason. No other may.
	blamed []int
	reason string
	// shows is true of a scrape while the fault lasts.
	shows func(*harness.Collector, harness.Scrape) bool
}

func on(function, action string, argument int, positions ...int) func(*sim.Scenario) {
	return func(s *sim.Scenario) {
		faults := []sim.Fault{{Function: function, Action: action, Argument: argument}}
		if positions == nil {
			s.Faults = faults
		}
		for _, position := range positions {
			s.GPUs[position].Faults = faults
		}
	}
}

func logs(text string) func(*harness.Collector, harness.Scrape) bool {
	return func(c *harness.Collector, _ harness.Scrape) bool { return c.Logged(text) > 0 }
}

func noDriver(text string) func(*harness.Collector, harness.Scrape) bool {
	return func(c *harness.Collector, s harness.Scrape) bool {
		return c.Logged(text) > 0 && s.Is(1, "node", ".node.status", ".node.state=no_driver")
	}
}

func stalled(text string) func(*harness.Collector, harness.Scrape) bool {
	return func(c *harness.Collector, s harness.Scrape) bool { return c.Logged(text) > 0 && isStalled(s) }
}

func lacks(position int, names ...string) func(*harness.Collector, harness.Scrape) bool {
	return func(c *harness.Collector, s harness.Scrape) bool {
		return s.Has(c.GPU(position), "hw.gpu.memory.usage") && !slices.ContainsFunc(names, func(name string) bool { return s.Has(c.GPU(position), name) })
	}
}

var faults = map[string]fault{
	"segfault":                 {inject: on("nvmlDeviceGetTemperature", "crash", 0, 0), blamed: []int{0}, reason: "crashed"},
	"hang in a reading":        {inject: on("nvmlDeviceGetFieldValues", "hang", 0, 0), blamed: []int{0}, reason: "stuck"},
	"hang in GPM":              {inject: on("nvmlGpmMetricsGet", "hang", 0, 2), blamed: []int{2}, reason: "stuck"},
	"hang in a drain":          {inject: on("nvmlDeviceGetSamples", "hang", 0, 1), blamed: []int{1}, reason: "stuck", interval: 6 * time.Second},
	"hang in discovery":        {inject: on("nvmlDeviceGetUUID", "hang", 0, 1), blamed: []int{1}, reason: "stuck"},
	"hang in Xid registration": {inject: on("nvmlDeviceRegisterEvents", "hang", 0, 0), atStart: true, blamed: []int{0}, reason: "stuck"},
	"hang in counting":         {inject: on("nvmlDeviceGetCount_v2", "hang", 0), shows: stalled("while it counted the GPUs")},
	"hang in init":             {inject: on("nvmlInit_v2", "hang", 0), atStart: true, shows: stalled("while NVML was starting")},
	"three of eight":           {inject: on("nvmlDeviceGetClockInfo", "hang", 0, 0, 3, 7), blamed: []int{0, 3, 7}, reason: "stuck", gpus: 8},
	"lost GPU":                 {inject: func(s *sim.Scenario) { s.GPUs[0].Lost = true }, blamed: []int{0}, reason: "lost"},
	"vanished GPU":             {inject: func(s *sim.Scenario) { s.GPUs[0].Absent = true }, blamed: []int{0}, reason: "lost"},
	"printing library":         {inject: on("*", "print", 0), shows: logs("says hello")},
	"killed worker":            {signal: syscall.SIGKILL, shows: logs("signal: killed")},
	"stopped worker":           {signal: syscall.SIGSTOP, shows: logs("stopped answering")},
	"no permission":            {inject: on("nvmlInit_v2", "error", 4), atStart: true, shows: noDriver("may not open /dev/nvidia*")},
	"one GPU forbidden":        {inject: on("*", "error", 4, 2), shows: logs("may not be")},
	"counters restart":         {inject: func(s *sim.Scenario) { s.GPUs[0].Resets++ }},
	"clock steps back":         {inject: func(s *sim.Scenario) { s.ClockStep = -time.Hour }},
	"clock steps ahead":        {inject: func(s *sim.Scenario) { s.ClockStep = time.Hour }},
	"list grows":               {inject: on("*", "grow", 0, 0, 1)},
	"junk samples":             {inject: on("nvmlDeviceGetProcessUtilization", "junk", 0, 0, 1)},
	"missing symbol": {
		inject: func(s *sim.Scenario) {
			s.Hidden = []string{"nvmlDeviceGetClockInfo", "nvmlGpmMetricsGet", "nvmlEventSetWait_v2"}
		},
		relink: true, shows: lacks(0, ".sm.clock", ".sm.utilization"),
	},
	"missing vital symbol": {
		inject: func(s *sim.Scenario) { s.Hidden = []string{"nvmlDeviceGetUUID"} },
		relink: true, atStart: true, shows: noDriver("has no nvmlDeviceGetUUID"),
	},
	"version mismatch": {
		inject: func(s *sim.Scenario) {
			s.Driver = "590.48.01"
			s.Faults = []sim.Fault{{Function: "nvmlInit_v2", Action: "error", Argument: 18}}
		},
		shows: noDriver("Finish the driver upgrade"),
	},
	"impossible values": {
		inject: func(s *sim.Scenario) {
			for i := range 2 {
				s.GPUs[i].Values = map[string]float64{"utilization": math.MaxUint32, "power": math.MaxUint32, "fan": math.MaxUint32, "temperature": 0, "throttle": 1 << 62}
			}
			s.GPUs[0].GPM = map[int]float64{1: math.NaN(), 2: 4294967295, 3: -1, 5: math.Inf(1)}
		},
		shows: lacks(0, "hw.power", "hw.fan.speed_ratio", ".sm.utilization", ".sm.occupancy", ".tensor_pipe.utilization", ".throttle.active"),
	},
	"renumbering": {
		inject: func(s *sim.Scenario) { s.Reversed = true },
		shows:  func(c *harness.Collector, s harness.Scrape) bool { return s.Resources[c.GPU(0)].Has(".index=2") },
	},
	"early 535": {
		inject: func(s *sim.Scenario) {
			s.Driver = "535.54.03"
			s.WideProcesses = true
			s.Hidden = []string{"nvmlDeviceGetRunningProcessDetailList"}
		},
		relink: true, atStart: true, shows: logs("garbles it"),
	},
}

func (f fault) healthyNode() sim.Scenario {
	s := sim.Scenario{Name: "node", GPUs: h100s(max(f.gpus, 3))}
	s.GPUs[1].Model = "a100"
	for g := range s.GPUs {
		s.Workloads = append(s.Workloads, pod(string(rune('a'+g)), sim.Process{PID: 10 + g, GPU: g, MemoryMiB: 100 + g, Load: sim.Load{Share: 0.5}}))
	}
	return s
}

// trial follows one collector through a fault.
type trial struct {
	fault
	t    *testing.T
	c    *harness.Collector
	last harness.Scrape
}

// until holds every scrape on the way to the truth: a value is either right or absent.
func (tr *trial) until(what string, ok func(harness.Scrape) bool) harness.Scrape {
	return tr.c.Until(what, func(s harness.Scrape) bool {
		for g, w := range tr.c.Scenario.Workloads {
			id := tr.c.GPU(g)
			watts := 400.0
			if g == 1 {
				watts = 230
			}
			for want, points := range map[float64][]harness.Point{
				0.5:                  append(s.Select(id, "hw.gpu.utilization", general), s.Select(harness.Pod(id, w), ".workload.compute.utilization")...),
				0.45:                 s.Select(id, ".sm.utilization"),
				watts:                s.Select(id, "hw.power"),
				float64(100+g) * mib: append(s.Select(id, "hw.gpu.memory.usage"), s.Select("", ".workload.memory.usage", "hw.id="+id)...),
			} {
				for _, p := range points {
					assert.InEpsilon(tr.t, want, p.Value, 1e-6, p.Series())
				}
			}
			if tr.last.Has(id, "hw.energy") && s.Has(id, "hw.energy") {
				assert.Less(tr.t, s.Value(id, "hw.energy")-tr.last.Value(id, "hw.energy"), watts*(s.Time.Sub(tr.last.Time)+restart).Seconds())
			}
			assert.False(tr.t, s.Is(0, id, "hw.status", "hw.state=ok") && !slices.Contains(tr.blamed, g), "GPU %d is blamed", g)
		}
		tr.last = s
		return ok(s)
	})
}

func (tr *trial) whole(s harness.Scrape, g int) bool {
	id := tr.c.GPU(g)
	return s.Is(1, id, "hw.status", "hw.state=ok") && s.Has(id, ".sm.clock") && s.Has(id, "hw.power") && s.Has("", ".workload.compute.time", "hw.id="+id)
}

func (tr *trial) untilWell() {
	since := time.Now()
	tr.until("every GPU is read in full", func(s harness.Scrape) bool {
		for g := range tr.c.Scenario.GPUs {
			if !tr.whole(s, g) {
				return false
			}
		}
		return s.Time.After(since)
	})
}

func (tr *trial) change(change func(*sim.Scenario)) {
	tr.c.Change(change)
	if tr.relink {
		require.NoError(tr.t, tr.c.InstallLibrary())
	}
}

// untilBlamed checks that each GPU that fails costs the others at most one timeout and a restart, and only once.
func (tr *trial) untilBlamed(interval time.Duration) {
	began := time.Now()
	isolated := func(s harness.Scrape) bool {
		for g := range tr.c.Scenario.GPUs {
			if slices.Contains(tr.blamed, g) != s.Is(1, tr.c.GPU(g), ".health.issue", ".health.reason="+tr.reason) ||
				slices.Contains(tr.blamed, g) == s.Has(tr.c.GPU(g), "hw.power") {
				return false
			}
		}
		return true
	}
	s := tr.until("the faulty GPUs alone have failed", isolated)
	assert.Less(tr.t, s.Time.Sub(began), 2*interval+time.Duration(len(tr.blamed))*(callTimeout+restart))
	replaced := tr.c.Logged("Replacing the NVML worker")
	probed := s.Time.Add(3 * time.Second)
	assert.LessOrEqual(tr.t, replaced, len(tr.blamed))
	tr.until("they have been probed", func(s harness.Scrape) bool {
		assert.True(tr.t, isolated(s))
		return s.Time.After(probed)
	})
	assert.Equal(tr.t, replaced, tr.c.Logged("Replacing the NVML worker"))
}

func TestCollectorOutlivesEachFaultAndRecovers(t *testing.T) {
	t.Parallel()
	for name, f := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			tr := &trial{fault: f, t: t, c: &harness.Collector{Run: harness.New(t, f.healthyNode())}}
			interval := max(f.interval, 500*time.Millisecond)
			if f.atStart {
				tr.change(f.inject)
			}
			tr.c.Start("{collection_interval: " + interval.String() + ", nvml: {call_timeout: " + callTimeout.String() + "}}")
			if !f.atStart {
				tr.untilWell()
			}
			if f.signal != 0 {
				require.NoError(t, syscall.Kill(tr.c.Workers()[0], f.signal))
			} else if !f.atStart {
				tr.change(f.inject)
			}

			switch since := time.Now(); {
			case f.blamed != nil:
				tr.untilBlamed(interval)
			case f.shows != nil:
				tr.until("the fault shows", func(s harness.Scrape) bool { return f.shows(tr.c, s) })
			default:
				tr.until("the fault has had its effect", func(s harness.Scrape) bool { return s.Time.Sub(since) > 2*time.Second })
				tr.untilWell()
			}

			tr.change(func(s *sim.Scenario) {
				driver := s.Driver
				*s = f.healthyNode()
				if !f.atStart {
					s.Driver = driver
				}
			})
			tr.untilWell()
			assert.True(t, tr.c.Alive())
			assert.LessOrEqual(t, tr.c.Logged("says hello"), 10)
		})
	}
}

func TestRepartitioningBetweenScrapesMixesNoInstances(t *testing.T) {
	t.Parallel()
	w := pod("a", sim.Process{PID: 10, Instance: 1, Load: sim.Load{Share: 1}})
	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}, {ID: 2, Slices: 4}}}}, Workloads: []sim.Workload{w}})
	r.Collector("").Settled().Expect(0.9, r.GPU(0)+"/gi1", ".mig.sm.utilization")

	r.Change(func(s *sim.Scenario) {
		s.GPUs[0].MIG = []sim.Instance{{ID: 1, Slices: 7}}
		s.Workloads = nil
	})
	id := r.GPU(0) + "/gi1"
	s := r.Until("the new instance is measured", func(s harness.Scrape) bool {
		return s.Resources[id].Has(".mig.profile=7g.80gb") && s.Has(id, ".mig.sm.utilization")
	})
	s.Expect(0, id, ".mig.sm.utilization")
	s.Absent(r.GPU(0)+"/gi2", "")

	r.Change(func(s *sim.Scenario) { s.GPUs[0].MIG = nil })
	s = r.Settled()
	s.Expect(1, r.GPU(0), "hw.status", "hw.state=ok")
	s.Expect(0, r.GPU(0), ".graphics_engine.utilization")
	s.Absent("", ".mig.memory.limit")
}

func TestSlowExporterLosesNoWorkAndDelaysNoEvent(t *testing.T) {
	t.Parallel()
	w := pod("a", sim.Process{PID: 10, Load: sim.Load{Share: 0.5}})
	c := &harness.Collector{Run: harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "a100"}}, Workloads: []sim.Workload{w}})}
	c.Extra = "exporters: {debug: {verbosity: detailed}, otlp_http: {sending_queue: {enabled: false}}}\n" +
		"service: {pipelines: {logs: {receivers: [nvidia_gpu], exporters: [debug]}}}"
	before := c.Start("").Settled()

	// This is longer than the driver keeps its samples.
	c.Slow.Store(int64(14 * time.Second))
	time.Sleep(time.Second)
	c.Slow.Store(0)
	c.Change(func(s *sim.Scenario) { s.GPUs[0].Xids = []sim.Xid{{Code: 13}} })
	assert.Eventually(t, func() bool { return c.Logged("Xid 13 on") > 0 }, 5*time.Second, 20*time.Millisecond)
	s := c.After(0)
	assert.Greater(t, s.Time.Sub(before.Time), 14*time.Second)
	assert.InEpsilon(t, 0.5, s.Rate(before, harness.Pod(c.GPU(0), w), ".workload.compute.time"), 0.05)
}
