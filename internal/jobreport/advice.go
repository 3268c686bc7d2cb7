// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package jobreport

import (
	"fmt"
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

// These are rules of thumb.
const (
	// unusedBelow is the busy share of a GPU that did no work, and lowUse that of a job which mostly waited.
	unusedBelow = 0.01
	lowUse      = 0.25
	// A job on one GPU fits the smallest MIG instance below both of these.
	migBusy   = 0.15
	migMemory = 10 << 30
	// A GPU is busy without tensor work above the first and below the second.
	busyFrom = 0.5
	noTensor = 0.01
	// slowedFrom is the share of the time from which throttling has cost something.
	slowedFrom = 0.1
	// unmeasuredFrom is the share of the time held from which the figures are in doubt.
	unmeasuredFrom = 0.1
	// briefBelow is the share of the longest stay on a GPU below which another was only a failed start.
	briefBelow = 0.1
)

// migModels are those that can be split by MIG.
var migModels = []string{"a30", "a100", "a800", "h20", "h100", "h200", "h800", "gh200", "b200", "gb200", "b300", "gb300"}

func advise(r *Report) []string {
	lasting := r.withoutBriefRows()
	advice := []string{
		unusedGPUs(lasting), fitsMIG(lasting), mostlyWaited(lasting), noTensorWork(lasting), slowedDown(lasting), hadXids(r), partlyUnmeasured(r),
	}
	return slices.DeleteFunc(advice, func(text string) bool { return text == "" })
}

func (r *Report) withoutBriefRows() *Report {
	stay := func(g GPU) gpu.Num { return gpu.Ratio(g.Held, g.Share) }
	var longest float64
	for _, g := range r.GPUs {
		longest = max(longest, stay(g).V)
	}
	lasting := *r
	lasting.GPUs = slices.DeleteFunc(slices.Clone(r.GPUs), func(g GPU) bool { return stay(g).OK && stay(g).V < briefBelow*longest })
	return &lasting
}

func (r *Report) count(holds func(*GPU) bool) int {
	count := 0
	for i := range r.GPUs {
		if holds(&r.GPUs[i]) {
			count++
		}
	}
	return count
}

// someGPUs names so many of the job's GPUs, as the subject of a sentence.
func (r *Report) someGPUs(count int) string {
	if len(r.GPUs) == 1 {
		return "Its " + r.DeviceWord()
	}
	return fmt.Sprintf("%d of its %d %ss", count, len(r.GPUs), r.DeviceWord())
}

func (f *Figures) isWellMeasured() bool { return f.Unmeasured.V <= unmeasuredFrom*f.Held.V }

func isUnused(g *GPU) bool { return g.Busy.OK && g.Busy.V < unusedBelow && g.isWellMeasured() }

func unusedGPUs(r *Report) string {
	switch unused := r.count(isUnused); unused {
	case 0:
		return ""
	case len(r.GPUs):
		return "It did next to no work on a GPU. Check that the program was built for GPUs and finds them, or ask for none."
	default:
		return r.someGPUs(unused) + " did next to no work. Ask for fewer, or check that the program is set to use them all."
	}
}

func fitsMIG(r *Report) string {
	g := &r.GPUs[0]
	hasWholeGPU := len(r.GPUs) == 1 && g.Instance == "" && g.Share.V == 1 && slices.Contains(migModels, g.Model)
	isSmall := g.Busy.OK && g.Busy.V < migBusy && g.MemoryPeak.OK && g.MemoryPeak.V < migMemory
	if !hasWholeGPU || !isSmall || isUnused(g) || !g.isWellMeasured() {
		return ""
	}
	return fmt.Sprintf("It used %.0f%% of its GPU and %.1f GiB of memory, so it would fit a MIG instance, which is a part of a GPU.",
		100*g.Busy.V, g.MemoryPeak.V/(1<<30))
}

func mostlyWaited(r *Report) string {
	waiting := r.count(func(g *GPU) bool {
		return g.Held.OK && g.Busy.OK && g.Busy.V < lowUse && !isUnused(g) && g.isWellMeasured()
	})
	if waiting == 0 || fitsMIG(r) != "" {
		return ""
	}
	return r.someGPUs(waiting) + " waited for most of the time. Look for slow data loading, or work on the CPU between the steps."
}

func noTensorWork(r *Report) string {
	busy := r.count(func(g *GPU) bool { return g.Busy.V >= busyFrom && g.Tensor.OK })
	plain := r.count(func(g *GPU) bool { return g.Busy.V >= busyFrom && g.Tensor.OK && g.Tensor.V < noTensor })
	if plain == 0 || plain < busy {
		return ""
	}
	return "It was busy without tensor work. If it trains or runs a model, try mixed precision. Other programs may have no use for tensor cores."
}

func slowedDown(r *Report) string {
	// Heavy work always runs into the power cap.
	isFault := func(t Throttle) bool { return t.Reason != "power_cap" && t.Share >= slowedFrom }
	slowed := r.count(func(g *GPU) bool { return slices.ContainsFunc(g.Throttling, isFault) })
	if slowed == 0 {
		return ""
	}
	return r.someGPUs(slowed) + " had to slow down for heat or power, and the others may have waited. That is not the job's fault: tell the operators."
}

func hadXids(r *Report) string {
	var codes []int
	for i := range r.GPUs {
		for _, xid := range r.GPUs[i].Xids {
			codes = append(codes, xid.Code)
		}
	}
	slices.Sort(codes)
	var sentences []string
	for _, code := range slices.Compact(codes) {
		xid := new(health.Config).Judge(code)
		sentences = append(sentences, fmt.Sprintf("The driver reported Xid %d: %s. %s", code, xid.Meaning, xid.Action.Advice()))
	}
	return strings.Join(sentences, " ")
}

func partlyUnmeasured(r *Report) string {
	if r.isWellMeasured() {
		return ""
	}
	return fmt.Sprintf("Its use could not be seen for %.0f%% of the time held, so it may have used more than is shown.", 100*r.Unmeasured.V/r.Held.V)
}
