// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// gpusAskedFor counts the whole GPUs, replicas and MIG instances of NVIDIA's device plugin.
func (c *container) gpusAskedFor() int {
	count := 0
	for name, quantity := range c.limits {
		resource := strings.TrimSuffix(string(name), ".shared")
		if resource == "nvidia.com/gpu" || strings.HasPrefix(resource, "nvidia.com/mig-") {
			count += int(min(quantity.MilliValue()/1000, maxGPUs))
		}
	}
	return min(count, maxGPUs)
}

// initClaims is for a pod whose init container was given more devices than its other containers take over. They stay
// taken until the pod ends, and the kubelet does not list them.
func initClaims(all []container) []allocation.Claim {
	var largest *container
	listed := 0
	for i := range all {
		c := &all[i]
		if !c.runsOnce {
			listed += c.gpusAskedFor()
		} else if largest == nil || c.gpusAskedFor() > largest.gpusAskedFor() {
			largest = c
		}
	}
	if largest == nil || largest.gpusAskedFor() <= listed {
		return nil
	}
	claim := largest.claim("kubelet", allocation.Exclusive)
	claim.OfInitContainer = true
	claim.SelfDeclared = true // Its processes say where it is, and they may be anywhere.
	claim.Floating = largest.gpusAskedFor()
	claim.Share = gpu.Some(1.0)
	return []allocation.Claim{claim}
}
