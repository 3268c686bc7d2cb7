// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package jobreport

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/prometheus/common/model"
)

const (
	info = "nvidia_gpu_workload_info"
	// buckets is into how many parts the searched time is cut, to find the job's start and end.
	buckets = 500
	// silentAfter is how old a running job's last sample can be.
	silentAfter = 5 * time.Minute
	// mostListed bounds the jobs that a message names.
	mostListed = 10
)

// Request says which job is meant. Cluster, Namespace and Kind may be empty.
type Request struct {
	ID, Cluster, Namespace, Kind string
	// Since is how far back it is looked for.
	Since time.Duration
}

// job is one of those that an id can mean.
type job struct{ cluster, namespace, kind, id string }

func jobOf(l *labels) job { return job{l.Cluster, l.Namespace, l.JobKind, l.JobID} }

// clusterName is the receiver's cluster_name, which Prometheus has put into its job label.
func (j job) clusterName() string { return strings.TrimSuffix(j.cluster, "/nvidia_gpu") }

// selector keeps the id text: PromQL's strings are written as Go's are.
func (j job) selector() string {
	return fmt.Sprintf("{job=%q, k8s_namespace_name=%q, nvidia_gpu_job_id=%q}", j.cluster, j.namespace, j.id)
}

func (j job) infoSelector() string {
	return fmt.Sprintf("%s{job=%q, k8s_namespace_name=%q, nvidia_gpu_job_id=%q, nvidia_gpu_job_kind=%q}", info, j.cluster, j.namespace, j.id, j.kind)
}

func (j job) flags() string {
	text := fmt.Sprintf("--cluster %s --kind %s", j.clusterName(), j.kind)
	if j.namespace != "" {
		text += " --namespace " + j.namespace
	}
	return text
}

func (r *Request) means(j job) bool {
	matches := func(wanted, actual string) bool { return wanted == "" || wanted == actual }
	return matches(r.Cluster, j.clusterName()) && matches(r.Namespace, j.namespace) && matches(r.Kind, j.kind)
}

// find returns the one job that is meant, and the labels of its workloads.
func (p Prometheus) find(ctx context.Context, r *Request, now time.Time) (job, []labels, error) {
	// A task of a Slurm array also has a job id of its own.
	found, err := p.query(ctx, fmt.Sprintf(
		"present_over_time(%[1]s{nvidia_gpu_job_id=%[2]q}[%[3]s]) or present_over_time(%[1]s{slurm_job_id=%[2]q}[%[3]s])", info, r.ID, promQL(r.Since)), now)
	if err != nil {
		return job{}, nil, err
	}
	found = preferArrayIDs(found, r.ID)
	workloads := map[job][]labels{}
	var meant []job
	for i := range found {
		j := jobOf(&found[i].Labels)
		if r.means(j) && workloads[j] == nil {
			meant = append(meant, j)
		}
		workloads[j] = append(workloads[j], found[i].Labels)
	}
	switch len(meant) {
	case 0:
		return job{}, nil, fmt.Errorf("no job %q has been on a GPU in the last %s. Check the id and the flags, or raise --since. "+
			"The collectors must send nvidia.gpu.workload.info", r.ID, model.Duration(r.Since))
	case 1:
		return meant[0], workloads[meant[0]], nil
	default:
		return job{}, nil, ambiguous(r.ID, meant)
	}
}

// preferArrayIDs drops what was reported of a task before it was known to be one of an array.
func preferArrayIDs(found []series, id string) []series {
	isTaskIn := map[string]bool{}
	for i := range found {
		if l := &found[i].Labels; l.SlurmID == id && l.JobID != id {
			isTaskIn[l.Cluster] = true
		}
	}
	return slices.DeleteFunc(found, func(s series) bool { return isTaskIn[s.Labels.Cluster] && s.Labels.SlurmID == s.Labels.JobID })
}

func ambiguous(id string, jobs []job) error {
	var choices []string
	for _, j := range jobs {
		choices = append(choices, j.flags())
	}
	slices.Sort(choices)
	return fmt.Errorf("%d jobs are called %q. Choose one with: %s", len(jobs), id, strings.Join(choices[:min(len(choices), mostListed)], "; or "))
}

// span is when a job was first and last reported.
type span struct {
	start, end time.Time
	running    bool
}

// spanOf looks at the searched time coarsely, and then at the samples of its two ends.
func (p Prometheus) spanOf(ctx context.Context, j job, since time.Duration, now time.Time) (span, error) {
	selector := j.infoSelector()
	step := (since / buckets).Truncate(time.Second) + time.Second
	coarse, err := p.queryRange(ctx, fmt.Sprintf("count(present_over_time(%s[%s]))", selector, promQL(step)), now.Add(-since.Truncate(step)), now, step)
	if err != nil {
		return span{}, err
	}
	if len(coarse) == 0 || len(coarse[0].Values) == 0 {
		return span{}, fmt.Errorf("the job %q has left Prometheus while it was read", j.id)
	}

	var s span
	for _, bucket := range []sample{coarse[0].Values[0], coarse[0].Values[len(coarse[0].Values)-1]} {
		found, err := p.query(ctx, fmt.Sprintf("%s[%s]", selector, promQL(step)), bucket.time)
		if err != nil {
			return span{}, err
		}
		for i := range found {
			s.cover(found[i].Values)
		}
	}
	present, err := p.query(ctx, fmt.Sprintf("count(%s)", selector), now)
	s.running = len(present) > 0 && now.Sub(s.end) < silentAfter
	return s, err
}

func (s *span) cover(samples []sample) {
	for _, sample := range samples {
		s.start = cmp.Or(s.start, sample.time)
		if sample.time.Before(s.start) {
			s.start = sample.time
		}
		if sample.time.After(s.end) {
			s.end = sample.time
		}
	}
}
