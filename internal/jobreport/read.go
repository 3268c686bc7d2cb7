// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package jobreport

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// byDevice keeps what says which row a workload is in.
	byDevice = "host_name, hw_id, nvidia_gpu_mig_instance_id"
	// xidLag is how long after a job's last sample its Xids can first show.
	xidLag = 30 * time.Second
	// leastThrottling is the share of the time from which it is reported.
	leastThrottling = 0.01
	// steps is at how many instants of a job's time it is looked at what was there at once.
	steps = 500
)

// The ways to sum up a workload's metric, which METRIC stands for. Report.expand explains the other capitals.
const (
	// A workload's counter begins at 0, so its highest value is exact. increase() stretches a series, and so serves only
	// for one that has begun again.
	growth = "max_over_time(METRIC[WINDOW]) - METRIC offset WINDOW >= 0 or max_over_time(METRIC[WINDOW])"
	total  = "sum by (DEVICE) (max by (instance, DEVICE) (((" + growth + ") unless resets(METRIC[WINDOW]) > 0) or increase(METRIC[WINDOW])) OWN)"
	mean   = "sum by (DEVICE) (sum_over_time(METRIC[WINDOW]) OWN) / sum by (DEVICE) (count_over_time(METRIC[WINDOW]) OWN)"

	// Workloads that are on a device at once add up. One that lives between two steps counts alone.
	together     = "sum by (DEVICE) (max by (instance, DEVICE) (METRIC and on (instance) INFO))[WINDOW:STEP]"
	peakAlone    = "max by (DEVICE) (max_over_time(METRIC[WINDOW]) OWN)"
	peak         = "max_over_time(" + together + ") > " + peakAlone + " or " + peakAlone
	meanTogether = "avg_over_time(" + together + ") or " + mean
)

// What befell the job's GPUs while it was on them. METRIC stands for the GPUs' own.
const (
	whileThere = "and on (hw_id) present_over_time(INFO[LAGGED])"
	newXids    = "last_over_time(METRIC[STEP]) - (METRIC offset STEP or min_over_time(METRIC[STEP])) >= 0 or last_over_time(METRIC[STEP])"
	xidCounts  = "sum by (hw_id, nvidia_gpu_xid_code) (sum_over_time(((" + newXids + ") " + whileThere + ")[WIDENED:STEP])) > 0"
	throttled  = "max by (hw_id, nvidia_gpu_throttle_reason) (avg_over_time((avg_over_time(METRIC[STEP]) " + whileThere + ")[WINDOW:STEP]))"
)

var columns = []struct {
	metric, summary string
	field           func(*GPU) *gpu.Num
}{
	{"allocation_time_seconds_total", total, func(g *GPU) *gpu.Num { return &g.Held }},
	{"compute_time_seconds_total", total, func(g *GPU) *gpu.Num { return &g.Used }},
	{"unmeasured_time_seconds_total", total, func(g *GPU) *gpu.Num { return &g.Unmeasured }},
	{"energy_joules_total", total, func(g *GPU) *gpu.Num { return &g.Joules }},
	{"memory_peak_bytes", peak, func(g *GPU) *gpu.Num { return &g.MemoryPeak }},
	{"allocation_share_ratio", peak, func(g *GPU) *gpu.Num { return &g.Share }},
	{"compute_utilization_ratio", meanTogether, func(g *GPU) *gpu.Num { return &g.Busy }},
	{"sm_utilization_ratio", mean, func(g *GPU) *gpu.Num { return &g.SM }},
	{"tensor_pipe_utilization_ratio", mean, func(g *GPU) *gpu.Num { return &g.Tensor }},
	{"flop_utilization_ratio", mean, func(g *GPU) *gpu.Num { return &g.FLOP }},
}

// Read returns the report of a running or an ended job.
func (p Prometheus) Read(ctx context.Context, request *Request, now time.Time) (*Report, error) {
	j, workloads, err := p.find(ctx, request, now)
	if err != nil {
		return nil, err
	}
	s, err := p.spanOf(ctx, j, request.Since, now)
	if err != nil {
		return nil, err
	}
	r := &Report{Kind: j.kind, ID: j.id, Namespace: j.namespace, Start: s.start, End: s.end, Running: s.running}
	if j.cluster != j.clusterName() {
		r.Cluster = j.clusterName()
	}
	r.addRows(workloads)
	if err := p.readColumns(ctx, j, r); err != nil {
		return nil, err
	}
	if err := p.readTroubles(ctx, j, r); err != nil {
		return nil, err
	}
	r.sumUp()
	r.Advice = advise(r)
	return r, nil
}

func compareRows(a, b GPU) int {
	return cmp.Or(cmp.Compare(a.Node, b.Node), cmp.Compare(a.UUID, b.UUID), cmp.Compare(a.Instance, b.Instance))
}

func rowOf(l *labels) GPU { return GPU{Node: l.Node, UUID: l.GPU, Model: l.Model, Instance: l.MIG} }

func (r *Report) addRows(workloads []labels) {
	nodes := map[string]bool{}
	for i := range workloads {
		l := &workloads[i]
		nodes[l.Node] = true
		r.Account = cmp.Or(r.Account, l.Account)
		r.User = cmp.Or(r.User, l.User)
		r.GPUs = append(r.GPUs, rowOf(l))
	}
	r.Nodes = len(nodes)
	slices.SortFunc(r.GPUs, compareRows)
	r.GPUs = slices.CompactFunc(r.GPUs, func(a, b GPU) bool { return compareRows(a, b) == 0 })
}

// window is the job's time, for a query at its end. A range leaves out its own start.
func (r *Report) window() time.Duration { return r.End.Sub(r.Start) + time.Second }

func (r *Report) step() time.Duration {
	return (r.window() / steps).Truncate(time.Second) + time.Second
}

// expand makes a query of a template. What it puts in is not looked at again, so a job's id stays as it is.
func (r *Report) expand(template string, j job, metric string) string {
	return strings.NewReplacer(
		"METRIC", metric,
		"INFO", j.infoSelector(),
		// Only the info metric tells this job from one of another kind that has its name.
		"OWN", fmt.Sprintf("and on (instance) present_over_time(%s[%s])", j.infoSelector(), promQL(r.window())),
		"DEVICE", byDevice,
		"WINDOW", promQL(r.window()),
		"STEP", promQL(r.step()),
		"LAGGED", promQL(r.step()+xidLag),
		"WIDENED", promQL(r.window()+r.step()+xidLag),
	).Replace(template)
}

func (p Prometheus) readColumns(ctx context.Context, j job, r *Report) error {
	for _, c := range columns {
		found, err := p.query(ctx, r.expand(c.summary, j, "nvidia_gpu_workload_"+c.metric+j.selector()), r.End)
		if err != nil {
			return err
		}
		for i := range found {
			value := found[i].Value.value
			if at, ok := slices.BinarySearchFunc(r.GPUs, rowOf(&found[i].Labels), compareRows); ok && !math.IsNaN(value) && !math.IsInf(value, 0) {
				*c.field(&r.GPUs[at]) = gpu.Some(value)
			}
		}
	}
	return nil
}

// readTroubles adds the Xids and the throttling of the job's GPUs.
func (p Prometheus) readTroubles(ctx context.Context, j job, r *Report) error {
	var uuids []string
	for i := range r.GPUs {
		uuids = append(uuids, regexp.QuoteMeta(r.GPUs[i].UUID))
	}
	onGPUs := fmt.Sprintf("{job=%q, hw_id=~%q}", j.cluster, strings.Join(uuids, "|"))

	xids, err := p.query(ctx, r.expand(xidCounts, j, "nvidia_gpu_xid_errors_total"+onGPUs), r.End.Add(r.step()+xidLag))
	if err != nil {
		return err
	}
	throttling, err := p.query(ctx, r.expand(throttled, j, "nvidia_gpu_throttle_active"+onGPUs), r.End)
	for i := range r.GPUs {
		r.GPUs[i].addTroubles(xids, throttling)
	}
	return err
}

func (g *GPU) addTroubles(xids, throttling []series) {
	for i := range xids {
		if code, err := strconv.Atoi(xids[i].Labels.XidCode); err == nil && xids[i].Labels.GPU == g.UUID {
			g.Xids = append(g.Xids, Xid{Code: code, Count: int(math.Round(xids[i].Value.value))})
		}
	}
	for i := range throttling {
		if throttling[i].Labels.GPU == g.UUID && throttling[i].Value.value >= leastThrottling {
			g.Throttling = append(g.Throttling, Throttle{Reason: throttling[i].Labels.Throttle, Share: throttling[i].Value.value})
		}
	}
	slices.SortFunc(g.Xids, func(a, b Xid) int { return cmp.Compare(a.Code, b.Code) })
	slices.SortFunc(g.Throttling, func(a, b Throttle) int { return cmp.Compare(a.Reason, b.Reason) })
}

func (r *Report) sumUp() {
	var usedOfHeld gpu.Num
	for i := range r.GPUs {
		g := &r.GPUs[i]
		r.add(&g.Figures)
		if g.Held.V > 0 {
			g.Busy = gpu.Ratio(g.Used, g.measured()).Or(gpu.Ratio(g.Busy, g.Share))
			usedOfHeld = gpu.SumKnown(usedOfHeld, g.Used)
		}
	}
	r.Busy = gpu.Ratio(usedOfHeld, r.measured())
}
