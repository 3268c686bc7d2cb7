// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"testing"

	"github.com/stretchr/testify/assert"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const gpuUUID = "GPU-0fc3eda5-e98b-a25b-5b0d-cf5c855d1448"

func TestIDsAreKnownByTheirFormWhateverTheResourceIsCalled(t *testing.T) {
	whole := allocation.Target{UUID: gpuUUID}
	instance := allocation.Target{UUID: gpuUUID, Instance: gpu.Some(7)}
	gkeInstance := allocation.Target{Minor: gpu.Some(2), Instance: gpu.Some(3)}
	token := []device{{}}
	for _, c := range []struct {
		resource, id string
		want         []device
	}{
		{resource: "example.com/a100", id: gpuUUID, want: []device{{target: whole}}},
		{resource: "nvidia.com/gpu.shared", id: gpuUUID + "::12", want: []device{{target: whole, replica: true}}},
		{resource: "nvidia.com/mig-1g.5gb", id: "MIG-" + gpuUUID + "/7/0", want: []device{{target: instance}}},
		{resource: "nvidia.com/gpu", id: "nvidia2/gi3/vgpu1", want: []device{{target: gkeInstance, replica: true}}},
		{resource: "nvidia.com/gpu", id: gpuUUID + "-3", want: token},
		{resource: "nvidia.com/gpu", id: "0", want: token},
		{resource: "volcano.sh/vgpu-number", id: gpuUUID, want: token},
		{resource: "rdma/hca", id: "0", want: nil},
	} {
		assert.Equal(t, c.want, parseIDs(c.resource, []string{c.id}), c.id)
	}
}

func TestDRANamesOfEachRelease(t *testing.T) {
	for name, want := range map[string]allocation.Target{
		"gpu-3":                    {Minor: gpu.Some(3)},
		"gpu-3-mig-1g10gb-19-4":    {Minor: gpu.Some(3), Placement: gpu.Some(4)},
		"gpu-3-mig-1g10gb-me-20-6": {Minor: gpu.Some(3), Placement: gpu.Some(6)},
		"gpu-3-mig-14-2-4":         {Minor: gpu.Some(3), Placement: gpu.Some(2)},
		"of-a-later-release":       {},
	} {
		d, ok := parseDRAName(name)
		assert.True(t, ok, name)
		assert.Equal(t, want, d.target, name)
	}
	_, ok := parseDRAName("gpu-vfio-0")
	assert.False(t, ok)
}

func TestReplicaOfAnUnhealthyGPUKeepsItsShare(t *testing.T) {
	ids := func(ids ...string) []*podresources.ContainerDevices {
		var devices []*podresources.ContainerDevices
		for _, id := range ids {
			devices = append(devices, &podresources.ContainerDevices{ResourceName: "nvidia.com/gpu", DeviceIds: []string{gpuUUID + id}})
		}
		return devices
	}
	// The same id comes twice, for a GPU near two NUMA nodes.
	list := parseList(&podresources.ListPodResourcesResponse{PodResources: []*podresources.PodResources{
		{Containers: []*podresources.ContainerResources{{Devices: ids("::0", "::0")}}},
	}})
	o := New(Options{}).offer
	o.update(&podresources.AllocatableResourcesResponse{}, list)
	assert.False(t, list.claims(&o)[0].Share.OK)
	assert.False(t, o.lacks(list), "it is not asked again at once")

	o.update(&podresources.AllocatableResourcesResponse{Devices: ids("::0", "::0", "::1", "::2", "::3")}, list)
	o.update(&podresources.AllocatableResourcesResponse{}, list)
	assert.Equal(t, gpu.Some(0.25), list.claims(&o)[0].Share)
}
