// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// pipes are the percentages of the tensor, memory, fp64 and fp32 ids under each load, on a GPU that works as believed.
var pipes = map[string]map[int]float64{
	matmul: {5: 85, 10: 20, 11: 0, 12: 2}, fp32: {5: 0, 10: 1, 11: 0, 12: 90}, fp64: {5: 0, 10: 1, 11: 95, 12: 1},
	deviceCopy: {5: 0, 10: 88, 11: 0, 12: 0},
}

func dmon(gpm map[int]float64) string {
	return "# gpu pwr gract smutil smocc mmaact dram fp64 fp32\n# Idx W GPM:% GPM:% GPM:% GPM:% GPM:% GPM:% GPM:%\n" +
		fmt.Sprintln("0 100 - - - - - - -\n0 700 100 90 25", gpm[5], gpm[10], gpm[11], gpm[12])
}

var h100 = gpu.Device{UUID: "GPU-1", Name: "NVIDIA H100", Architecture: "hopper", BusID: "00000000:18:00.0", Minor: gpu.Some(0), Driver: "580.65.06"}

// soundPhase is one of ten seconds, in which the collector and nvidia-smi agree.
func soundPhase(kind string, share float64) *phase {
	gpm := pipes[kind]
	s := scrape{Device: h100, Values: map[quantity]float64{
		busy: share, graphics: share, smActive: 0.9 * share, occupancy: 0.25, tensor: gpm[5] / 100, bandwidth: gpm[10] / 100,
		fp64Pipe: gpm[11] / 100, fp32Pipe: gpm[12] / 100, received: 5 * gib,
		memoryTotal: 80 * gib, memoryUsed: gib, power: 650, powerLimit: 700, temperature: 60, smClock: 1.9e9, memoryClock: 2.6e9,
	}}
	p := &phase{
		Loads: []loadResult{{Began: 100, Ended: 110, Rounds: 1000, Bytes: 4 * gib}}, Dmon: dmon(gpm),
		Before: scrape{Values: map[quantity]float64{received: gib / 2}}, Scrapes: []scrape{s}, After: s,
	}
	p.Reported.Device = h100
	for field, value := range map[gpu.Field]float64{
		gpu.MemoryTotal: 80 * gib, gpu.MemoryUsed: gib + mib, gpu.Power: 690, gpu.PowerLimit: 700, gpu.Temperature: 62, gpu.SMClock: 1.8e9, gpu.MemoryClock: 2.6e9,
	} {
		p.Reported.Reading.Values.Set(field, value)
	}
	return p
}

func soundEvidence() *evidence {
	e := &evidence{Device: h100, Phases: map[string]*phase{idle: soundPhase(idle, 0), onOff: soundPhase(matmul, 0.5)}}
	for _, name := range []string{fp32, fp64, deviceCopy, upload} {
		e.Phases[name] = soundPhase(name, 1)
	}
	for _, name := range []string{matmul, nonRoot, aloneFirst, watched, aloneLast} {
		e.Phases[name] = soundPhase(matmul, 1)
	}
	e.Phases[split] = &phase{
		Loads: []loadResult{
			{load: load{Period: 1, Until: 0.2}, PID: 1, Reserved: gib}, {load: load{Period: 1, From: 0.3, Until: 0.9}, PID: 2, Reserved: 3 * gib},
		},
		Scrapes: []scrape{{Processes: map[int]map[quantity]float64{
			1: {processCompute: 0.22, processMemory: 1.5 * gib}, 2: {processCompute: 0.57, processMemory: 3.5 * gib},
		}}},
	}
	return e
}

func verdicts(e *evidence, v verdict) (checks []string) {
	for _, r := range judge(e) {
		if r.verdict == v {
			checks = append(checks, r.check)
		}
	}
	return checks
}

func scale(name string, q quantity, by float64) func(*evidence) {
	return func(e *evidence) {
		for _, s := range e.Phases[name].Scrapes {
			s.Values[q] *= by
		}
	}
}

func TestSoundGPUPassesEveryCheck(t *testing.T) {
	assert.Empty(t, verdicts(soundEvidence(), fail))
	assert.Empty(t, verdicts(soundEvidence(), skip))
	assert.Contains(t, verdicts(soundEvidence(), pass), "non-root: mmaact as in dmon")
}

func TestEachWayOfBeingWrongFailsItsOwnChecks(t *testing.T) {
	for want, spoil := range map[string]func(*evidence){
		"one second on, one off: busy":                  scale(onOff, busy, 2),
		"matmul: tensor; matmul: mmaact as in dmon":     scale(matmul, tensor, 100),
		"fp64: fp64 pipe; fp64: fp64 as in dmon":        scale(fp64, fp64Pipe, 0),
		"matmul: hw.power as in the XML":                scale(matmul, power, 1000),
		"non-root: hw.gpu.memory.usage as in the XML":   scale(nonRoot, memoryUsed, 2),
		"copy: memory interface; copy: dram as in dmon": func(e *evidence) { delete(e.Phases[deviceCopy].Scrapes[0].Values, bandwidth) },
		"upload: PCIe bytes received ÷ sent":            func(e *evidence) { e.Phases[upload].Loads[0].Bytes *= 1024 },
		"idle: identity as in the XML":                  func(e *evidence) { e.Phases[idle].Reported.Device.Minor = gpu.Some(3) },
		"matmul: identity as in the XML":                func(e *evidence) { e.Phases[matmul].After.Device.Minor = gpu.Opt[int]{} },
		"throughput with the collector ÷ without":       func(e *evidence) { e.Phases[watched].Loads[0].Rounds *= 0.9 },
		"fp32: the load runs":                           func(e *evidence) { e.Phases[fp32].Loads[0].Error = "no NVRTC" },
		"split: the process at 20%: compute; split: the process at 20%: MiB; split: the process at 60%: compute; split: the process at 60%: MiB": func(e *evidence) {
			l := e.Phases[split].Loads
			l[0].PID, l[1].PID = l[1].PID, l[0].PID
		},
	} {
		e := soundEvidence()
		spoil(e)
		assert.Equal(t, want, strings.Join(verdicts(e, fail), "; "))
	}
}

func TestNothingPassesWithoutEvidence(t *testing.T) {
	assert.Empty(t, verdicts(&evidence{}, pass))
	assert.NotEmpty(t, verdicts(&evidence{}, fail))
}

func TestOnlyWhatTheHostCannotShowIsSkipped(t *testing.T) {
	e := soundEvidence()
	e.Phases[matmul].Dmon = "nvidia-smi has failed"
	assert.Contains(t, verdicts(e, fail), "matmul: mmaact as in dmon", "a Hopper has GPM")

	for _, p := range e.Phases {
		p.Dmon = "# gpu gract smutil smocc mmaact dram fp64 fp32\n0 - - - - - - -\n"
	}
	assert.Contains(t, verdicts(e, skip), "matmul: mmaact as in dmon")
	assert.Contains(t, verdicts(e, pass), "matmul: tensor")

	delete(e.Phases[matmul].Scrapes[0].Values, smActive)
	delete(e.Phases[matmul].Scrapes[0].Values, tensor)
	assert.Equal(t, []string{"matmul: tensor"}, verdicts(e, fail))

	e.Device.Architecture = "ampere"
	e.Log = "the collector has its own PID namespace"
	e.OnlyRoot = "no such user"
	delete(e.Phases, nonRoot)
	assert.Empty(t, verdicts(e, fail))
	assert.Subset(t, verdicts(e, skip), []string{"matmul: tensor", split, nonRoot})
}

func TestGPUThatIsInUseOrSplitIsRefused(t *testing.T) {
	var c check
	var busy, filled, quiet gpu.Reading
	quiet.Values.Set(gpu.LatestBusy, 0)
	busy.Values.Set(gpu.LatestBusy, 0.5)
	filled.Values.Set(gpu.MemoryUsed, gib)
	assert.ErrorContains(t, c.refuse(&busy), "in use")
	assert.ErrorContains(t, c.refuse(&filled), "in use")
	assert.ErrorContains(t, c.refuse(&gpu.Reading{MIG: true}), "MIG")
	assert.ErrorContains(t, c.refuse(&gpu.Reading{}), "does not say")
	assert.NoError(t, c.refuse(&quiet))
}
