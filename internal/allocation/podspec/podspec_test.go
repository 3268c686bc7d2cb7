// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"context"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

type fakeWatch struct {
	pods []*pod
	err  error
}

func (w fakeWatch) Pods(context.Context) ([]*pod, error) { return w.pods, w.err }
func (fakeWatch) Close()                                 {}

// reportOf reads the node "gpu-1", and keeps the pods' label "team".
func reportOf(t *testing.T, pods ...*corev1.Pod) allocation.Report {
	t.Helper()
	var watch fakeWatch
	for _, p := range pods {
		watch.pods = append(watch.pods, Options{Labels: []string{"team"}, SystemNamespaces: []string{"runai-reservation"}}.read(p))
	}
	report, err := (&Provider{node: "gpu-1", watch: watch}).Read(t.Context())
	require.NoError(t, err)
	return report
}

// podLimitedTo is the pod ml/train, whose one container "main" has some limits.
func podLimitedTo(limits map[corev1.ResourceName]string) *corev1.Pod {
	list := corev1.ResourceList{}
	for name, quantity := range limits {
		list[name] = resource.MustParse(quantity)
	}
	p := &corev1.Pod{}
	p.Namespace = "ml"
	p.Name = "train"
	p.Spec.Containers = []corev1.Container{{Name: "main", Resources: corev1.ResourceRequirements{Limits: list}}}
	return p
}

func TestFailedWatchIsAnErrorAndNotAnEmptyNode(t *testing.T) {
	_, err := (&Provider{watch: fakeWatch{err: assert.AnError}}).Read(t.Context())
	assert.ErrorIs(t, err, assert.AnError)
}

func TestNodeWithoutPodsMayHaveTheWrongName(t *testing.T) {
	report := reportOf(t)
	assert.Nil(t, report.Active, "no pod is taken to have finished")
	require.Len(t, report.Problems, 1)
	assert.Contains(t, report.Problems[0].Cause, `a node called "gpu-1"`)
}

func TestContainerIsKnownWithItsIDAndTheChosenLabels(t *testing.T) {
	p := podLimitedTo(nil)
	p.UID = "uid"
	p.Labels = map[string]string{"team": "vision", "other": "x"}
	p.Status.ContainerStatuses = []corev1.ContainerStatus{{Name: "main", ContainerID: "containerd://abc"}}

	report := reportOf(t, p)
	assert.Equal(t, []workload.Identity{{
		Kind:          workload.Kubernetes,
		Namespace:     "ml",
		Pod:           "train",
		PodUID:        "uid",
		ContainerName: "main",
		ContainerID:   "abc",
		Labels:        []workload.Label{{Key: "team", Value: "vision"}},
	}}, report.Known)
	assert.Equal(t, map[workload.PodName]bool{{Namespace: "ml", Name: "train"}: true}, report.Active)
}

func TestFinishedPodIsKnownButHoldsNothing(t *testing.T) {
	for _, phase := range []corev1.PodPhase{corev1.PodSucceeded, corev1.PodFailed} {
		p := podLimitedTo(map[corev1.ResourceName]string{"nvidia.com/gpu": "0.5"})
		p.Status.Phase = phase
		report := reportOf(t, p)
		assert.Len(t, report.Known, 1, phase)
		assert.Empty(t, report.Claims, phase)
		assert.Empty(t, report.Active, phase)
	}
}

func TestSidecarKeepsItsClaimBetweenRestarts(t *testing.T) {
	p := podWith(nil, map[string]string{hamiKey: "GPU-1,NVIDIA,1,0:;;;;"})
	p.Spec.InitContainers[0].RestartPolicy = new(corev1.ContainerRestartPolicyAlways)
	exited := corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}
	p.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "init", State: exited}}
	assert.Equal(t, "init GPU-1 1 1 0", describe(claimsOf(p)))
}

func TestCCEDividesMemoryAndCoresOverItsGPUs(t *testing.T) {
	p := podLimitedTo(map[corev1.ResourceName]string{"volcano.sh/gpu-mem.128Mi": "64", "volcano.sh/gpu-core.percentage": "150"})
	for count, want := range map[string]string{
		"2": "main  4096 0.75 2",
		"1": "main defect", // 150% of one GPU
		"0": "main defect",
	} {
		p.Labels = map[string]string{"volcano.sh/gpu-num": count}
		assert.Equal(t, want, describe(claimsOf(p)), count)
	}
}

func TestCCETakesOnlyPartOfAGPUAsAnXGPU(t *testing.T) {
	assert.Empty(t, claimsOf(podLimitedTo(map[corev1.ResourceName]string{"nvidia.com/gpu": "1"})))

	claims := claimsOf(podLimitedTo(map[corev1.ResourceName]string{"nvidia.com/gpu": "0.3"}))
	require.Len(t, claims, 1)
	assert.Equal(t, gpu.Some(0.3), claims[0].Share)
	assert.Equal(t, float64(128<<20), claims[0].Grain)
	assert.Equal(t, 1, claims[0].Floating)
}

func TestKAIFractionIsOnTheGPUOfItsReservation(t *testing.T) {
	user := podLimitedTo(nil)
	user.Labels = map[string]string{"runai-gpu-group": "x"}
	user.Annotations = map[string]string{"gpu-memory": "2048"}
	reserver := podLimitedTo(nil)
	reserver.Labels = map[string]string{"runai-gpu-group": "x"}
	reserver.Annotations = map[string]string{"run.ai/reserve_for_gpu_index": "GPU-1"}
	assert.Equal(t, "main  0 0 1; main  0 0 1", describe(reportOf(t, user, reserver).Claims), "a tenant's pod is no reservation")

	reserver.Namespace = "runai-reservation"
	claims := reportOf(t, user, reserver).Claims
	require.Len(t, claims, 2)
	assert.Equal(t, "main GPU-1 0 0 0", describe(claims[:1]))
	assert.Equal(t, gpu.Some[float64](2<<30), claims[0].MemoryRequest)
	assert.True(t, claims[1].Void, "the reservation itself holds nothing")
}

func TestFractionOfAGPUHasNoLimitWithoutHuaweisDriver(t *testing.T) {
	claims := reportOf(t, podLimitedTo(map[corev1.ResourceName]string{"nvidia.com/gpu": "0.3"})).Claims
	require.Len(t, claims, 1)
	assert.Equal(t, allocation.TimeSlicing, claims[0].Mode)
	assert.Equal(t, gpu.Some(0.3), claims[0].Share)
	assert.Zero(t, claims[0].Grain)
}

func TestNvFractionHasItsRequestAndItsLimit(t *testing.T) {
	const prefix = "nvidia.com/container.main."
	p := podLimitedTo(nil)
	p.Annotations = map[string]string{
		prefix + "gpu-memory.request": "10Gi",
		prefix + "gpu-memory.limit":   "20Gi",
		prefix + "gpus.devices":       "k8s.device-plugin.nvidia.com/gpu=GPU-a",
	}
	claims := claimsOf(p)
	assert.Equal(t, "main GPU-a 20480 1 0", describe(claims))
	assert.Equal(t, gpu.Some[float64](10<<30), claims[0].MemoryRequest)

	p.Annotations[prefix+"gpu-compute.mode"] = "sm-sharing"
	assert.Equal(t, allocation.MPS, claimsOf(p)[0].Mode)
	p.Annotations[prefix+"gpu-memory.request"] = "1e-999999999"
	assert.Equal(t, "main defect", describe(claimsOf(p)))
}

func TestKAIRequestThatIsNotUnderstoodIsAClaimWithoutAShare(t *testing.T) {
	p := podLimitedTo(nil)
	p.Labels = map[string]string{"runai-gpu-group": "x"}
	p.Annotations = map[string]string{"gpu-portion": "half"}
	claims := claimsOf(p)
	require.Len(t, claims, 1)
	assert.Zero(t, claims[0].Share)
}

func TestHAMisMIGInstanceIsNoXGPU(t *testing.T) {
	const place = `"containerIndex":1,"deviceIndex":0,"gpuUUID":"GPU-a","profile":"2g.10gb","placement":{"start":2,"size":2}`
	for instances, want := range map[string]allocation.Target{
		`[{` + place + `,"migUUID":"MIG-b","gpuInstanceID":4,"computeInstanceID":0}]`: {UUID: "GPU-a", Instance: gpu.Some(4)},
		`[{` + place + `}]`:      {UUID: "GPU-a", Placement: gpu.Some(2)},
		`[{"containerIndex":9}]`: {},
	} {
		claims := claimsOf(podWith(nil, map[string]string{hamiKey: ";GPU-a,NVIDIA,10240,28:;;;", hamiMIGAnnotation: instances}))
		require.Len(t, claims, 1)
		assert.Equal(t, "a", claims[0].Workload.ContainerName)
		assert.Equal(t, want, claims[0].Target)
		assert.Equal(t, allocation.Exclusive, claims[0].Mode)
		assert.Equal(t, want == allocation.Target{}, claims[0].Defect != "")
	}
}

func TestVolcanoKeepsNoPlaceForASidecar(t *testing.T) {
	p := podLimitedTo(map[corev1.ResourceName]string{"volcano.sh/vgpu-number": "1"})
	p.UID = "uid"
	p.Spec.Containers = append([]corev1.Container{{Name: "proxy"}}, p.Spec.Containers...)
	p.Annotations = map[string]string{volcanoAnnotation: "GPU-a,NVIDIA,4096,30:"}
	report := reportOn([]*pod{Options{VolcanoMemoryFactor: 1}.read(p)})
	assert.Equal(t, "main GPU-a 4096 0.3 0", describe(report.Claims))
	assert.Equal(t, map[string]string{"pod/uid/proxy": "main"}, report.Folders)
}

func TestInitContainerClaimsTheGPUsThatNoOtherTakesOver(t *testing.T) {
	p := podWith(nil, nil)
	assert.Empty(t, claimsOf(p))
	p.Spec.Containers = p.Spec.Containers[2:]
	p.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "init", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}}}
	assert.Equal(t, "init  0 0 1", describe(claimsOf(p)))
}
