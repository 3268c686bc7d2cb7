// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	mib = 1 << 20
	// maxAnnotation is the API server's own limit for all of a pod's annotations together.
	maxAnnotation = 256 << 10
	maxGPUs       = 256
)

// A suffix in brackets marks a MIG instance that HAMi makes on demand.
var vgpuUUID = regexp.MustCompile(`^((?:GPU|MIG)-[0-9A-Za-z/-]{1,80})(\[.*\])?$`)

// vgpuFormat is the annotation in which HAMi's or Volcano's scheduler records its choice:
// "UUID,type,memory,cores:" for each device, and ";" after each container.
type vgpuFormat struct {
	provider, annotation string
	// factor is the MiB in a unit of memory.
	factor int
}

func (f vgpuFormat) claims(annotations map[string]string, all, main []container) (claims []allocation.Claim) {
	text := annotations[f.annotation]
	if text == "" {
		return nil
	}
	defect := func(c *container, err error) []allocation.Claim {
		return c.defect(f.provider, allocation.XGPU, fmt.Errorf("its annotation %s %w", f.annotation, err))
	}
	if len(text) > maxAnnotation {
		return defect(&main[0], fmt.Errorf("is larger than the limit of %d bytes", maxAnnotation))
	}
	entries, containers := strings.Split(strings.TrimSuffix(text, ";"), ";"), main
	if len(entries) > len(main) { // From HAMi 2.9 on, init containers have positions too.
		containers = all
	}
	if len(entries) > len(containers) {
		return defect(&main[0], fmt.Errorf("has %d entries for %d containers", len(entries), len(containers)))
	}
	for i, entry := range entries {
		// A pod's author can write the annotation too, but gets no device without asking for one.
		c := &containers[i]
		if c.done || !c.asksForDevice() {
			continue
		}
		found, err := f.parseEntry(c, entry)
		if err != nil {
			found = defect(c, err)
		}
		claims = append(claims, found...)
	}
	return claims
}

func (c *container) asksForDevice() bool {
	for name, quantity := range c.limits {
		if strings.Contains(string(name), "/") && !quantity.IsZero() {
			return true
		}
	}
	return false
}

func (f vgpuFormat) parseEntry(c *container, entry string) (claims []allocation.Claim, err error) {
	for device := range strings.FieldsFuncSeq(entry, func(r rune) bool { return r == ':' }) {
		fields := strings.Split(device, ",")
		if len(fields) < 4 || len(claims) == maxGPUs {
			return nil, fmt.Errorf("has %.100q where at most %d of UUID,type,memory,cores should be", device, maxGPUs)
		}
		uuid := vgpuUUID.FindStringSubmatch(fields[0])
		if uuid == nil && fields[0] == "" { // It keeps the position of a container without a device.
			continue
		}
		memory, memoryErr := strconv.ParseUint(fields[2], 10, 24)
		cores, coresErr := strconv.ParseUint(fields[3], 10, 8)
		if uuid == nil || memoryErr != nil || coresErr != nil || cores > 100 {
			return nil, fmt.Errorf("has %.100q, which is not a GPU's UUID, a type, a memory size and a percentage", device)
		}
		claim := c.claim(f.provider, allocation.XGPU)
		if claim.Annotated = true; uuid[2] != "" {
			claim.Mode, claim.Share, claim.Floating = allocation.Exclusive, gpu.Some(1.0), 1
		} else {
			claim.Target, claim.Limits = allocation.Target{UUID: uuid[1]}, allocation.NewLimits(float64(memory)*float64(f.factor)*mib, float64(cores))
		}
		claims = append(claims, claim)
	}
	return claims, nil
}
