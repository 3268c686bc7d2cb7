// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"fmt"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	cceProvider = "huawei"

	cceMemory   = "volcano.sh/gpu-mem.128Mi"
	cceCores    = "volcano.sh/gpu-core.percentage"
	cceFraction = "nvidia.com/gpu"
	// cceGPUCount is a label. The memory and the cores are divided evenly over that many GPUs.
	cceGPUCount = "volcano.sh/gpu-num"
	// cceBlock is the unit in which memory is handed out.
	cceBlock = 128 * mib
)

// cceClaims reads the requests for Huawei CCE's xGPUs. Nothing published says which GPU a pod was given.
func cceClaims(labels map[string]string, main []container) []allocation.Claim {
	var claims []allocation.Claim
	for i := range main {
		c := &main[i]
		blocks := c.limits[cceMemory]
		gpus := c.limits[cceFraction]
		share := float64(gpus.MilliValue()) / 1000
		switch {
		case blocks.Sign() > 0:
			claims = append(claims, cceClaimByMemory(c, blocks.AsApproximateFloat64()*cceBlock, labels))
		case share > 0 && share < 1:
			claims = append(claims, cceClaimByShare(c, share))
		}
	}
	return claims
}

// cceClaimByMemory is for a container that asks for bytes of memory, and perhaps for a percentage of the cores.
func cceClaimByMemory(c *container, memory float64, labels map[string]string) allocation.Claim {
	count, err := gpuCount(labels, cceGPUCount)
	if err != nil {
		return c.defect(cceProvider, allocation.XGPU, err)
	}
	cores := c.limits[cceCores]
	percent := cores.AsApproximateFloat64() / float64(count)
	if percent < 0 || percent > 100 {
		err := fmt.Errorf("its %s, %s, is not from 0 to 100 for each GPU", cceCores, &cores)
		return c.defect(cceProvider, allocation.XGPU, err)
	}
	claim := c.claim(cceProvider, allocation.XGPU)
	claim.Floating = count
	claim.Limits = allocation.NewLimits(memory/float64(count), percent)
	claim.Limits.Isolated = percent > 0
	return claim
}

// dropCCELimits is for a node without the driver, where the pods that ask for part of a GPU merely share it.
func dropCCELimits(claims []allocation.Claim) {
	for i := range claims {
		if c := &claims[i]; c.Grain > 0 {
			c.Mode = allocation.TimeSlicing
			c.Grain = 0
			c.Limits = allocation.Limits{}
		}
	}
}

// cceClaimByShare is for a container that asks for part of one GPU, which limits only its memory.
func cceClaimByShare(c *container, share float64) allocation.Claim {
	claim := c.claim(cceProvider, allocation.XGPU)
	claim.Floating = 1
	claim.Share = gpu.Some(share)
	claim.Grain = cceBlock
	claim.Limits = allocation.NewLimits(0, 0)
	return claim
}
