// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	jobID     = "SLURM_JOB_ID"
	account   = "SLURM_JOB_ACCOUNT"
	partition = "SLURM_JOB_PARTITION"
	// These two hold the node's own GPU numbers, whatever the job's cgroup hides.
	jobGPUs  = "SLURM_JOB_GPUS"
	stepGPUs = "SLURM_STEP_GPUS"
	shards   = "SLURM_SHARDS_ON_NODE"
	// visible counts from 0 within the job, so it is of use only where it holds UUIDs, as it does for MIG.
	visible = "CUDA_VISIBLE_DEVICES"

	maxDevices = 256
)

var variables = []string{jobID, account, partition, jobGPUs, stepGPUs, shards, visible}

type job struct {
	id workload.Identity
	// number is its job id, also where the cgroup path has its SLUID.
	number  string
	targets []allocation.Target
	shared  bool
	// whole says that targets are all that it holds on this node, not only what its steps were given.
	whole  bool
	defect string
	// steps holds the running steps that have been read, and stepsBefore those of the scan before.
	steps, stepsBefore map[string]bool
}

func (j *job) learnUser(proc workload.Proc, p *environ.Process) {
	if j.id.UserID != "" {
		return
	}
	// slurmstepd, and the process that keeps the extern step open, run as root within the job.
	uid := p.Cgroup.UID
	if uid == "" && p.Name != "slurmstepd" && p.Cgroup.Step != "extern" {
		uid = proc.UID(p.PID)
	}
	j.id.UserID = uid
}

// learnStep reads a step's oldest process, whose environment is as Slurm made it. Its children's may be anything.
func (j *job) learnStep(p *environ.Process) {
	step, v := p.Cgroup.Step, p.Variables
	if j.steps[step] = j.steps[step] || j.stepsBefore[step]; j.steps[step] || v[jobID] == "" || step == "extern" {
		return
	}
	j.steps[step] = true
	j.number = cmp.Or(j.number, v[jobID])
	j.id = j.id.Complete(workload.Identity{Account: v[account], Partition: v[partition]})
	// A step on another node inherits the batch node's list, so only the job's own step can be believed on that.
	name := stepGPUs
	if step == "batch" || step == "interactive" {
		name, j.whole = jobGPUs, true
	}
	j.shared = j.shared || v[shards] != ""
	targets, ok := parseTargets(v[name], v[visible])
	if !ok {
		j.defect = fmt.Sprintf("its %s is not a list of GPU numbers", name)
	}
	for _, t := range targets {
		if !slices.Contains(j.targets, t) && len(j.targets) < maxDevices {
			j.targets = append(j.targets, t)
		}
	}
}

func parseTargets(numbers, uuids string) (targets []allocation.Target, ok bool) {
	if numbers == "" {
		return nil, true
	}
	if strings.HasPrefix(uuids, "MIG-") || strings.HasPrefix(uuids, "GPU-") {
		for uuid := range strings.SplitSeq(uuids, ",") {
			targets = append(targets, allocation.Target{UUID: uuid})
		}
		return targets, true
	}
	for text := range strings.SplitSeq(numbers, ",") {
		index, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, false
		}
		targets = append(targets, allocation.Target{Index: gpu.Some(int(index)), Ordinal: true})
	}
	return targets, true
}

func (j *job) claim(t allocation.Target) allocation.Claim {
	c := allocation.Claim{Workload: j.id, Target: t, Provider: "slurm", Mode: allocation.Exclusive, Share: gpu.Some(1.0)}
	if j.shared { // How many shards a GPU has is in Slurm's configuration alone.
		c.Mode, c.Share = allocation.TimeSlicing, gpu.Num{}
	}
	return c
}

func (j *job) claims() (claims []allocation.Claim) {
	for _, t := range j.targets {
		claims = append(claims, j.claim(t))
	}
	if j.defect != "" {
		claims = append(claims, allocation.Claim{Workload: j.id, Provider: "slurm", Defect: j.defect})
	}
	return claims
}
