// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"encoding/json"
	"fmt"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// hamiMIGAnnotation marks the devices of hamiAnnotation that are MIG instances, though they look like xGPUs there.
const hamiMIGAnnotation = "hami.io/vgpu-mig-allocations"

type hamiMIGInstance struct {
	// ContainerIndex counts the init containers first.
	ContainerIndex int    `json:"containerIndex"`
	GPUUUID        string `json:"gpuUUID"`
	Placement      struct {
		Start gpu.Opt[int] `json:"start"`
	} `json:"placement"`
	// GPUInstanceID is added when the instance has been made.
	GPUInstanceID gpu.Opt[int] `json:"gpuInstanceID"`
}

// withHAMiMIG replaces the claims of the containers that were given MIG instances.
func withHAMiMIG(claims []allocation.Claim, annotations map[string]string, all []container) []allocation.Claim {
	text := annotations[hamiMIGAnnotation]
	if text == "" || len(claims) == 0 {
		return claims
	}
	instances, ok := parseHAMiMIG(text, len(all))
	if !ok {
		defective := container{id: claims[0].Workload}
		err := fmt.Errorf("its annotation %s is not a list of its containers' MIG instances", hamiMIGAnnotation)
		return []allocation.Claim{defective.defect("hami", allocation.Exclusive, err)}
	}

	var kept []allocation.Claim
	replaced := map[string]bool{}
	for _, in := range instances {
		c := &all[in.ContainerIndex]
		replaced[c.id.ContainerName] = true
		if !c.done && c.asksForDevice() {
			kept = append(kept, in.claim(c))
		}
	}
	for i := range claims {
		if !replaced[claims[i].Workload.ContainerName] {
			kept = append(kept, claims[i])
		}
	}
	return kept
}

func parseHAMiMIG(text string, containers int) ([]hamiMIGInstance, bool) {
	var instances []hamiMIGInstance
	if json.Unmarshal([]byte(text), &instances) != nil || len(instances) > maxGPUs {
		return nil, false
	}
	for _, in := range instances {
		hasContainer := in.ContainerIndex >= 0 && in.ContainerIndex < containers
		hasPlace := in.GPUInstanceID.OK || in.Placement.Start.OK
		if !hasContainer || !hasPlace || !vgpuUUID.MatchString(in.GPUUUID) {
			return nil, false
		}
	}
	return instances, true
}

func (in hamiMIGInstance) claim(c *container) allocation.Claim {
	claim := c.claim("hami", allocation.Exclusive)
	claim.SelfDeclared = true
	claim.Share = gpu.Some(1.0)
	claim.Target = allocation.Target{UUID: in.GPUUUID, Instance: in.GPUInstanceID}
	if !in.GPUInstanceID.OK {
		claim.Target.Placement = in.Placement.Start
	}
	return claim
}
