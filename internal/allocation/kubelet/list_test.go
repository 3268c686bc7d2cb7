// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func gpus(ids ...string) []*podresources.ContainerDevices {
	return []*podresources.ContainerDevices{{ResourceName: "nvidia.com/gpu", DeviceIds: ids}}
}

func pods(pods ...*podresources.PodResources) []*podresources.PodResources { return pods }

// podWith is a pod in the namespace "ml" whose container "main" has some of a device plugin's ids.
func podWith(name string, ids ...string) *podresources.PodResources {
	container := &podresources.ContainerResources{Name: "main"}
	if len(ids) > 0 {
		container.Devices = gpus(ids...)
	}
	return &podresources.PodResources{Namespace: "ml", Name: name, Containers: []*podresources.ContainerResources{container}}
}

func listOf(pods ...*podresources.PodResources) podList {
	return parseList(&podresources.ListPodResourcesResponse{PodResources: pods})
}

func TestUUIDIsAnExclusiveClaimOfAnActivePod(t *testing.T) {
	list := listOf(podWith("a", gpuUUID), podWith("finished"))
	assert.Equal(t, []allocation.Claim{{
		Workload: workload.Identity{Kind: workload.Kubernetes, Namespace: "ml", Pod: "a", ContainerName: "main"},
		Target:   allocation.Target{UUID: gpuUUID},
		Provider: "kubelet",
		Mode:     allocation.Exclusive,
		Share:    gpu.Some(1.0),
	}}, list.claims(&offer{}))
	assert.Equal(t, map[workload.PodName]bool{{Namespace: "ml", Name: "a"}: true}, list.active)
}

func TestTokensAreOneClaimOnAnyNumberOfGPUs(t *testing.T) {
	claims := listOf(podWith("a", gpuUUID+"-0", gpuUUID+"-1")).claims(&offer{})
	require.Len(t, claims, 1)
	assert.Zero(t, claims[0].Target)
	assert.Zero(t, claims[0].Share)
	assert.Equal(t, allocation.AnyNumber, claims[0].Floating)
}

func TestShareIsUnknownWhereMoreReplicasAreHeldThanOffered(t *testing.T) {
	list := listOf(podWith("a", gpuUUID+"::0"), podWith("b", gpuUUID+"::1", gpuUUID+"::2"))
	claims := list.claims(&offer{replicas: map[allocation.Target]int{{UUID: gpuUUID}: 2}})
	require.Len(t, claims, 2)
	assert.Zero(t, claims[0].Share)
	assert.Zero(t, claims[1].Share)
}
