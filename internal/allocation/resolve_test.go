// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func TestAnnotationOutranksACacheFileThatDisagrees(t *testing.T) {
	cache := inFolder("a", "GPU-0", 40)
	cache.Slots = gpu.Some([]Slot{})
	table := mergeOnce(newNode(), cache, inAnnotation("a", "GPU-0", 10))
	assert.Equal(t, []string{"a GPU-0 xgpu 0.25"}, describe(table))
	require.Len(t, table.Problems, 1)
	assert.Equal(t, "cache file of pod/uid-a/main", table.Problems[0].Subject)
}

func TestAnnotationIsIgnoredWhereTheKubeletNamesADevice(t *testing.T) {
	table := mergeOnce(newNode(), inAnnotation("a", "GPU-1", 10), exclusive("a", Target{UUID: "GPU-0"}))
	assert.Equal(t, []string{"a GPU-0 exclusive 1"}, describe(table))
}

func TestVoidClaimCancelsThoseOfALowerRank(t *testing.T) {
	void := Claim{Workload: container("a"), Authority: FromPodSpec, Void: true}
	table := mergeOnce(newNode(), exclusive("a", Target{UUID: "GPU-0"}), void)
	assert.Empty(t, table.Allocations)
	assert.True(t, table.Complete)
}

func TestClaimThatCannotBeTrueIsReportedAndLeavesNothingFree(t *testing.T) {
	for cause, claim := range map[string]Claim{
		"it is garbled": {Workload: container("a"), Defect: "it is garbled"},
		"11 times":      inFolder("a", "GPU-0", 440),
	} {
		table := mergeOnce(newNode(), claim, inFolder("b", "GPU-0", 80))
		assert.Equal(t, []string{"b GPU-0 xgpu 2"}, describe(table), cause)
		assert.False(t, table.Complete, cause)
		require.Len(t, table.Problems, 1, cause)
		assert.Contains(t, table.Problems[0].Cause, cause)
	}
}

func TestShareWithAGrainIsAMemoryLimitRoundedDown(t *testing.T) {
	claim := inAnnotation("a", "GPU-0", 0)
	claim.Share = gpu.Some(0.33) // 13.2 GiB
	claim.Grain = gib
	table := mergeOnce(newNode(), claim)
	require.Equal(t, []string{"a GPU-0 xgpu 0.325"}, describe(table))
	assert.Equal(t, gpu.Some(13.0*gib), table.Allocations[0].Limits.Memory)
}

func TestFloatingClaimIsPendingUntilAProcessShowsItsGPU(t *testing.T) {
	claim := inAnnotation("a", "", 10)
	claim.Floating = 1
	var state State
	node := newNode()

	table := state.Merge(complete(claim), node)
	assert.Empty(t, table.Allocations)
	assert.Equal(t, 1, table.Pending)
	assert.False(t, table.Complete)

	node.Sightings = []Sighting{sighting("a", "GPU-1"), sighting("b", "GPU-0")}
	table = state.Merge(complete(claim), node)
	assert.Equal(t, []string{"a GPU-1 xgpu 0.25"}, describe(table))
	assert.Zero(t, table.Pending)
	assert.True(t, table.Complete)

	node.Sightings = []Sighting{sighting("a", "GPU-0")}
	assert.Equal(t, []string{"a GPU-1 xgpu 0.25"}, describe(state.Merge(complete(claim), node)), "it stays there")
}

func TestUseIsThatOfTheSlotsWhoseProcessesRunInThePod(t *testing.T) {
	node := newNode()
	node.GPUs[0].Watched = true
	node.Owners = workload.Owners{Known: true, ByPID: map[int]workload.Process{
		10: {Workload: container("a")},
		11: {Workload: container("a")},
		12: {Workload: container("a"), Gone: true},
		13: {Workload: container("b")},
	}}
	claim := inFolder("a", "GPU-0", 10)
	claim.Slots.OK = true
	for _, pid := range []int{0, 10, 11, 12, 13, 14} {
		claim.Slots.V = append(claim.Slots.V, Slot{PID: pid, Memory: gpu.Some(100.0), Compute: gpu.Some(0.125)})
	}
	assert.Equal(t, []int{10, 11, 12, 13, 14}, SlotPIDs(complete(claim)))

	table := mergeOnce(node, claim)
	require.Len(t, table.Allocations, 1)
	assert.Equal(t, Usage{Kept: true, Memory: gpu.Some(200.0), Compute: gpu.Some(0.25), PIDs: []int{10, 11}}, table.Allocations[0].Used)

	table = new(State).Merge([]Report{complete(claim)[0].Outdated()}, node)
	require.Len(t, table.Allocations, 1)
	assert.Zero(t, table.Allocations[0].Used, "an outdated report says nothing of use")
}
