// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"maps"
	"slices"

	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
)

// offer is what the node's plugins offer.
type offer struct {
	// managed says that the kubelet hands out GPUs here, or has done so.
	managed bool
	// replicas counts the ids of each shared device. One that is unhealthy is not offered, and keeps its last count.
	replicas map[allocation.Target]int
}

// lacks reports whether replicas are held that the offer has never been asked about.
func (o *offer) lacks(list podList) bool {
	return slices.ContainsFunc(list.allocations, func(a containerAllocation) bool {
		_, asked := o.replicas[a.target]
		return a.replica && !asked
	})
}

func (o *offer) update(reply *podresources.AllocatableResourcesResponse, list podList) {
	counts := map[allocation.Target]int{}
	for _, d := range parseDevices(reply.GetDevices()) {
		o.managed = true
		if d.replica {
			counts[d.target]++
		}
	}
	// A device that is held and not offered gets an entry too, so that it is not asked about at every read.
	for _, a := range list.allocations {
		if a.replica && counts[a.target] == 0 {
			counts[a.target] = o.replicas[a.target]
		}
	}
	maps.Copy(o.replicas, counts)
}
