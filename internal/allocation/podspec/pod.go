// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"cmp"
	"slices"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// pod is what is kept of a pod.
type pod struct {
	name       workload.PodName
	finished   bool
	containers []workload.Identity
	claims     []allocation.Claim

	fraction    *fraction
	reservation reservation
}

// container is one of a pod's containers, while the pod is read.
type container struct {
	id     workload.Identity
	limits corev1.ResourceList
	// done marks an init container that has run.
	done bool
}

func (c *container) claim(provider string, mode allocation.Mode) allocation.Claim {
	return allocation.Claim{Workload: c.id, Authority: allocation.FromPodSpec, Provider: provider, Mode: mode}
}

func (c *container) defect(provider string, mode allocation.Mode, err error) []allocation.Claim {
	claim := c.claim(provider, mode)
	claim.Defect = err.Error()
	return []allocation.Claim{claim}
}

func (o Options) read(full *corev1.Pod) *pod {
	p := &pod{
		name:     workload.PodName{Namespace: full.Namespace, Name: full.Name},
		finished: full.Status.Phase == corev1.PodSucceeded || full.Status.Phase == corev1.PodFailed,
	}
	containers := o.containersOf(full)
	for _, c := range containers {
		p.containers = append(p.containers, c.id)
	}
	main := containers[len(full.Spec.InitContainers):]
	if p.finished || len(main) == 0 {
		return p
	}
	p.claims = slices.Concat(
		vgpuFormat{"hami", "hami.io/vgpu-devices-allocated", 1}.claims(full.Annotations, containers, main),
		vgpuFormat{"volcano", "volcano.sh/vgpu-ids-new", o.VolcanoMemoryFactor}.claims(full.Annotations, containers, main),
		cceClaims(full.Labels, main),
	)
	p.readKAI(full, containers, main)
	return p
}

// containersOf returns the init containers, then the others.
func (o Options) containersOf(full *corev1.Pod) (containers []container) {
	id := workload.Identity{
		Kind: workload.Kubernetes, Namespace: full.Namespace, Pod: full.Name, Labels: []workload.Label{},
		// The node knows a static pod by the UID that the kubelet gave it, not by its mirror's.
		PodUID: cmp.Or(full.Annotations[corev1.MirrorPodAnnotationKey], string(full.UID)),
	}
	for _, key := range o.Labels {
		if value, ok := full.Labels[key]; ok {
			id.Labels = append(id.Labels, workload.Label{Key: key, Value: value})
		}
	}
	statuses := slices.Concat(full.Status.InitContainerStatuses, full.Status.ContainerStatuses)
	for i, spec := range slices.Concat(full.Spec.InitContainers, full.Spec.Containers) {
		c := container{id: id, limits: spec.Resources.Limits}
		c.id.ContainerName = spec.Name
		if at := slices.IndexFunc(statuses, func(s corev1.ContainerStatus) bool { return s.Name == spec.Name }); at >= 0 {
			_, c.id.ContainerID, _ = strings.Cut(statuses[at].ContainerID, "://")
			ended := statuses[at].State.Terminated
			c.done = i < len(full.Spec.InitContainers) && spec.RestartPolicy == nil && ended != nil && ended.ExitCode == 0
		}
		containers = append(containers, c)
	}
	return containers
}
