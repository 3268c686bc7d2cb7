// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	mib = 1 << 20
	// maxGPUs bounds the claims that one container's request can give rise to.
	maxGPUs = 256
)

// pod is what is kept of a pod.
type pod struct {
	name       workload.PodName
	finished   bool
	containers []workload.Identity
	claims     []allocation.Claim

	// folders is as in allocation.Report.
	folders map[string]string

	// A pod that KAI has scheduled has one of these two.
	fractions   []fraction
	reservation reservation
}

// container is one of a pod's containers, while the pod is read.
type container struct {
	id     workload.Identity
	limits corev1.ResourceList
	// runsOnce marks an init container that is no sidecar, and done one that has run.
	runsOnce, done bool
}

func (c *container) claim(provider string, mode allocation.Mode) allocation.Claim {
	return allocation.Claim{Workload: c.id, Authority: allocation.FromPodSpec, Provider: provider, Mode: mode}
}

// defect returns a claim that says only why the container's request cannot be read.
func (c *container) defect(provider string, mode allocation.Mode, err error) allocation.Claim {
	claim := c.claim(provider, mode)
	claim.Defect = err.Error()
	return claim
}

// read returns what is to be kept of a pod.
func (o Options) read(full *corev1.Pod) *pod {
	p := &pod{
		name:     workload.PodName{Namespace: full.Namespace, Name: full.Name},
		finished: full.Status.Phase == corev1.PodSucceeded || full.Status.Phase == corev1.PodFailed,
	}
	all := o.containersOf(full)
	for _, c := range all {
		p.containers = append(p.containers, c.id)
	}
	main := all[len(full.Spec.InitContainers):]
	if p.finished || len(main) == 0 {
		return p
	}

	hami := vgpuFormat{provider: "hami", annotation: hamiAnnotation, factor: 1}
	volcano := vgpuFormat{provider: "volcano", annotation: volcanoAnnotation, factor: o.VolcanoMemoryFactor}
	ofVolcano := volcanoContainers(main)
	p.folders = volcanoFolders(ofVolcano, main)
	p.claims = slices.Concat(
		withHAMiMIG(hami.claims(full.Annotations, all, main), full.Annotations, all),
		volcano.claims(full.Annotations, ofVolcano, ofVolcano),
		cceClaims(full.Labels, main),
	)
	if full.Annotations[hamiAnnotation] == "" { // Under HAMi, that resource's ids name no device.
		p.claims = append(p.claims, initClaims(all)...)
	}
	if slices.Contains(o.SystemNamespaces, full.Namespace) && isKAIReservation(full) {
		p.readReservation(full, main)
	} else {
		p.readFractions(full, all, main)
	}
	return p
}

// identityOf returns what all of a pod's containers have in common.
func (o Options) identityOf(full *corev1.Pod) workload.Identity {
	id := workload.Identity{
		Kind:      workload.Kubernetes,
		Namespace: full.Namespace,
		Pod:       full.Name,
		// The node knows a static pod by the UID that the kubelet gave it, not by its mirror's.
		PodUID: cmp.Or(full.Annotations[corev1.MirrorPodAnnotationKey], string(full.UID)),
		// Nil would say that the labels are not known.
		Labels: []workload.Label{},
	}
	id.Controller = controllerOf(full)
	id.Job = jobOf(full, id.Controller)
	for _, key := range o.Labels {
		if value, ok := full.Labels[key]; ok {
			id.Labels = append(id.Labels, workload.Label{Key: key, Value: value})
		}
	}
	return id
}

// containersOf returns the init containers, then the others.
func (o Options) containersOf(full *corev1.Pod) []container {
	id := o.identityOf(full)
	statuses := slices.Concat(full.Status.InitContainerStatuses, full.Status.ContainerStatuses)
	var containers []container
	for i, spec := range slices.Concat(full.Spec.InitContainers, full.Spec.Containers) {
		status := statusOf(spec.Name, statuses)
		// An init container with a restart policy is a sidecar, which runs for as long as its pod.
		runsOnce := i < len(full.Spec.InitContainers) && spec.RestartPolicy == nil
		succeeded := status.State.Terminated != nil && status.State.Terminated.ExitCode == 0

		c := container{id: id, limits: spec.Resources.Limits, runsOnce: runsOnce, done: runsOnce && succeeded}
		c.id.ContainerName = spec.Name
		_, c.id.ContainerID, _ = strings.Cut(status.ContainerID, "://")
		containers = append(containers, c)
	}
	return containers
}

// statusOf returns a container's status, which is empty until the kubelet has reported one.
func statusOf(name string, statuses []corev1.ContainerStatus) corev1.ContainerStatus {
	for i := range statuses {
		if statuses[i].Name == name {
			return statuses[i]
		}
	}
	return corev1.ContainerStatus{}
}

// gpuCount reads a number of GPUs from a label or an annotation. Without it, that is one.
func gpuCount(values map[string]string, key string) (int, error) {
	text, set := values[key]
	if !set {
		return 1, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > maxGPUs {
		return 0, fmt.Errorf("its %s, %.40q, is not a number from 1 to %d", key, text, maxGPUs)
	}
	return n, nil
}
