// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"google.golang.org/grpc/mem"
	"google.golang.org/protobuf/proto"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"
)

func encoded(t testing.TB, pods ...*podresources.PodResources) []byte {
	data, err := proto.Marshal(&podresources.ListPodResourcesResponse{PodResources: pods})
	require.NoError(t, err)
	return data
}

// decoded splits the data into frames, as gRPC does.
func decoded(data []byte) (*podresources.ListPodResourcesResponse, error) {
	var frames mem.BufferSlice
	for frame := range slices.Chunk(data, 16<<10) {
		frames = append(frames, mem.SliceBuffer(frame))
	}
	reply := &podresources.ListPodResourcesResponse{}
	return reply, codec{}.Unmarshal(frames, reply)
}

func manyIDs(count int, format string) (ids []string) {
	for n := range count {
		ids = append(ids, fmt.Sprintf(format, n))
	}
	return ids
}

func TestOfAllTokensOneIsKept(t *testing.T) {
	pod := podWith("a", append(manyIDs(100_000, gpuUUID+"-memory-%d"), gpuUUID)...)
	pod.CpuIds = []int64{1, 2}
	reply, err := decoded(encoded(t, pod))
	require.NoError(t, err)
	want := podWith("a")
	want.Containers[0].Devices = slices.Concat(gpus(gpuUUID+"-memory-0"), gpus(gpuUUID))
	assert.True(t, proto.Equal(want, reply.GetPodResources()[0]), reply)
}

func TestReplyWithTooManyGPUIDsIsRefused(t *testing.T) {
	_, err := decoded(encoded(t, podWith("a", manyIDs(200_000, gpuUUID+"::%d")...)))
	assert.ErrorContains(t, err, "more than the limit of 16 MiB")
}

func TestUnknownWayOfSharingIsAClaimWithoutAShare(t *testing.T) {
	for resource, want := range map[string]int{"aliyun.com/gpu-mem": 1, "tke.cloud.tencent.com/qgpu-core": 1, "amd.com/gpu": 0, "gpu.intel.com/i915": 0} {
		pod := podWith("a", "0")
		pod.Containers[0].Devices[0].ResourceName = resource
		assert.Len(t, listOf(pod).claims(&offer{}), want, resource)
	}
}

func FuzzCodec(f *testing.F) {
	whole := encoded(f, podWith("a", gpuUUID), podWithClaim("b", inML("c"), "1"))
	f.Add(whole)
	f.Add(whole[:len(whole)-1])
	f.Fuzz(func(t *testing.T, data []byte) {
		var want podresources.ListPodResourcesResponse
		got, err := decoded(data)
		if proto.Unmarshal(data, &want) == nil && err == nil {
			assert.Len(t, got.GetPodResources(), len(want.GetPodResources()))
		}
	})
}
