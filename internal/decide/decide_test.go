// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	gib          = 1 << 30
	fellOffBus   = 79
	badUserCode  = 13
	trainerPID   = 100
	pollsPerHour = 360
)

var (
	device  = gpu.Device{UUID: "GPU-0", Name: "NVIDIA H100"}
	trainer = workload.Identity{Kind: workload.Kubernetes, Namespace: "ml", Pod: "trainer", PodUID: "uid", ContainerName: "main"}
)

// node has one GPU that draws 100 W, is half busy, and is held and used by one pod. Its interval is 10 s.
type node struct {
	decide.Decider
	second int64
}

func newNode() *node {
	n := &node{}
	n.Settings = decide.Settings{Interval: 10 * time.Second, ProcDir: "/proc"}
	n.State = decide.NewState(n.now())
	return n
}

func (n *node) now() time.Time { return time.Unix(1_000_000+n.second, 0).UTC() }

func (n *node) reading() *decide.Result {
	r := gpu.Reading{Full: true, Listed: true, Sampled: true, Listening: true}
	if n.second > 0 {
		r.Window = 10
		r.Activity = gpu.Activity{{Signal: gpu.GraphicsActive, Sum: 5, Seconds: 10}}
	}
	r.Values.Set(gpu.MemoryTotal, 80*gib)
	r.Values.Set(gpu.MemoryUsed, gib)
	r.Values.Set(gpu.EnergyTotal, float64(100*n.second))
	r.Processes = []gpu.Process{{PID: trainerPID, Memory: gpu.Some[float64](gib)}}
	r.Samples = []gpu.Sample{{PID: trainerPID, Weight: 1}}
	owners := workload.Owners{Known: true, ByPID: map[int]workload.Process{trainerPID: {PID: trainerPID, Workload: trainer}}}
	return &decide.Result{Result: gpu.Result{Device: device, Reading: r}, Owners: owners}
}

func fault(f gpu.Fault) *decide.Result {
	return &decide.Result{Result: gpu.Result{Device: device, Fault: f, Cause: "the test says so"}}
}

func (n *node) poll(r *decide.Result) []decide.Event {
	events := n.AddResult(n.now(), r)
	n.EndPoll(n.now(), gpu.Status{State: gpu.NodeOK}, inventory.State{})
	return events
}

func (n *node) xid(code int) []decide.Event {
	return n.AddDriverEvents(n.now(), []gpu.Event{{UUID: device.UUID, Xid: code, Count: 1}}, false)
}

// scrape ends the interval, and moves the clock on to the end of the next.
func (n *node) scrape() *decide.Snapshot {
	claim := allocation.Claim{Workload: trainer, Target: allocation.Target{UUID: device.UUID}, Mode: allocation.Exclusive, Share: gpu.Some(1.0)}
	reports := []allocation.Report{{Claims: []allocation.Claim{claim}, Complete: true}}
	s := n.EndInterval(n.now(), &decide.Scrape{Began: n.now(), Claims: decide.Claims{Reports: reports, Owners: workload.Owners{Known: true}}})
	n.second += 10
	return s
}

func (n *node) health() gpu.Health { return n.scrape().GPUs[0].Health }

func TestGPUIsOKForTwoIntervalsAfterItsLastAnswer(t *testing.T) {
	n := newNode()
	assert.Empty(t, n.poll(n.reading()), "a healthy GPU is no news")
	states := []gpu.Health{n.health(), n.health(), n.health(), n.health()}
	assert.Equal(t, []gpu.Health{gpu.Healthy, gpu.Healthy, gpu.Healthy, gpu.Unknown}, states)
}

func TestGPUWithoutACoreReadingIsNotOK(t *testing.T) {
	n := newNode()
	r := n.reading()
	r.Reading.Values = nil
	n.poll(r)
	s := n.scrape()
	assert.Equal(t, gpu.Unknown, s.GPUs[0].Health)
	assert.Contains(t, s.Problems[0].Cause, "its health is not known")
}

func TestOnlyAFaultOfTheGPUItselfFailsIt(t *testing.T) {
	for f, want := range map[gpu.Fault]gpu.Health{
		gpu.Lost:        gpu.Failed,
		gpu.Stuck:       gpu.Failed,
		gpu.Denied:      gpu.Unknown,
		gpu.Unexplained: gpu.Unknown,
		gpu.Suspended:   gpu.Asleep,
	} {
		n := newNode()
		n.poll(n.reading())
		events := n.poll(fault(f))
		assert.Equal(t, want, n.health(), f)
		assert.Equal(t, want == gpu.Failed, len(events) == 1, f)
	}
}

func TestStalledDriverTakesOKAwayAndFailsNoGPU(t *testing.T) {
	n := newNode()
	n.poll(n.reading())
	n.Stall(n.now(), gpu.Problem{Subject: "driver", Cause: "It does not answer"})
	s := n.scrape()
	assert.Equal(t, gpu.Stalled, s.State)
	assert.Equal(t, gpu.Unknown, s.GPUs[0].Health)

	n.poll(n.reading())
	assert.Equal(t, gpu.Healthy, n.health())
}

func TestFatalXidFailsItsGPUOnceAndNamesTheOnlyWorkload(t *testing.T) {
	n := newNode()
	n.poll(n.reading())
	n.scrape()

	events := n.xid(fellOffBus)
	require.Len(t, events, 2)
	assert.Equal(t, "trainer", events[0].Xid.Workload.V.Pod)
	assert.Equal(t, gpu.Failed, events[1].Change.State)
	assert.Len(t, n.xid(fellOffBus), 1, "the Xid alone")
	assert.Equal(t, gpu.Failed, n.health())
}

func TestXidBeforeTheFirstReadingWaitsForIt(t *testing.T) {
	n := newNode()
	assert.Empty(t, n.xid(badUserCode))
	events := n.poll(n.reading())
	require.Len(t, events, 1)
	assert.Equal(t, badUserCode, events[0].Xid.Code)
}

func TestPauseReportsNoGPUAndEndsAFatalXidOnlyWithAReset(t *testing.T) {
	n := newNode()
	n.second = 1000
	n.poll(n.reading())
	n.xid(fellOffBus)
	n.Pause()
	s := n.scrape()
	assert.Equal(t, gpu.Paused, s.State)
	assert.Empty(t, s.GPUs)

	n.Resume(n.now())
	n.poll(n.reading())
	assert.Equal(t, gpu.Failed, n.health())

	afterReset := n.reading()
	afterReset.Reading.Values.Set(gpu.EnergyTotal, 1)
	n.poll(afterReset)
	assert.Equal(t, gpu.Healthy, n.health())
}

func TestZombieLeaksMemoryUnlessItsOtherThreadsAreWorking(t *testing.T) {
	for _, c := range []struct {
		hasThreads bool
		weight     float64
		want       gpu.Health
	}{{false, 1, gpu.Degraded}, {true, 0, gpu.Degraded}, {true, 1, gpu.Healthy}} {
		n := newNode()
		r := n.reading()
		r.Reading.Samples[0].Weight = c.weight
		r.Owners.ByPID[trainerPID] = workload.Process{PID: trainerPID, Workload: trainer, Defunct: true, HasThreads: c.hasThreads}
		n.poll(r)
		assert.Equal(t, c.want, n.health(), c)
	}
}

func TestHourOfAHeldGPUAddsUp(t *testing.T) {
	n := newNode()
	n.poll(n.reading())
	first := n.scrape().GPUs[0].Workloads[0]
	var s *decide.Snapshot
	for range pollsPerHour {
		n.poll(n.reading())
		s = n.scrape()
	}
	last := s.GPUs[0].Workloads[0]
	assert.InDelta(t, 3600, last.HeldSeconds.V-first.HeldSeconds.V, 1e-6)
	assert.InDelta(t, 1800, last.ComputeSeconds.V-first.ComputeSeconds.V, 1e-6)
	assert.InDelta(t, 360_000, last.Joules.V-first.Joules.V, 1e-6)
}

func TestStateThatIsSavedAndLoadedAfterEveryStepDecidesTheSame(t *testing.T) {
	steps := []func(*node) []decide.Event{
		func(n *node) []decide.Event { return n.xid(badUserCode) },
		func(n *node) []decide.Event { return n.poll(n.reading()) },
		func(n *node) []decide.Event { return n.poll(n.reading()) },
		func(n *node) []decide.Event { return n.poll(fault(gpu.Stuck)) },
		func(n *node) []decide.Event { return n.poll(n.reading()) },
		func(n *node) []decide.Event { return n.xid(fellOffBus) },
		func(n *node) []decide.Event { return n.poll(n.reading()) },
	}
	kept := newNode()
	reloaded := newNode()
	for i, step := range steps {
		assert.Equal(t, step(kept), step(reloaded), "events of step %d", i)
		reloaded.State = savedAndLoaded(t, &reloaded.State)
		assert.Equal(t, kept.scrape(), reloaded.scrape(), "snapshot of step %d", i)
		reloaded.State = savedAndLoaded(t, &reloaded.State)
	}
}

func savedAndLoaded(t *testing.T, state *decide.State) decide.State {
	saved, err := json.Marshal(state)
	require.NoError(t, err)
	var loaded decide.State
	require.NoError(t, json.Unmarshal(saved, &loaded))
	return loaded
}
