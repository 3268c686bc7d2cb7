// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"fmt"
	"strconv"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	cceMemory   = "volcano.sh/gpu-mem.128Mi"
	cceCores    = "volcano.sh/gpu-core.percentage"
	cceGPUCount = "volcano.sh/gpu-num"
	cceBlock    = 128 * mib
)

// cceClaims reads the requests for Huawei CCE's xGPUs. Nothing published says which GPU a pod was given.
func cceClaims(labels map[string]string, main []container) (claims []allocation.Claim) {
	for i := range main {
		c := &main[i]
		claim := c.claim("huawei", allocation.XGPU)
		blocks, cores, gpus := c.limits[cceMemory], c.limits[cceCores], c.limits["nvidia.com/gpu"]
		switch fraction := float64(gpus.MilliValue()) / 1000; {
		case blocks.Sign() > 0:
			count, err := countOf(labels, cceGPUCount)
			percent := cores.AsApproximateFloat64() / float64(count)
			if err == nil && (percent < 0 || percent > 100) {
				err = fmt.Errorf("its %s, %s, is not from 0 to 100 for each GPU", cceCores, &cores)
			}
			if err != nil {
				claims = append(claims, c.defect(claim.Provider, claim.Mode, err)...)
				continue
			}
			claim.Floating, claim.Limits = count, allocation.NewLimits(blocks.AsApproximateFloat64()*cceBlock/float64(count), percent)
			claim.Limits.Isolated = percent > 0
		case fraction > 0 && fraction < 1:
			claim.Floating, claim.Share, claim.Grain, claim.Limits = 1, gpu.Some(fraction), cceBlock, allocation.NewLimits(0, 0)
		default:
			continue
		}
		claims = append(claims, claim)
	}
	return claims
}

// countOf reads a number of GPUs from a label or an annotation. Without it, that is one.
func countOf(values map[string]string, key string) (int, error) {
	text, set := values[key]
	if !set {
		return 1, nil
	}
	n, err := strconv.Atoi(text)
	if err != nil || n < 1 || n > maxGPUs {
		return 1, fmt.Errorf("its %s, %.40q, is not a number from 1 to %d", key, text, maxGPUs)
	}
	return n, nil
}
