// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo && integration

package main

import (
	"context"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestMain(m *testing.M) {
	answerIfAsked()
	os.Exit(m.Run())
}

// simulatedLoader puts each load on the stand-in, and tells the stand-in for nvidia-smi.
type simulatedLoader struct {
	mu  *sync.Mutex
	r   *harness.Run
	pid int
}

func (s simulatedLoader) set(process sim.Process, gpm map[int]float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.r.Change(func(scenario *sim.Scenario) {
		scenario.Workloads[0].Processes[s.pid-1] = process
		scenario.GPUs[0].GPM = gpm
	})
	s.r.Write("bin $(x)/report.xml", s.r.Scenario.XML())
	s.r.Write("bin $(x)/dmon", dmon(gpm))
}

func (s simulatedLoader) run(l load, started func()) loadResult {
	seconds := func(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }
	p := sim.Process{PID: s.pid, MemoryMiB: int(l.Hold>>20) + 500, Load: sim.Load{Share: 1}}
	if l.Hold > 0 {
		p.Load.Share = (l.Until - l.From) / l.Period
	} else if l.Period > 0 {
		p.Load.On = seconds(l.Until)
		p.Load.Off = seconds(l.Period - l.Until)
	}
	s.set(p, pipes[l.Kind])
	began := time.Now()
	started()
	time.Sleep(seconds(l.Seconds))
	took := time.Since(began).Seconds()
	s.set(sim.Process{PID: s.pid}, nil)
	at := float64(began.UnixMicro()) / 1e6
	// The stand-in's H100 receives 512 MiB for each second of work.
	return loadResult{load: l, PID: s.pid, Began: at, Ended: at + took, Rounds: 100 * took, Bytes: 480 * mib * took, Reserved: float64(l.Hold)}
}

// gathered is the evidence of a whole run on the stand-in.
func gathered(t *testing.T) *evidence {
	processes := []sim.Process{{PID: 1}, {PID: 2}}
	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}}, Workloads: []sim.Workload{{Processes: processes}}})
	require.NoError(t, os.Chmod(filepath.Dir(r.Root), 0o755))
	var mu sync.Mutex
	pid := 0
	c := check{
		collector: fixture.Built(t, "otelcol-gpu"), library: r.Library, root: r.Root, interval: 700 * time.Millisecond,
		smi: r.SMI(`[ "$1" = dmon ] && exec cat dmon; cat $XML`),
		startLoader: func(context.Context, string) (loader, error) {
			pid++
			return simulatedLoader{mu: &mu, r: r, pid: pid}, nil
		},
	}
	out := filepath.Join(t.TempDir(), "raw.json")
	passed, err := c.run(t.Context(), out)
	require.NoError(t, err)
	require.True(t, passed)
	return fixture.ReadJSON[*evidence](t, out)
}

func TestWholeCheckPassesOnTheStandInAndSavesTheAnswers(t *testing.T) {
	good := gathered(t)
	assert.Empty(t, verdicts(good, skip))
	assert.Empty(t, verdicts(good, fail), "the saved evidence gives the same verdicts")

	answers := map[question][]entry{}
	for _, a := range good.Answers {
		assert.Empty(t, a.Error)
		answers[a.Question] = a.Entries
	}
	assert.Len(t, answers, 10)
	assert.Contains(t, answers[unknownIDs], entry{Name: "call with 99 ids from 2", Return: 2, Value: "0"})
	assert.Contains(t, answers[everyField], entry{Name: "field 190 type 1", Value: "700000"})
	assert.Len(t, answers[processSamples], 6)
}
