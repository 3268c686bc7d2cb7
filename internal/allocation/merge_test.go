// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const gib = 1 << 30

// container is the container "main" of the pod ml/NAME.
func container(name string) workload.Identity {
	return workload.Identity{Kind: workload.Kubernetes, Namespace: "ml", Pod: name, PodUID: "uid-" + name, ContainerName: "main"}
}

// newNode has the pods "a" and "b", and two GPUs of 40 GiB whose minor numbers are not their indexes.
func newNode() Node {
	known := workload.NewKnown([]workload.Identity{container("a"), container("b")})
	return Node{
		GPUs: []GPU{
			{Device: gpu.Device{UUID: "GPU-0", Index: 0, Minor: gpu.Some(1)}, Memory: gpu.Some(40.0 * gib)},
			{Device: gpu.Device{UUID: "GPU-1", Index: 1, Minor: gpu.Some(0)}, Memory: gpu.Some(40.0 * gib)},
		},
		Names: workload.Directory{Known: known, Logs: workload.Listing{Complete: true}},
	}
}

func sighting(pod, uuid string) Sighting {
	return Sighting{Workload: new(container(pod)), Device: DeviceID{GPU: uuid}}
}

func exclusive(pod string, target Target) Claim {
	return Claim{Workload: container(pod), Target: target, Provider: "kubelet", Mode: Exclusive, Share: gpu.Some(1.0)}
}

// inFolder is an xGPU by its virtualizer's folder.
func inFolder(pod, uuid string, gibibytes float64) Claim {
	return Claim{
		Workload:     container(pod),
		Target:       Target{UUID: uuid},
		Authority:    FromFolder,
		Provider:     "hami",
		Mode:         XGPU,
		SelfDeclared: true,
		Limits:       NewLimits(gibibytes*gib, 0),
	}
}

// inAnnotation is an xGPU by its pod's annotation.
func inAnnotation(pod, uuid string, gibibytes float64) Claim {
	c := inFolder(pod, uuid, gibibytes)
	c.Authority = FromPodSpec
	return c
}

// complete is the report of a provider that sees all there is.
func complete(claims ...Claim) []Report { return []Report{{Claims: claims, Complete: true}} }

func mergeOnce(node Node, claims ...Claim) Table { return new(State).Merge(complete(claims...), node) }

// describe gives each allocation's pod, device, mode and share.
func describe(table Table) []string {
	var lines []string
	for _, a := range table.Allocations {
		device := a.Device.GPU
		if a.Device.Instance.OK {
			device += fmt.Sprint("/", a.Device.Instance.V)
		}
		share := "unknown"
		if a.Share.OK {
			share = fmt.Sprint(a.Share.V)
		}
		lines = append(lines, fmt.Sprintf("%s %s %s %s", a.Workload.Pod, device, a.Mode, share))
	}
	return lines
}

func TestRestIsFreeOnlyIfAProviderSeesEverything(t *testing.T) {
	assert.False(t, new(State).Merge([]Report{{}}, newNode()).Complete)
	assert.True(t, new(State).Merge([]Report{{Complete: true}, {}}, newNode()).Complete)
}

func TestFailedProviderLeavesNothingFree(t *testing.T) {
	last := Report{Claims: []Claim{exclusive("a", Target{UUID: "GPU-0"}), exclusive("deleted", Target{UUID: "GPU-1"})}}
	other := Report{Complete: true}

	table := new(State).Merge([]Report{last.Outdated(), other}, newNode())
	assert.Equal(t, []string{"a GPU-0 exclusive 1"}, describe(table))
	assert.False(t, table.Complete)

	table = new(State).Merge([]Report{last.Expired(), other}, newNode())
	assert.Empty(t, table.Allocations)
	assert.False(t, table.Complete)

	table = new(State).Merge([]Report{Report{}.Outdated(), other}, newNode())
	assert.True(t, table.Complete, "a provider that had nothing to say is not missed")
}

func TestTwoHoldersOfAWholeGPUShareItInUnknownParts(t *testing.T) {
	table := mergeOnce(newNode(),
		exclusive("b", Target{UUID: "GPU-0"}),
		exclusive("a", Target{UUID: "GPU-0"}),
		exclusive("a", Target{UUID: "GPU-1"}),
	)
	assert.Equal(t, []string{"a GPU-0 time_slicing unknown", "a GPU-1 exclusive 1", "b GPU-0 time_slicing unknown"}, describe(table))
}

func TestNewPodWaitsOneMergeForItsUID(t *testing.T) {
	claim := exclusive("new", Target{UUID: "GPU-0"})
	claim.Workload.PodUID = ""
	var state State

	table := state.Merge(complete(claim), newNode())
	assert.Empty(t, table.Allocations)
	assert.False(t, table.Complete)

	table = state.Merge(complete(claim), newNode())
	assert.Equal(t, []string{"new GPU-0 exclusive 1"}, describe(table))
	assert.True(t, table.Complete)
}

func TestFolderOfADeletedPodHoldsNothing(t *testing.T) {
	table := mergeOnce(newNode(), inFolder("deleted", "GPU-0", 10))
	assert.Empty(t, table.Allocations)
	assert.True(t, table.Complete)
}

func TestOutageDoesNotBringBackAFinishedPod(t *testing.T) {
	folders := Report{Claims: []Claim{inFolder("a", "GPU-0", 10), inFolder("b", "GPU-0", 20)}}
	kubelet := Report{Active: map[workload.PodName]bool{{Namespace: "ml", Name: "b"}: true}}
	var state State
	assert.Equal(t, []string{"b GPU-0 xgpu 0.5"}, describe(state.Merge([]Report{folders, kubelet}, newNode())))
	assert.Equal(t, []string{"b GPU-0 xgpu 0.5"}, describe(state.Merge([]Report{folders}, newNode())))
}

func TestWithoutAListOfPodsAFolderNeedsAProcess(t *testing.T) {
	node := newNode()
	node.Names = workload.Directory{}
	node.Sightings = []Sighting{sighting("b", "GPU-0")}
	table := mergeOnce(node, inFolder("a", "GPU-0", 10), inFolder("b", "GPU-0", 20))
	assert.Equal(t, []string{"b GPU-0 xgpu 0.5"}, describe(table))
}

func TestVirtualizerIsRememberedBetweenItsXGPUs(t *testing.T) {
	var state State
	require.False(t, state.Merge(nil, newNode()).Virtualizer)
	state.Merge(complete(inAnnotation("b", "GPU-0", 10)), newNode())
	assert.True(t, state.Merge(nil, newNode()).Virtualizer)
}
