// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const mib = 1 << 20

type verdict string

const (
	pass verdict = "pass"
	fail verdict = "FAIL"
	// skip is for what this GPU or this host cannot show. A value that is merely missing fails.
	skip verdict = "skip"
)

// row is one check and its outcome.
type row struct {
	verdict          verdict
	check, got, want string
}

// gpmArchitectures are sure to have GPM. Another GPU has it if nvidia-smi dmon or the collector says so.
var gpmArchitectures = []string{"hopper", "blackwell"}

// judgment collects the rows for one body of evidence.
type judgment struct {
	*evidence
	rows   []row
	hasGPM bool
}

func (j *judgment) add(r row) { j.rows = append(j.rows, r) }

func (j *judgment) skip(check, reason string) { j.add(row{verdict: skip, check: check, want: reason}) }

// phase returns an empty phase for one that did not run, so that its checks fail.
func (j *judgment) phase(name string) *phase {
	if p := j.Phases[name]; p != nil {
		return p
	}
	return &phase{}
}

func (j *judgment) within(check string, got gpu.Num, low, high float64) {
	r := row{verdict: fail, check: check, got: "absent", want: fmt.Sprintf("%.4g to %.4g", low, high)}
	if got.OK {
		r.got = fmt.Sprintf("%.4g", got.V)
	}
	if got.OK && got.V >= low && got.V <= high {
		r.verdict = pass
	}
	j.add(r)
}

func (j *judgment) withinGPM(check string, got gpu.Num, low, high float64) {
	if j.hasGPM {
		j.within(check, got, low, high)
	} else {
		j.skip(check, "the GPU has no GPM")
	}
}

func judge(e *evidence) []row {
	j := judgment{evidence: e}
	gpmByArchitecture := slices.Contains(gpmArchitectures, e.Device.Architecture)
	gpmInDmon := get(dmonMeans(j.phase(matmul).Dmon), "smutil").OK
	gpmInCollector := j.phase(matmul).mean(ofGPU, smActive).OK
	j.hasGPM = gpmByArchitecture || gpmInDmon || gpmInCollector

	for _, name := range slices.Sorted(maps.Keys(e.Phases)) {
		for _, l := range e.Phases[name].Loads {
			if l.Error != "" {
				j.add(row{verdict: fail, check: name + ": the load runs", got: l.Error})
			}
		}
	}
	j.judgeLoads()
	j.judgeSplit()
	j.compareXML(idle)
	j.compareXML(matmul)
	for _, name := range []string{matmul, fp32, fp64, deviceCopy} {
		j.compareDmon(name)
	}
	j.judgeNonRoot()
	j.judgeThroughput()
	return j.rows
}

func (j *judgment) judgeThroughput() {
	// Before and after, because a GPU slows as it warms.
	alone := gpu.Product(gpu.Sum(j.phase(aloneFirst).throughput(), j.phase(aloneLast).throughput()), gpu.Some(0.5))
	j.within("throughput with the collector ÷ without", gpu.Ratio(j.phase(watched).throughput(), alone), 0.97, math.Inf(1))
}

func (p *phase) throughput() gpu.Num {
	if len(p.Loads) == 0 {
		return gpu.Num{}
	}
	l := p.Loads[0]
	return gpu.Ratio(gpu.Some(l.Rounds), gpu.Some(l.Ended-l.Began))
}

func (j *judgment) judgeLoads() {
	mean := func(name string, q quantity) gpu.Num { return j.phase(name).mean(ofGPU, q) }
	j.within("idle: busy", mean(idle, busy), 0, 0.03)
	j.within("matmul: busy", mean(matmul, busy), 0.9, 1)
	j.within("one second on, one off: busy", mean(onOff, busy), 0.43, 0.57)
	j.withinGPM("idle: SMs", mean(idle, smActive), 0, 0.03)
	j.withinGPM("matmul: tensor", mean(matmul, tensor), 0.5, 1)
	j.withinGPM("fp32: fp32 pipe", mean(fp32, fp32Pipe), 0.4, 1)
	j.withinGPM("fp32: tensor", mean(fp32, tensor), 0, 0.05)
	j.withinGPM("fp64: fp64 pipe", mean(fp64, fp64Pipe), 0.4, 1)
	j.withinGPM("fp64: fp32 pipe", mean(fp64, fp32Pipe), 0, 0.2)
	j.withinGPM("copy: memory interface", mean(deviceCopy, bandwidth), 0.5, 1)
	var sent gpu.Num
	p := j.phase(upload)
	if len(p.Loads) > 0 {
		sent = gpu.Some(p.Loads[0].Bytes)
	}
	// The link's own headers count too.
	j.withinGPM("upload: PCIe bytes received ÷ sent", gpu.Ratio(increase(p.Before, p.After, received), sent), 0.95, 1.3)
}

func (j *judgment) judgeNonRoot() {
	if j.OnlyRoot != "" {
		j.skip(nonRoot, j.OnlyRoot)
		return
	}
	j.withinGPM("non-root: tensor", j.phase(nonRoot).mean(ofGPU, tensor), 0.5, 1)
	j.compareXML(nonRoot)
	j.compareDmon(nonRoot)
}

func (j *judgment) judgeSplit() {
	if strings.Contains(j.Log, "has its own PID namespace") {
		j.skip("split", "it needs the host's PID namespace")
		return
	}
	p := j.phase(split)
	if len(p.Loads) == 0 {
		j.add(row{verdict: fail, check: "split", got: "absent"})
	}
	for _, l := range p.Loads {
		of := func(s scrape) map[quantity]float64 { return s.Processes[l.PID] }
		share := (l.Until - l.From) / l.Period
		name := fmt.Sprintf("split: the process at %.0f%%: ", 100*share)
		j.within(name+"compute", p.mean(of, processCompute), share-0.1, share+0.1)
		// A CUDA context takes memory of its own.
		j.within(name+"MiB", gpu.Ratio(p.mean(of, processMemory), gpu.Some[float64](mib)), l.Reserved/mib, l.Reserved/mib+1536)
	}
}

var againstXML = []struct {
	quantity
	field gpu.Field
	// The two are read a moment apart. The margin is a part of the value, and an amount.
	part, amount float64
}{
	{quantity: memoryTotal, field: gpu.MemoryTotal, amount: 2 * mib},
	{quantity: memoryUsed, field: gpu.MemoryUsed, amount: 64 * mib},
	{quantity: power, field: gpu.Power, part: 0.15, amount: 15},
	{quantity: powerLimit, field: gpu.PowerLimit, amount: 1},
	{quantity: temperature, field: gpu.Temperature, amount: 5},
	{quantity: smClock, field: gpu.SMClock, part: 0.15},
	{quantity: memoryClock, field: gpu.MemoryClock, part: 0.01},
}

func (j *judgment) compareXML(name string) {
	p := j.phase(name)
	j.compareIdentity(name, p.After.Device, p.Reported.Device)
	for _, a := range againstXML {
		check := fmt.Sprintf("%s: %s as in the XML", name, a.quantity)
		want := p.Reported.Reading.Values[a.field]
		if !want.OK {
			j.skip(check, "nvidia-smi has none")
			continue
		}
		// An idle GPU steps down its clocks and power while it is being read.
		if name == idle && a.part != 0 {
			continue
		}
		margin := a.part*want.V + a.amount
		j.within(check, p.mean(ofGPU, a.quantity), want.V-margin, want.V+margin)
	}
}

func (j *judgment) compareIdentity(name string, got, want gpu.Device) {
	check := name + ": identity as in the XML"
	sameUUID := got.UUID != "" && got.UUID == want.UUID
	if sameUUID && identity(got) == identity(want) {
		j.add(row{verdict: pass, check: check, got: "the same"})
	} else {
		j.add(row{verdict: fail, check: check, got: identity(got), want: identity(want)})
	}
}

func identity(d gpu.Device) string {
	minor := "no minor"
	if d.Minor.OK {
		minor = fmt.Sprint("minor ", d.Minor.V)
	}
	return fmt.Sprintf("%s, %s, %s, driver %s", d.Name, gpu.CanonicalBusID(d.BusID), minor, d.Driver)
}

var againstDmon = []struct {
	quantity
	heading string
}{
	{quantity: graphics, heading: "gract"},
	{quantity: smActive, heading: "smutil"},
	{quantity: occupancy, heading: "smocc"},
	{quantity: tensor, heading: "mmaact"},
	{quantity: bandwidth, heading: "dram"},
	{quantity: fp32Pipe, heading: "fp32"},
	{quantity: fp64Pipe, heading: "fp64"},
}

func (j *judgment) compareDmon(name string) {
	const margin = 0.07
	p := j.phase(name)
	means := dmonMeans(p.Dmon)
	for _, a := range againstDmon {
		check := fmt.Sprintf("%s: %s as in dmon", name, a.heading)
		percent, measured := means[a.heading]
		switch {
		case measured:
			j.within(check, p.mean(ofGPU, a.quantity), percent/100-margin, percent/100+margin)
		case !j.hasGPM: // Nothing is expected of it.
		case strings.Contains(p.Dmon, a.heading):
			j.skip(check, "dmon has only dashes")
		default:
			j.add(row{verdict: fail, check: check, want: "dmon has no such column"})
		}
	}
}

func printRows(out io.Writer, e *evidence, rows []row) {
	fmt.Fprintf(out, "%s, driver %s\n\n", e.Device.Name, e.Device.Driver)
	w := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	counts := map[verdict]int{}
	fmt.Fprintln(w, "RESULT\tCHECK\tCOLLECTOR\tEXPECTED")
	for _, r := range rows {
		counts[r.verdict]++
		fmt.Fprintf(w, "%s\t%s\t%s\t%s\n", r.verdict, r.check, r.got, r.want)
	}
	_ = w.Flush()
	fmt.Fprintf(out, "\n%d passed, %d failed, %d skipped.\n", counts[pass], counts[fail], counts[skip])
	if e.Scrapes > 0 {
		fmt.Fprintf(out, "The collector and its worker took %.1f ms of CPU a scrape, and %.0f MiB PSS.\n",
			e.Cost.CPU.Seconds()*1000/float64(e.Scrapes), e.Cost.PSS/mib)
	}
	if e.Log != "" {
		fmt.Fprintf(out, "\nThe collector logged:\n%s", e.Log)
	}
}
