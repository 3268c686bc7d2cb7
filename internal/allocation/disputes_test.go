// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

var firstGPU = Target{UUID: "GPU-0"}

func declared(pod string) Claim {
	c := exclusive(pod, firstGPU)
	c.SelfDeclared = true
	return c
}

func TestCacheFileCannotJoinANeighboursGPU(t *testing.T) {
	node := newNode()
	node.Sightings = []Sighting{sighting("a", "GPU-0")}
	table := mergeOnce(node, inFolder("a", "GPU-0", 20), exclusive("b", firstGPU))
	assert.Equal(t, []string{"b GPU-0 exclusive 1"}, describe(table))
	assert.Contains(t, table.Problems[0].Cause, "it names GPU-0, which others hold")
}

func TestCacheFileOverfillsAGPUOnlyIfItsProcessesAreThere(t *testing.T) {
	node := newNode()
	node.GPUs[0].Watched = true
	node.Sightings = []Sighting{sighting("b", "GPU-0")}
	claims := []Claim{inFolder("a", "GPU-0", 30), inFolder("b", "GPU-0", 30)}
	assert.Equal(t, []string{"b GPU-0 xgpu 0.75"}, describe(mergeOnce(node, claims...)))
	node.Sightings = append(node.Sightings, sighting("a", "GPU-0"))
	assert.Len(t, mergeOnce(node, claims...).Allocations, 2)
}

func TestHolderKeepsItsGPUAgainstOneWhoMerelySaysSo(t *testing.T) {
	var state State
	node := newNode()
	state.Merge(complete(declared("b")), node)
	assert.Equal(t, []string{"b GPU-0 exclusive 1"}, describe(state.Merge(complete(declared("a"), declared("b")), node)))

	node.Sightings = []Sighting{sighting("b", "GPU-0")}
	state.Merge(complete(declared("b")), node)
	node.Sightings = []Sighting{sighting("a", "GPU-0")}
	assert.Equal(t, []string{"b GPU-0 exclusive 1"}, describe(state.Merge(complete(declared("a"), declared("b")), node)), "even while it is idle")
}

func TestHolderThatCameSecondGetsItsGPUFromThenOnWhenItRuns(t *testing.T) {
	var state State
	node := newNode()
	state.Merge(complete(declared("a")), node)
	node.Time = time.Unix(100, 0)
	state.Merge(complete(declared("a"), declared("b")), node)
	node.Time = time.Unix(200, 0)
	node.Sightings = []Sighting{sighting("b", "GPU-0")}
	table := state.Merge(complete(declared("a"), declared("b")), node)
	require.Equal(t, []string{"b GPU-0 exclusive 1"}, describe(table))
	assert.Equal(t, time.Unix(100, 0), table.Allocations[0].Since)
}

func TestClaimOnAWholeGPUEvictsNoNeighbourThatRuns(t *testing.T) {
	node := newNode()
	node.Sightings = []Sighting{sighting("a", "GPU-0"), sighting("b", "GPU-0")}
	neighbour := inAnnotation("b", "GPU-0", 10)
	var state State
	state.Merge(complete(inAnnotation("a", "GPU-0", 10), neighbour), node)
	assert.Equal(t, []string{"b GPU-0 xgpu 0.25"}, describe(state.Merge(complete(declared("a"), neighbour), node)))
	assert.Contains(t, describe(mergeOnce(node, declared("a"), neighbour)), "b GPU-0 xgpu 0.25")
}

func TestJobInAPodKeepsTheGPUThatItRunsOn(t *testing.T) {
	job := func(id string, gpus int) Claim {
		return Claim{Workload: workload.Identity{Kind: workload.Slurm, JobID: id, SlurmPod: "uid-a"}, Floating: gpus, Mode: Exclusive, Share: gpu.Some(1.0)}
	}
	honest := job("42", 1)
	node := newNode()
	node.Sightings = []Sighting{{&honest.Workload, DeviceID{GPU: "GPU-0"}}}
	table := mergeOnce(node, honest, job("43", 2), exclusive("a", firstGPU), exclusive("a", Target{UUID: "GPU-1"}))
	assert.Equal(t, "42", table.Allocations[0].Workload.JobID)
}

func TestProviderThatHasNeverAnsweredLeavesNothingFree(t *testing.T) {
	assert.False(t, new(State).Merge([]Report{{Complete: true}, Unanswered()}, newNode()).Complete)
}

func TestKAIRequestGetsTheLimitOfHAMiCoresFile(t *testing.T) {
	request := Claim{Workload: container("a"), Target: firstGPU, Authority: FromPodSpec, Mode: TimeSlicing, MemoryRequest: gpu.Some(10.0 * gib)}
	file := inFolder("a", "GPU-0", 10.1)
	file.Slots = gpu.Some([]Slot{})
	kubelet := Report{Active: map[workload.PodName]bool{}}
	table := new(State).Merge(append(complete(request, file), kubelet), newNode())
	require.Equal(t, []string{"a GPU-0 xgpu 0.25"}, describe(table))
	assert.Equal(t, file.Limits, table.Allocations[0].Limits)
	assert.Empty(t, table.Problems)
}

func TestFolderUnderASidecarsNameIsItsUsers(t *testing.T) {
	file := inFolder("a", "GPU-0", 10)
	file.Workload.ContainerName = "proxy"
	file.Slots = gpu.Some([]Slot{{PID: 7}})
	byPodSpec := new(State).Merge([]Report{{Claims: []Claim{file}, Folders: map[string]string{"pod/uid-a/proxy": "main"}}}, newNode())
	node := newNode()
	node.Owners = workload.Owners{Known: true, ByPID: map[int]workload.Process{7: {Workload: container("a")}}}
	for _, table := range []Table{byPodSpec, mergeOnce(node, file)} {
		require.Len(t, table.Allocations, 1)
		assert.Equal(t, "main", table.Allocations[0].Workload.ContainerName)
	}
}

func TestInitContainerHoldsWhereItRanWhatItsPodHasNotTakenOver(t *testing.T) {
	warm := declared("a")
	warm.Workload.ContainerName = "warm"
	warm.Target = Target{}
	warm.Floating = 2
	warm.OfInitContainer = true
	reports := complete(warm, exclusive("a", firstGPU))
	var state State
	node := newNode()
	assert.False(t, state.Merge(reports, node).Complete)

	node.Sightings = []Sighting{{&warm.Workload, DeviceID{GPU: "GPU-0"}}, {&warm.Workload, DeviceID{GPU: "GPU-1"}}}
	state.Merge(reports, node)
	table := state.Merge(reports, newNode())
	assert.Equal(t, []string{"a GPU-0 exclusive 1", "a GPU-1 exclusive 1"}, describe(table))
	assert.True(t, table.Complete)
}

func TestJobInAPodCannotHoldAnotherPodsGPU(t *testing.T) {
	job := declared("")
	job.Workload = workload.Identity{Kind: workload.Slurm, JobID: "42", SlurmPod: "uid-a"}
	table := mergeOnce(newNode(), job, exclusive("a", Target{UUID: "GPU-1"}), exclusive("b", firstGPU))
	assert.Equal(t, []string{"a GPU-1 exclusive 1", "b GPU-0 exclusive 1"}, describe(table))
}

func TestPodKeepsWhatItsJobsLeave(t *testing.T) {
	job := Claim{Workload: workload.Identity{Kind: workload.Slurm, JobID: "42", SlurmPod: "uid-a"}, Floating: 1, Mode: MPS, Share: gpu.Some(0.25)}
	assert.Equal(t, []string{" GPU-0 mps 0.25", "a GPU-0 mps 0.75"}, describe(mergeOnce(newNode(), job, exclusive("a", firstGPU))))
}
