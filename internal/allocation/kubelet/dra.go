// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kubelet

import (
	"context"
	"regexp"
	"slices"

	podresources "k8s.io/kubelet/pkg/apis/podresources/v1"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/kube"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// adminClaim is the name of a claim that the GPU Operator makes from a template with admin access.
var adminClaim = regexp.MustCompile(`-(admin-gpus|validation-gpu)-[a-z0-9]{5}$`)

// ClaimReader is a kube.Claims.
type ClaimReader interface {
	Get(ctx context.Context, name kube.ClaimName) ([]kube.ClaimedDevice, error)
}

// draUse is one device of a ResourceClaim, which dynamic resource allocation (DRA) hands out. It counts once, however
// many containers list it.
type draUse struct {
	claim         kube.ClaimName
	name, shareID string
}

// draAllocation is a container that lists one.
type draAllocation struct {
	draUse
	target allocation.Target
	owner  workload.Identity
}

func draAllocationsOf(owner workload.Identity, container *podresources.ContainerResources) []draAllocation {
	var allocations []draAllocation
	for _, claim := range container.GetDynamicResources() {
		name := kube.ClaimName{Namespace: claim.GetClaimNamespace(), Name: claim.GetClaimName()}
		for _, resource := range claim.GetClaimResources() {
			d, ok := parseDRAName(resource.GetDeviceName())
			if resource.GetDriverName() != draDriver || !ok {
				continue
			}
			use := draUse{claim: name, name: resource.GetDeviceName(), shareID: resource.GetShareId()}
			if !slices.ContainsFunc(allocations, func(a draAllocation) bool { return a.draUse == use }) {
				allocations = append(allocations, draAllocation{draUse: use, target: d.target, owner: owner})
			}
		}
	}
	return allocations
}

// draClaims turns DRA's allocations into claims.
type draClaims struct {
	systemNamespaces []string
	// reader is nil where ResourceClaims are not read.
	reader ClaimReader
	// devices holds what the listed ResourceClaims were given. That does not change while a pod uses them.
	devices map[kube.ClaimName][]kube.ClaimedDevice
}

// update reads the ResourceClaims that are new, and forgets those that are gone.
func (d *draClaims) update(ctx context.Context, allocations []draAllocation) (problems []gpu.Problem) {
	before := d.devices
	d.devices = map[kube.ClaimName][]kube.ClaimedDevice{}
	for i := range allocations {
		name := allocations[i].claim
		devices, known := before[name]
		if known {
			d.devices[name] = devices
		}
		if _, done := d.devices[name]; done || d.reader == nil || problems != nil {
			continue
		}
		devices, err := d.reader.Get(ctx, name)
		if err != nil {
			problems = append(problems, gpu.Explain("ResourceClaims", "Admin access and shares are not known, because ResourceClaims cannot be read", err))
			continue
		}
		d.devices[name] = devices
	}
	return problems
}

// describe returns what is known of a device beyond what the kubelet says.
func (d *draClaims) describe(use draUse) kube.ClaimedDevice {
	for _, device := range d.devices[use.claim] {
		if device.Driver == draDriver && device.Device == use.name && device.ShareID == use.shareID {
			return device
		}
	}
	// Anybody can choose such a name, so it counts only in the system's namespaces.
	isSystems := slices.Contains(d.systemNamespaces, use.claim.Namespace)
	return kube.ClaimedDevice{AdminAccess: isSystems && adminClaim.MatchString(use.claim.Name)}
}

func (d *draClaims) claims(allocations []draAllocation) []allocation.Claim {
	containers := map[draUse]float64{}
	for i := range allocations {
		containers[allocations[i].draUse]++
	}
	var claims []allocation.Claim
	for i := range allocations {
		a := &allocations[i]
		device := d.describe(a.draUse)
		// Containers share a ResourceClaim on equal terms.
		part := gpu.Some(1 / containers[a.draUse])
		claim := allocation.Claim{Workload: a.owner, Target: a.target, Provider: "dra", Mode: allocation.TimeSlicing}
		switch {
		case device.AdminAccess: // It may look at the device, and holds nothing.
			continue
		case a.target == allocation.Target{}:
			claim.Mode = ""
			claim.Floating = allocation.AnyNumber
		case a.shareID != "":
			claim.MemoryRequest = gpu.Product(device.Memory(), part)
		case part.V < 1:
			claim.Share = part
		default:
			claim.Mode = allocation.Exclusive
			claim.Share = part
		}
		claims = append(claims, claim)
	}
	return claims
}
