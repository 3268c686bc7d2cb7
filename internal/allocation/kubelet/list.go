// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"maps"
	"slices"

	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// containerAllocation is one container's ids of one device.
type containerAllocation struct {
	device
	owner workload.Identity
	dra   bool
	count int
}

// podList is what the kubelet's list says.
type podList struct {
	list []containerAllocation
	// active holds the pods that have any device. The kubelet takes them from a pod that has finished.
	active map[workload.PodName]bool
}

func parseList(reply *podresources.ListPodResourcesResponse) podList {
	h := podList{active: map[workload.PodName]bool{}}
	for _, pod := range reply.GetPodResources() {
		for _, container := range pod.GetContainers() {
			owner := workload.Identity{Kind: workload.Kubernetes, Namespace: pod.GetNamespace(), Pod: pod.GetName(), ContainerName: container.GetName()}
			if len(container.GetDevices())+len(container.GetDynamicResources()) > 0 {
				h.active[owner.PodName()] = true
			}
			h.list = append(h.list, allocationsOf(owner, container)...)
		}
	}
	return h
}

func allocationsOf(owner workload.Identity, container *podresources.ContainerResources) (list []containerAllocation) {
	add := func(d device, dra bool) {
		if at := slices.IndexFunc(list, func(h containerAllocation) bool { return h.device == d }); at >= 0 {
			list[at].count++
		} else {
			list = append(list, containerAllocation{d, owner, dra, 1})
		}
	}
	// An id comes once for each NUMA node that its device is near.
	seen := map[string]bool{}
	for _, devices := range container.GetDevices() {
		for _, d := range parseIDs(devices.GetResourceName(), unseen(devices, seen)) {
			add(d, false)
		}
	}
	for _, claim := range container.GetDynamicResources() {
		for _, resource := range claim.GetClaimResources() {
			if d, ok := parseDRAName(resource.GetDeviceName()); ok && resource.GetDriverName() == draDriver {
				add(d, true)
			}
		}
	}
	return list
}

// unseen returns the ids that are not in seen, and adds them to it. Tokens are too many to be worth that.
func unseen(devices *podresources.ContainerDevices, seen map[string]bool) []string {
	if hasPrefix(devices.GetResourceName(), tokenResources) {
		return devices.GetDeviceIds()
	}
	return slices.DeleteFunc(devices.GetDeviceIds(), func(id string) bool {
		again := seen[id]
		seen[id] = true
		return again
	})
}

// offer is what the node's plugins offer.
type offer struct {
	// managed says that the kubelet hands out GPUs here, or has done so.
	managed bool
	// replicas counts the ids of each shared device. One that is unhealthy is not offered, and keeps its last count.
	replicas map[allocation.Target]int
}

// lacks reports whether replicas are held that the offer has never been asked about.
func (o *offer) lacks(h podList) bool {
	return slices.ContainsFunc(h.list, func(h containerAllocation) bool {
		_, asked := o.replicas[h.target]
		return h.replica && !asked
	})
}

func (o *offer) update(reply *podresources.AllocatableResourcesResponse, h podList) {
	counts, seen := map[allocation.Target]int{}, map[string]bool{}
	for _, devices := range reply.GetDevices() {
		for _, d := range parseIDs(devices.GetResourceName(), unseen(devices, seen)) {
			if o.managed = true; d.replica {
				counts[d.target]++
			}
		}
	}
	for _, held := range h.list {
		if held.replica && counts[held.target] == 0 {
			counts[held.target] = o.replicas[held.target]
		}
	}
	maps.Copy(o.replicas, counts)
}

func (h podList) report(o *offer) allocation.Report {
	o.managed = o.managed || len(h.list) > 0
	report := allocation.Report{Complete: o.managed, Active: h.active}
	holders, taken := map[device]int{}, map[device]int{}
	for _, held := range h.list {
		holders[held.device]++
		taken[held.device] += held.count
	}
	for _, held := range h.list {
		c := allocation.Claim{Workload: held.owner, Target: held.target, Provider: "kubelet", Mode: allocation.Exclusive, Share: gpu.Some(1.0)}
		if held.dra {
			c.Provider = "dra"
		}
		switch offered := o.replicas[held.target]; {
		case held.target == allocation.Target{}:
			c.Mode, c.Share, c.Floating = "", gpu.Num{}, allocation.AnyNumber
		case held.replica:
			// More can be held than is offered just after the plugin's count was changed.
			c.Mode, c.Share = allocation.TimeSlicing, gpu.Num{}
			if taken[held.device] <= offered {
				c.Share = gpu.Some(float64(held.count) / float64(offered))
			}
		case held.dra && holders[held.device] > 1: // Containers share a claim on equal terms.
			c.Mode, c.Share = allocation.TimeSlicing, gpu.Some(1/float64(holders[held.device]))
		}
		report.Claims = append(report.Claims, c)
	}
	return report
}
