// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	draDriver = "gpu.nvidia.com"
	uuid      = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
)

var (
	// Plugins let operators rename their resources, so an id is recognized by its form:
	// a UUID or MIG-GPUUUID/GPUINSTANCE/COMPUTEINSTANCE, then ::REPLICA if the device is shared.
	pluginID = regexp.MustCompile(`^(?:((?:GPU|MIG)-` + uuid + `)|MIG-(GPU-` + uuid + `)/(\d{1,4})/\d+)(::\d+)?$`)
	// GKE's ids are nvidiaMINOR, then the GPU instance and the replica where there are any.
	gkeID = regexp.MustCompile(`^nvidia(\d{1,4})(?:/gi(\d{1,4}))?(/vgpu\d+)?$`)
	// The DRA driver's MIG names end in PROFILE-PROFILEID-START, or in its older releases in PROFILEID-START-SIZE.
	draName = regexp.MustCompile(`^gpu-(\d{1,4})(?:-mig-(?:\d+g\S*-\d+-(\d{1,4})|\d+-(\d{1,4})-\d+))?$`)

	// The ids of these resources are tokens. The GPU is chosen elsewhere, whatever they say.
	tokenResources = []string{"volcano.sh/gpu-", "volcano.sh/vgpu", "huawei.com/vgpu"}
	// Any other resource with such a word in its name is taken for a way of sharing GPUs that is not understood,
	// unless it is another maker's.
	gpuResource = regexp.MustCompile(`(?i)gpu|vcuda|^nvidia\.com/mig`)
	otherMakers = regexp.MustCompile(`^([a-z]+\.)?(amd|intel)\.com/`)
)

// device is what an id says.
type device struct {
	// target is empty for a token, which says only that some GPU is held.
	target allocation.Target
	// replica says that the plugin offers the device under several ids, to be shared.
	replica bool
}

func hasPrefix(text string, prefixes []string) bool {
	return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(text, prefix) })
}

// number reads a pattern's group. It is unknown if the group did not take part in the match.
func number(text string) gpu.Opt[int] {
	n, err := strconv.Atoi(text)
	return gpu.When(err == nil, n)
}

// parseIDs returns the GPU devices among a resource's ids. All its tokens count as one.
func parseIDs(resource string, ids []string) []device {
	if hasPrefix(resource, tokenResources) {
		return make([]device, min(len(ids), 1))
	}
	var devices []device
	for _, id := range ids {
		if d, ok := parseID(id); ok {
			devices = append(devices, d)
			continue
		}
		// HAMi's tokens are UUID-N.
		isToken := strings.HasPrefix(id, "GPU-") || gpuResource.MatchString(resource) && !otherMakers.MatchString(resource)
		if isToken {
			return append(devices, device{})
		}
	}
	return devices
}

// parseID reads a device plugin's id, and reports whether it names a device.
func parseID(id string) (device, bool) {
	if m := pluginID.FindStringSubmatch(id); m != nil {
		target := allocation.Target{UUID: cmp.Or(m[1], m[2]), Instance: number(m[3])}
		return device{target: target, replica: m[4] != ""}, true
	}
	if m := gkeID.FindStringSubmatch(id); m != nil {
		target := allocation.Target{Minor: number(m[1]), Instance: number(m[2])}
		return device{target: target, replica: m[3] != ""}, true
	}
	return device{}, false
}

// parseDRAName reads the name of one of the DRA driver's devices. A GPU that is passed to a virtual machine is not
// NVML's, and gives none.
func parseDRAName(name string) (device, bool) {
	if m := draName.FindStringSubmatch(name); m != nil {
		return device{target: allocation.Target{Minor: number(m[1]), Placement: number(cmp.Or(m[2], m[3]))}}, true
	}
	return device{}, !strings.HasPrefix(name, "gpu-vfio-")
}
