// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	hamiAnnotation    = "hami.io/vgpu-devices-allocated"
	volcanoAnnotation = "volcano.sh/vgpu-ids-new"

	// maxAnnotation is the API server's own limit for all of a pod's annotations together.
	maxAnnotation = 256 << 10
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

// claims reads a pod's annotation. all holds the pod's init containers and then main, the others.
func (f vgpuFormat) claims(annotations map[string]string, all, main []container) []allocation.Claim {
	text := annotations[f.annotation]
	if text == "" || len(main) == 0 {
		return nil
	}
	if len(text) > maxAnnotation {
		return f.defect(&main[0], fmt.Errorf("is larger than the limit of %d bytes", maxAnnotation))
	}
	entries := strings.Split(strings.TrimSuffix(text, ";"), ";")
	containers := main
	if len(entries) > len(main) { // From HAMi 2.9 on, init containers have positions too.
		containers = all
	}
	if len(entries) > len(containers) {
		return f.defect(&main[0], fmt.Errorf("has %d entries for %d containers", len(entries), len(containers)))
	}

	var claims []allocation.Claim
	for i, entry := range entries {
		// A pod's author can write the annotation too, but gets no device without asking for one.
		c := &containers[i]
		if c.done || !c.asksForDevice() {
			continue
		}
		found, err := f.parseEntry(c, entry)
		if err != nil {
			found = f.defect(c, err)
		}
		claims = append(claims, found...)
	}
	return claims
}

// volcanoContainers returns those that Volcano's annotation has an entry for. It keeps no place for the others.
// Where none has Volcano's resources, those have been renamed.
func volcanoContainers(main []container) []container {
	asking := slices.DeleteFunc(slices.Clone(main), func(c container) bool {
		number := c.limits["volcano.sh/vgpu-number"]
		memory := c.limits["volcano.sh/vgpu-memory"]
		return number.IsZero() && memory.IsZero()
	})
	if len(asking) == 0 {
		return main
	}
	return asking
}

// volcanoFolders allows for Volcano's plugin, which names the nth container's folder after the nth of all containers.
func volcanoFolders(asking, main []container) map[string]string {
	folders := map[string]string{}
	for i := range asking {
		if name := asking[i].id.ContainerName; name != main[i].id.ContainerName {
			folders[main[i].id.Key()] = name
		}
	}
	return folders
}

// defect returns what stands in for the claims of a container whose entry cannot be read.
func (f vgpuFormat) defect(c *container, err error) []allocation.Claim {
	err = fmt.Errorf("its annotation %s %w", f.annotation, err)
	return []allocation.Claim{c.defect(f.provider, allocation.XGPU, err)}
}

// asksForDevice goes by the slash that every extended resource has, since operators can rename the resources.
func (c *container) asksForDevice() bool {
	for name, quantity := range c.limits {
		if strings.Contains(string(name), "/") && !quantity.IsZero() {
			return true
		}
	}
	return false
}

// parseEntry returns a claim for each device in one container's entry.
func (f vgpuFormat) parseEntry(c *container, entry string) ([]allocation.Claim, error) {
	var claims []allocation.Claim
	for device := range strings.FieldsFuncSeq(entry, func(r rune) bool { return r == ':' }) {
		fields := strings.Split(device, ",")
		if len(fields) < 4 || len(claims) == maxGPUs {
			return nil, fmt.Errorf("has %.100q where at most %d of UUID,type,memory,cores should be", device, maxGPUs)
		}
		if fields[0] == "" { // It keeps the position of a container without a device.
			continue
		}
		claim, ok := f.parseDevice(c, fields)
		if !ok {
			return nil, fmt.Errorf("has %.100q, which is not a GPU's UUID, a type, a memory size and a percentage", device)
		}
		claims = append(claims, claim)
	}
	return claims, nil
}

// parseDevice reads the fields UUID, type, memory and cores, and reports whether they are valid.
func (f vgpuFormat) parseDevice(c *container, fields []string) (allocation.Claim, bool) {
	match := vgpuUUID.FindStringSubmatch(fields[0])
	if match == nil {
		return allocation.Claim{}, false
	}
	memory, err := strconv.ParseUint(fields[2], 10, 24)
	if err != nil {
		return allocation.Claim{}, false
	}
	percent, err := strconv.ParseUint(fields[3], 10, 8)
	if err != nil || percent > 100 {
		return allocation.Claim{}, false
	}

	claim := c.claim(f.provider, allocation.XGPU)
	claim.SelfDeclared = true
	isMIG := match[2] != ""
	if isMIG { // Only the container's processes show which instance it was given.
		claim.Mode = allocation.Exclusive
		claim.Share = gpu.Some(1.0)
		claim.Floating = 1
		return claim, true
	}
	claim.Target = allocation.Target{UUID: match[1]}
	claim.Limits = allocation.NewLimits(float64(memory)*float64(f.factor)*mib, float64(percent))
	return claim, true
}
