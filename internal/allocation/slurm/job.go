// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// The variables that Slurm gives a step.
const (
	jobIDVariable     = "SLURM_JOB_ID"
	accountVariable   = "SLURM_JOB_ACCOUNT"
	partitionVariable = "SLURM_JOB_PARTITION"
	arrayVariable     = "SLURM_ARRAY_JOB_ID"
	arrayTaskVariable = "SLURM_ARRAY_TASK_ID"
	shardsVariable    = "SLURM_SHARDS_ON_NODE"
	mpsVariable       = "CUDA_MPS_ACTIVE_THREAD_PERCENTAGE"
	// These two hold the node's own GPU numbers, whatever the job's cgroup hides.
	jobGPUsVariable  = "SLURM_JOB_GPUS"
	stepGPUsVariable = "SLURM_STEP_GPUS"
	// visibleVariable counts from 0 within the job, so it is of use only where it holds UUIDs, as it does for MIG.
	visibleVariable = "CUDA_VISIBLE_DEVICES"
)

var variables = []string{
	jobIDVariable, accountVariable, partitionVariable, arrayVariable, arrayTaskVariable,
	shardsVariable, mpsVariable, jobGPUsVariable, stepGPUsVariable, visibleVariable,
}

const (
	rootUID    = "0"
	maxDevices = 256
	// maxName bounds an account's and a partition's name.
	maxName = 256
	// maxTries is how many of a task's oldest processes are read in a scan, until one has Slurm's variables.
	maxTries       = 4
	maxCommandLine = 4096
)

var (
	jobIDForm = regexp.MustCompile(`^\d{1,20}$`)
	// stepDaemonTitle is what slurmstepd writes over its command line.
	stepDaemonTitle = regexp.MustCompile(`^slurmstepd: \[(\d{1,20})\.`)
)

// job is what has been learnt of one job on this node.
type job struct {
	id workload.Identity
	// declaredID is the job id in its environment. idIsSure says that slurmstepd has given it.
	declaredID string
	idIsSure   bool

	// numbers are those of its GPUs, and uuids name them where its environment does.
	numbers []int
	uuids   []string
	// sharded says that it holds shards, which are parts of GPUs, and shards how many on this node.
	sharded bool
	shards  gpu.Num
	// mpsPercent is the part of a GPU that its environment allows it under MPS.
	mpsPercent gpu.Num
	// complete says that those are all that it holds on this node, not only what its steps were given.
	complete bool
	defect   string
	// tasksRead holds the running tasks whose environment has been read.
	tasksRead map[task]bool
}

type task struct{ step, number string }

func taskOf(p *environ.Process) task { return task{p.Cgroup.Step, p.Cgroup.Task} }

// isSlurms is true for slurmstepd, and the process that keeps the extern step open. They run as root within the job.
func isSlurms(p *environ.Process) bool {
	return p.Name == "slurmstepd" || p.Cgroup.Task == workload.StepDaemonTask || p.Cgroup.Step == "extern"
}

// learnFromSystem reads what a job cannot forge: its user, and the id that belongs to its SLUID.
func (j *job) learnFromSystem(proc workload.Proc, processes []*environ.Process) {
	for _, p := range processes {
		// A pod has users of its own, whose numbers the host would misname.
		if j.id.UserID == "" && j.id.SlurmPod == "" {
			j.id.UserID = userOf(proc, p)
		}
		lacksID := j.id.SLUID != "" && !j.idIsSure
		if lacksID && p.Cgroup.Task == workload.StepDaemonTask && proc.UID(p.PID) == rootUID {
			title, _ := host.ReadFile(proc.Path(p.PID, "cmdline"), maxCommandLine) // It may have exited.
			if match := stepDaemonTitle.FindSubmatch(title); match != nil {
				j.id.JobID = string(match[1])
				j.idIsSure = true
			}
		}
	}
}

func userOf(proc workload.Proc, p *environ.Process) string {
	if p.Cgroup.UID != "" || isSlurms(p) {
		return p.Cgroup.UID
	}
	return proc.UID(p.PID)
}

// learnTasks reads each task's oldest process, whose environment is as Slurm made it. Its children's may be anything.
func (j *job) learnTasks(ctx context.Context, environments *environ.Reader, processes []*environ.Process) {
	tries := map[task]int{}
	for _, p := range processes {
		t := taskOf(p)
		if isSlurms(p) {
			continue
		}
		tries[t]++
		if j.tasksRead[t] || tries[t] > maxTries || ctx.Err() != nil {
			continue
		}
		if values := environments.Read(p.PID); values[jobIDVariable] != "" {
			j.tasksRead[t] = true
			j.learnNames(values)
			j.learnGPUs(t.step, values)
		}
	}
	maps.DeleteFunc(j.tasksRead, func(t task, _ bool) bool { return tries[t] == 0 })
}

func (j *job) learnNames(values map[string]string) {
	if id := values[jobIDVariable]; jobIDForm.MatchString(id) {
		j.declaredID = cmp.Or(j.declaredID, id)
	}
	array := values[arrayVariable]
	arrayTask := values[arrayTaskVariable]
	if jobIDForm.MatchString(array) && jobIDForm.MatchString(arrayTask) {
		j.id.Job = cmp.Or(j.id.Job, workload.Job{Kind: "slurm", ID: array + "_" + arrayTask})
	}
	account := values[accountVariable]
	partition := values[partitionVariable]
	if len(account) <= maxName && len(partition) <= maxName {
		j.id = j.id.Complete(workload.Identity{Account: account, Partition: partition})
	}
}

func (j *job) learnGPUs(step string, values map[string]string) {
	if j.complete { // A step has only some of the job's GPUs.
		return
	}
	// A step on another node inherits the batch node's list of the job's GPUs, so only the job's own step is believed.
	gpusVariable := stepGPUsVariable
	if step == "batch" || step == "interactive" {
		gpusVariable = jobGPUsVariable
		j.complete = true
	}
	numbers, ok := parseNumbers(values[gpusVariable])
	if !ok {
		j.defect = fmt.Sprintf("its %s is not a list of GPU numbers", gpusVariable)
	}
	if len(numbers) == 0 {
		return
	}
	j.numbers = joined(j.numbers, numbers)
	if visible := values[visibleVariable]; strings.HasPrefix(visible, "MIG-") || strings.HasPrefix(visible, "GPU-") {
		j.uuids = joined(j.uuids, strings.Split(visible, ","))
	}

	j.sharded = j.sharded || values[shardsVariable] != ""
	if shards, err := strconv.ParseUint(values[shardsVariable], 10, 16); err == nil && shards > 0 {
		j.shards = gpu.Some(max(j.shards.V, float64(shards)))
	}
	if percent, err := strconv.ParseUint(values[mpsVariable], 10, 8); err == nil && percent > 0 && percent <= 100 {
		j.mpsPercent = gpu.Some(max(j.mpsPercent.V, float64(percent)))
	}
}

// joined adds to a list the devices that it lacks, as far as there is room.
func joined[T comparable](list, more []T) []T {
	for _, device := range more {
		if len(list) < maxDevices && !slices.Contains(list, device) {
			list = append(list, device)
		}
	}
	return list
}

// parseNumbers reads a list of GPU numbers, and reports whether it is one.
func parseNumbers(list string) ([]int, bool) {
	if list == "" {
		return nil, true
	}
	var numbers []int
	for text := range strings.SplitSeq(list, ",") {
		number, err := strconv.ParseUint(text, 10, 16)
		if err != nil {
			return nil, false
		}
		numbers = append(numbers, int(number))
	}
	return numbers, true
}
