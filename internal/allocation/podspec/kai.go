// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	corev1 "k8s.io/api/core/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	kaiGroup     = "runai-gpu-group"
	kaiNamespace = "kai-resource-reservation"
	// kaiReservedGPU holds a UUID, despite its name.
	kaiReservedGPU = "run.ai/reserve_for_gpu_index"
)

// reservation is a pod that KAI runs to keep a whole GPU for a group of fractions.
type reservation struct{ group, uuid string }

// fraction is a request for part of a GPU in each of some groups. KAI enforces nothing, so it sets no limit.
type fraction struct {
	claim  allocation.Claim
	groups []string
}

func (p *pod) readKAI(full *corev1.Pod, all, main []container) {
	var groups []string
	for key, group := range full.Labels {
		if key == kaiGroup || strings.HasPrefix(key, kaiGroup+"/") {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	if groups = slices.Compact(groups); len(groups) == 0 {
		return
	}
	if full.Namespace == kaiNamespace {
		p.reservation = reservation{groups[0], full.Annotations[kaiReservedGPU]}
		for i := range main {
			claim := main[i].claim("kai", "")
			claim.Void = true
			p.claims = append(p.claims, claim)
		}
		return
	}
	c := &main[0]
	if at := slices.IndexFunc(all, func(c container) bool { return c.id.ContainerName == full.Annotations["gpu-fraction-container-name"] }); at >= 0 {
		c = &all[at]
	}
	claim := c.claim("kai", allocation.TimeSlicing)
	claim.Annotated = true
	if err := readFraction(&claim, full.Annotations); err != nil {
		p.claims = append(p.claims, c.defect(claim.Provider, claim.Mode, err)...)
	} else if claim.Share.OK || claim.MemoryRequest.OK {
		p.fraction = &fraction{claim, groups}
	}
}

func readFraction(claim *allocation.Claim, annotations map[string]string) (err error) {
	if text, set := annotations["gpu-fraction"]; set {
		if share, err := strconv.ParseFloat(text, 64); err == nil && share > 0 && share <= 1 {
			claim.Share = gpu.Some(share)
		} else {
			return fmt.Errorf("its gpu-fraction, %.40q, is not a number above 0 and up to 1", text)
		}
	} else if text, set := annotations["gpu-memory"]; set {
		memory, err := strconv.ParseUint(text, 10, 24)
		if err != nil || memory == 0 {
			return fmt.Errorf("its gpu-memory, %.40q, is not a number of MiB", text)
		}
		claim.MemoryRequest = gpu.Some(float64(memory) * mib)
	}
	claim.Floating, err = countOf(annotations, "gpu-fraction-num-devices")
	return err
}

// claims names the GPUs of the groups whose reservations say which they have, and leaves the rest floating.
func (f *fraction) claims(reservedGPUs map[string]string) (claims []allocation.Claim) {
	rest := f.claim
	for _, group := range f.groups {
		if uuid := reservedGPUs[group]; strings.HasPrefix(uuid, "GPU-") && rest.Floating > 0 {
			claim := f.claim
			claim.Target, claim.Floating = allocation.Target{UUID: uuid}, 0
			claims = append(claims, claim)
			rest.Floating--
		}
	}
	if rest.Floating > 0 {
		claims = append(claims, rest)
	}
	return claims
}
