// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// newMIGNode splits GPU-1 into the instances 5 and 6. The second has two compute instances.
func newMIGNode() Node {
	node := newNode()
	node.GPUs[1].Instances = []gpu.Instance{
		{ID: 5, Placement: gpu.Some(0), Devices: []gpu.MIGDevice{{UUID: "MIG-5"}}},
		{ID: 6, Placement: gpu.Some(4), SMCount: gpu.Some(56.0), Devices: []gpu.MIGDevice{
			{UUID: "MIG-6a", SMCount: gpu.Some(14.0)},
			{UUID: "MIG-6b", SMCount: gpu.Some(42.0)},
		}},
	}
	return node
}

func TestEachWayOfNamingADeviceFindsIt(t *testing.T) {
	for target, want := range map[Target][]string{
		{UUID: "GPU-0"}:                              {"a GPU-0 exclusive 1"},
		{Index: gpu.Some(0)}:                         {"a GPU-0 exclusive 1"},
		{Minor: gpu.Some(1)}:                         {"a GPU-0 exclusive 1"},
		{UUID: "MIG-5"}:                              {"a GPU-1/5 mig 1"},
		{UUID: "MIG-6a"}:                             {"a GPU-1/6 mig 0.25"},
		{UUID: "GPU-1", Instance: gpu.Some(6)}:       {"a GPU-1/6 mig 1"},
		{Minor: gpu.Some(0), Placement: gpu.Some(4)}: {"a GPU-1/6 mig 1"},
		{UUID: "GPU-1"}:                              {"a GPU-1/5 mig 1", "a GPU-1/6 mig 1"},
		{UUID: "GPU-0", Instance: gpu.Some(6)}:       nil,
	} {
		assert.Equal(t, want, describe(mergeOnce(newMIGNode(), exclusive("a", target))), "%+v", target)
	}
}

func TestComputeInstancesOfOneDeviceAddUp(t *testing.T) {
	table := mergeOnce(newMIGNode(), exclusive("a", Target{UUID: "MIG-6a"}), exclusive("a", Target{UUID: "MIG-6b"}))
	assert.Equal(t, []string{"a GPU-1/6 mig 1"}, describe(table))
}

func TestUnknownDeviceCastsDoubtOnlyIfInstancesMayBeUnlisted(t *testing.T) {
	node := newMIGNode()
	claim := exclusive("a", Target{UUID: "MIG-9"})
	table := mergeOnce(node, claim)
	assert.True(t, table.Complete)
	require.Len(t, table.Problems, 1)
	assert.Equal(t, gpu.Note, table.Problems[0].Severity)

	node.GPUs[1].Partial = true
	assert.False(t, mergeOnce(node, claim).Complete)
}

func TestIndexDoesNotNameAGPUThatHasLostIt(t *testing.T) {
	node := newNode()
	node.GPUs[0].Displaced = true
	node.GPUs[1].Device.Index = 0
	assert.Equal(t, []string{"a GPU-1 exclusive 1"}, describe(mergeOnce(node, exclusive("a", Target{Index: gpu.Some(0)}))))
	assert.Equal(t, []string{"a GPU-0 exclusive 1"}, describe(mergeOnce(node, exclusive("a", Target{UUID: "GPU-0"}))))
}

func TestClaimByIndexStaysOnItsGPUWhenGPUsAreRenumbered(t *testing.T) {
	reports := complete(exclusive("a", Target{Index: gpu.Some(1)}))
	var state State
	node := newNode()
	state.Merge(reports, node)

	for i := range node.GPUs {
		node.GPUs[i].Device.Index = 1 - i
		node.GPUs[i].Renumbered = true
	}
	assert.Equal(t, []string{"a GPU-1 exclusive 1"}, describe(state.Merge(reports, node)))
}

func TestOrdinalIsAnIndexOnlyOnANodeWithoutMIG(t *testing.T) {
	claim := exclusive("a", Target{Index: gpu.Some(0), Ordinal: true})
	assert.Equal(t, []string{"a GPU-0 exclusive 1"}, describe(mergeOnce(newNode(), claim)))

	table := mergeOnce(newMIGNode(), claim)
	assert.Empty(t, table.Allocations)
	assert.False(t, table.Complete)
}
