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

// The variables that Slurm gives a step.
const (
	jobIDVariable     = "SLURM_JOB_ID"
	accountVariable   = "SLURM_JOB_ACCOUNT"
	partitionVariable = "SLURM_JOB_PARTITION"
	shardsVariable    = "SLURM_SHARDS_ON_NODE"
	// These two hold the node's own GPU numbers, whatever the job's cgroup hides.
	jobGPUsVariable  = "SLURM_JOB_GPUS"
	stepGPUsVariable = "SLURM_STEP_GPUS"
	// visibleVariable counts from 0 within the job, so it is of use only where it holds UUIDs, as it does for MIG.
	visibleVariable = "CUDA_VISIBLE_DEVICES"
)

var variables = []string{
	jobIDVariable, accountVariable, partitionVariable, shardsVariable, jobGPUsVariable, stepGPUsVariable, visibleVariable,
}

const maxDevices = 256

// job is what has been learnt of one job on this node.
type job struct {
	id workload.Identity
	// number is its job id, also where the cgroup path has its SLUID, the unique id of newer Slurm releases.
	number  string
	targets []allocation.Target
	// sharded says that it holds shards, which are parts of GPUs.
	sharded bool
	// complete says that targets are all that it holds on this node, not only what its steps were given.
	complete bool
	defect   string
	// steps holds the running steps that have been read, and stepsBefore those of the scan before.
	steps, stepsBefore map[string]bool
}

// beginScan lets the job forget the steps that the coming scan does not find.
func (j *job) beginScan() {
	j.stepsBefore = j.steps
	j.steps = map[string]bool{}
}

func (j *job) learnUser(proc workload.Proc, p *environ.Process) {
	if j.id.UserID != "" {
		return
	}
	// slurmstepd, and the process that keeps the extern step open, run as root within the job.
	runsAsRoot := p.Name == "slurmstepd" || p.Cgroup.Step == "extern"
	uid := p.Cgroup.UID
	if uid == "" && !runsAsRoot {
		uid = proc.UID(p.PID)
	}
	j.id.UserID = uid
}

// learnStep reads a step's oldest process, whose environment is as Slurm made it. Its children's may be anything.
func (j *job) learnStep(p *environ.Process) {
	step := p.Cgroup.Step
	if j.stepsBefore[step] {
		j.steps[step] = true
	}
	hasStepVariables := step != "extern" && p.Variables[jobIDVariable] != ""
	if j.steps[step] || !hasStepVariables {
		return
	}
	j.steps[step] = true

	j.number = cmp.Or(j.number, p.Variables[jobIDVariable])
	j.id = j.id.Complete(workload.Identity{Account: p.Variables[accountVariable], Partition: p.Variables[partitionVariable]})
	j.sharded = j.sharded || p.Variables[shardsVariable] != ""

	// A step on another node inherits the batch node's list of the job's GPUs, so only the job's own step is believed.
	gpusVariable := stepGPUsVariable
	if step == "batch" || step == "interactive" {
		gpusVariable = jobGPUsVariable
		j.complete = true
	}
	targets, ok := parseTargets(p.Variables[gpusVariable], p.Variables[visibleVariable])
	if !ok {
		j.defect = fmt.Sprintf("its %s is not a list of GPU numbers", gpusVariable)
	}
	for _, t := range targets {
		if !slices.Contains(j.targets, t) && len(j.targets) < maxDevices {
			j.targets = append(j.targets, t)
		}
	}
}

// parseTargets reads a list of GPU numbers, and reports whether it is one. UUIDs are preferred where there are any.
func parseTargets(numbers, uuids string) ([]allocation.Target, bool) {
	if numbers == "" {
		return nil, true
	}
	var targets []allocation.Target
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
	if j.sharded { // How many shards a GPU has is in Slurm's configuration alone.
		c.Mode = allocation.TimeSlicing
		c.Share = gpu.Num{}
	}
	return c
}

func (j *job) claims() []allocation.Claim {
	var claims []allocation.Claim
	for _, t := range j.targets {
		claims = append(claims, j.claim(t))
	}
	if j.defect != "" {
		claims = append(claims, allocation.Claim{Workload: j.id, Provider: "slurm", Defect: j.defect})
	}
	return claims
}
