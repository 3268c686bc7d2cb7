// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	corev1 "k8s.io/api/core/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
)

const hamiKey = "hami.io/vgpu-devices-allocated"

// podWith has the init container "init", the containers "a" and "b" with a device each, and "plain" without.
func podWith(labels, annotations map[string]string) *corev1.Pod {
	device := corev1.ResourceRequirements{Limits: corev1.ResourceList{"nvidia.com/gpu": resource.MustParse("1")}}
	p := &corev1.Pod{Spec: corev1.PodSpec{
		InitContainers: []corev1.Container{{Name: "init", Resources: device}},
		Containers:     []corev1.Container{{Name: "a", Resources: device}, {Name: "b", Resources: device}, {Name: "plain"}},
	}}
	p.Labels = labels
	p.Annotations = annotations
	return p
}

func claimsOf(p *corev1.Pod) []allocation.Claim {
	return reportOn([]*pod{Options{VolcanoMemoryFactor: 10}.read(p)}).Claims
}

// describe gives each claim's container, GPU, MiB, share of compute and number of floating GPUs.
func describe(claims []allocation.Claim) string {
	var parts []string
	for _, c := range claims {
		if c.Defect != "" {
			parts = append(parts, c.Workload.ContainerName+" defect")
		} else {
			parts = append(parts, fmt.Sprint(c.Workload.ContainerName, " ", c.Target.UUID, " ", c.Limits.Memory.V/mib, " ", c.Limits.Compute.V, " ", c.Floating))
		}
	}
	return strings.Join(parts, "; ")
}

var annotations = map[string]string{
	"GPU-1,NVIDIA,3000,0:;":                     "a GPU-1 3000 1 0",
	";GPU-1,NVIDIA,10,20:GPU-2,NVIDIA,30,40:;;": "b GPU-1 10 0.2 0; b GPU-2 30 0.4 0",
	",,0,0:;GPU-1,NVIDIA,10,20:":                "b GPU-1 10 0.2 0",
	"GPU-1,NVIDIA,1,0:;GPU-2,NVIDIA,2,0:;;;":    "init GPU-1 1 1 0; a GPU-2 2 1 0",
	";;GPU-1,NVIDIA,1,0:;":                      "",
	"GPU-1[0-1],NVIDIA,10240,0:;":               "a  0 0 1",
	"GPU-1,NVIDIA,-1,0:;GPU-2,NVIDIA,2,0:;":     "a defect; b GPU-2 2 1 0",
	"GPU-1,NVIDIA,1,101:;GPU-2:;":               "a defect; b defect",
	";;;;;":                                     "a defect",
	strings.Repeat("GPU-1,NVIDIA,1,0:", 20_000): "a defect",
}

func TestAnnotationsEntriesGoToTheirContainers(t *testing.T) {
	for text, want := range annotations {
		assert.Equal(t, want, describe(claimsOf(podWith(nil, map[string]string{hamiKey: text}))), "%.80s", text)
	}
}

func TestVolcanosMemoryIsInUnitsOfItsFactor(t *testing.T) {
	assert.Equal(t, "a GPU-1 3000 1 0", describe(claimsOf(podWith(nil, map[string]string{"volcano.sh/vgpu-ids-new": "GPU-1,NVIDIA,300,0:;"}))))
}

func TestInitContainerThatHasRunHasNoClaim(t *testing.T) {
	p := podWith(nil, map[string]string{hamiKey: "GPU-1,NVIDIA,1,0:;;;;"})
	p.Status.InitContainerStatuses = []corev1.ContainerStatus{{Name: "init", State: corev1.ContainerState{Terminated: &corev1.ContainerStateTerminated{}}}}
	assert.Empty(t, claimsOf(p))
}

func TestStaticPodIsKnownByTheKubeletsUID(t *testing.T) {
	p := podWith(nil, map[string]string{corev1.MirrorPodAnnotationKey: "0123abcd"})
	p.UID = "mirror"
	assert.Equal(t, "pod/0123abcd/init", Options{}.read(p).containers[0].Key())
}

func TestKAIFractionWithoutAReservationFloats(t *testing.T) {
	groups := map[string]string{"runai-gpu-group/x": "x", "runai-gpu-group/y": "y"}
	request := map[string]string{"gpu-fraction": "0.25", "gpu-fraction-num-devices": "2", "gpu-fraction-container-name": "b"}
	assert.Equal(t, "b  0 0 2", describe(claimsOf(podWith(groups, request))))
	assert.Empty(t, claimsOf(podWith(nil, request)), "KAI has not scheduled it")
	assert.Equal(t, "a defect", describe(claimsOf(podWith(groups, map[string]string{"gpu-fraction": "NaN"}))))
}

func FuzzAnnotations(f *testing.F) {
	for text := range annotations {
		f.Add(text[:min(len(text), 200)], "2", "0.5")
	}
	f.Fuzz(func(t *testing.T, devices, count, fraction string) {
		p := podWith(map[string]string{cceGPUCount: count, kaiGroup: "g"},
			map[string]string{hamiKey: devices, "gpu-fraction": fraction, "gpu-fraction-num-devices": count})
		p.Spec.Containers[2].Resources.Limits = corev1.ResourceList{cceMemory: resource.MustParse("64"), cceCores: resource.MustParse("150")}
		for _, c := range claimsOf(p) {
			assert.True(t, c.Share.V >= 0 && c.Share.V <= 1 && c.Limits.Compute.V >= 0 && c.Limits.Compute.V <= 1, c)
			assert.True(t, c.Limits.Memory.V >= 0 && c.Floating >= 0 && c.Floating <= maxGPUs, c)
		}
	})
}
