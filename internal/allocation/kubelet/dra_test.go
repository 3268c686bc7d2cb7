// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"context"
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/apimachinery/pkg/api/resource"
	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/kube"
)

// podWithClaim has a claim on gpu-0.
func podWithClaim(name string, claim kube.ClaimName, shareID string) *podresources.PodResources {
	pod := podWith(name)
	pod.Containers[0].DynamicResources = []*podresources.DynamicResource{{
		ClaimNamespace: claim.Namespace,
		ClaimName:      claim.Name,
		ClaimResources: []*podresources.ClaimResource{
			{DriverName: draDriver, DeviceName: "gpu-0", ShareId: &shareID},
			{DriverName: "gpu.example.com", DeviceName: "gpu-1"},
		},
	}}
	return pod
}

func inML(name string) kube.ClaimName { return kube.ClaimName{Namespace: "ml", Name: name} }

type fakeClaims map[kube.ClaimName]kube.ClaimedDevice

// Get answers once for each claim.
func (f fakeClaims) Get(_ context.Context, name kube.ClaimName) ([]kube.ClaimedDevice, error) {
	device, found := f[name]
	if !found {
		return nil, assert.AnError
	}
	delete(f, name)
	device.Driver = draDriver
	device.Device = "gpu-0"
	return []kube.ClaimedDevice{device}, nil
}

// describeDRA gives each claim's pod, mode, share and GiB, as of a second read.
func describeDRA(t *testing.T, reader ClaimReader, pods ...*podresources.PodResources) (lines []string) {
	p := newProvider(t)
	p.dra = draClaims{systemNamespaces: []string{"gpu-operator"}, reader: reader}
	fakeKubelet{pods: pods}.serve(t, p.socket)
	read(t, p)
	for _, c := range read(t, p).Claims {
		lines = append(lines, fmt.Sprint(c.Workload.Pod, " ", c.Mode, " ", c.Share.V, " ", c.MemoryRequest.V/(1<<30)))
	}
	return lines
}

func TestContainersShareAResourceClaimEqually(t *testing.T) {
	got := describeDRA(t, nil, podWithClaim("a", inML("c"), ""), podWithClaim("b", inML("c"), ""))
	assert.Equal(t, []string{"a time_slicing 0.5 0", "b time_slicing 0.5 0"}, got)
}

func TestAdminAccessHoldsNothing(t *testing.T) {
	const name = "nvidia-dcgm-exporter-dra-x7k2p-admin-gpus-9qz4d"
	train := podWithClaim("train", inML("c"), "")
	exporter := podWithClaim("exporter", kube.ClaimName{Namespace: "gpu-operator", Name: name}, "")
	assert.Equal(t, []string{"train exclusive 1 0"}, describeDRA(t, nil, exporter, train))

	imitator := podWithClaim("imitator", inML(name), "")
	assert.Equal(t, []string{"imitator exclusive 1 0"}, describeDRA(t, nil, imitator))
	assert.Empty(t, describeDRA(t, fakeClaims{inML(name): {AdminAccess: true}}, imitator))
}

func TestShareIsWhatItsClaimConsumes(t *testing.T) {
	consuming := func(shareID, memory string) (d kube.ClaimedDevice) {
		d.ShareID = shareID
		d.ConsumedCapacity.Memory = resource.MustParse(memory)
		return d
	}
	sharers := pods(podWithClaim("x", inML("small"), "1"), podWithClaim("y", inML("small"), "1"), podWithClaim("z", inML("large"), "2"))
	claims := fakeClaims{inML("small"): consuming("1", "20Gi"), inML("large"): consuming("2", "40Gi")}
	assert.Equal(t, []string{"x time_slicing 0 10", "y time_slicing 0 10", "z time_slicing 0 40"}, describeDRA(t, claims, sharers...))
	assert.Equal(t, []string{"z time_slicing 0 0"}, describeDRA(t, nil, sharers[2]), "a lone share is not the whole GPU")
}

func TestClaimsThatCannotBeReadAreOneProblem(t *testing.T) {
	d := draClaims{reader: fakeClaims{}}
	problems := d.update(t.Context(), listOf(podWithClaim("a", inML("a"), "1"), podWithClaim("b", inML("b"), "2")).dra)
	require.Len(t, problems, 1)
	assert.Contains(t, problems[0].Cause, "ResourceClaims cannot be read")
}
