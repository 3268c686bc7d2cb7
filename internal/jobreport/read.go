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
)

// The ways to sum up a workload's metric. In each, METRIC stands for its samples during the job.
const (
	// A workload's counter begins at 0, so its highest value is exact. increase() stretches a series, and so serves only
	// for one that has begun again.
	total = "sum by (" + byDevice + ") (max by (instance, " + byDevice + ") (max_over_time(METRIC) unless resets(METRIC) > 0 or increase(METRIC)) OWN)"
	peak  = "max by (" + byDevice + ") (max_over_time(METRIC) OWN)"
	mean  = "sum by (" + byDevice + ") (sum_over_time(METRIC) OWN) / sum by (" + byDevice + ") (count_over_time(METRIC) OWN)"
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
	{"compute_utilization_ratio", mean, func(g *GPU) *gpu.Num { return &g.Busy }},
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

func (p Prometheus) readColumns(ctx context.Context, j job, r *Report) error {
	during := j.selector() + "[" + promQL(r.window()) + "]"
	// Only the info metric tells this job from one of another kind that has its name.
	own := fmt.Sprintf("and on (instance) present_over_time(%s[%s])", j.infoSelector(), promQL(r.window()))
	for _, c := range columns {
		expression := strings.NewReplacer("METRIC", "nvidia_gpu_workload_"+c.metric+during, "OWN", own).Replace(c.summary)
		found, err := p.query(ctx, expression, r.End)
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

	xids, err := p.query(ctx, fmt.Sprintf(`sum by (hw_id, nvidia_gpu_xid_code) (
		last_over_time(%[1]s[%[2]s]) - (%[1]s offset %[2]s or min_over_time(%[1]s[%[2]s])) >= 0 or increase(%[1]s[%[2]s])) >= 0.5`,
		"nvidia_gpu_xid_errors_total"+onGPUs, promQL(r.window()+xidLag)), r.End.Add(xidLag))
	if err != nil {
		return err
	}
	throttling, err := p.query(ctx, fmt.Sprintf(
		"max by (hw_id, nvidia_gpu_throttle_reason) (avg_over_time(nvidia_gpu_throttle_active%s[%s])) >= %v", onGPUs, promQL(r.window()), leastThrottling), r.End)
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
		if throttling[i].Labels.GPU == g.UUID {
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
