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
	kaiProvider = "kai"

	// kaiGroup is the label, or the prefix of the labels, of the pods that share one GPU.
	kaiGroup = "runai-gpu-group"
	// kaiReservedGPU holds a UUID, despite its name.
	kaiReservedGPU = "run.ai/reserve_for_gpu_index"

	// The annotations by which a pod asks for a fraction.
	kaiShare     = "gpu-fraction"
	kaiMemory    = "gpu-memory"
	kaiGPUCount  = "gpu-fraction-num-devices"
	kaiContainer = "gpu-fraction-container-name"
)

// reservation is a pod that KAI runs to keep a whole GPU for a group of fractions.
type reservation struct{ group, uuid string }

// fraction is a request for part of a GPU in each of some groups.
type fraction struct {
	claim  allocation.Claim
	groups []string
	// uuids are its GPUs, where its own pod names them.
	uuids []string
}

// isKAIReservation is for a pod of the system's, since a tenant can copy all that it looks at.
func isKAIReservation(full *corev1.Pod) bool {
	asksForFraction := full.Annotations[kaiShare] != "" || full.Annotations[kaiMemory] != ""
	return len(kaiGroups(full.Labels)) > 0 && !asksForFraction
}

func (p *pod) readReservation(full *corev1.Pod, main []container) {
	p.reservation = reservation{group: kaiGroups(full.Labels)[0], uuid: full.Annotations[kaiReservedGPU]}
	// The kubelet lists the GPU as the reservation's, but it is the fractions that hold it.
	for i := range main {
		claim := main[i].claim(kaiProvider, "")
		claim.Void = true
		p.claims = append(p.claims, claim)
	}
}

// readFractions reads a pod that the KAI scheduler has put in a group, or has bound to GPUs.
func (p *pod) readFractions(full *corev1.Pod, all, main []container) {
	groups := kaiGroups(full.Labels)
	hasNvFractions := false
	for i := range all {
		request := nvFraction{container: &all[i], annotations: full.Annotations}
		if request.isAskedFor() && (len(groups) > 0 || request.get(fractionDevices) != "") {
			hasNvFractions = true
			f, err := request.fraction()
			p.addFraction(&all[i], f, groups, err)
		}
	}
	if hasNvFractions || len(groups) == 0 {
		return
	}

	c := &main[0]
	isNamed := func(c container) bool { return c.id.ContainerName == full.Annotations[kaiContainer] }
	if at := slices.IndexFunc(all, isNamed); at >= 0 {
		c = &all[at]
	}
	claim, err := fractionClaim(c, full.Annotations)
	p.addFraction(c, fraction{claim: claim}, groups, err)
}

func (p *pod) addFraction(c *container, f fraction, groups []string, err error) {
	if err != nil {
		p.claims = append(p.claims, c.defect(kaiProvider, allocation.TimeSlicing, err))
		return
	}
	f.groups = groups
	p.fractions = append(p.fractions, f)
}

// kaiGroups returns a pod's groups, sorted and each once.
func kaiGroups(labels map[string]string) []string {
	var groups []string
	for key, group := range labels {
		if key == kaiGroup || strings.HasPrefix(key, kaiGroup+"/") {
			groups = append(groups, group)
		}
	}
	slices.Sort(groups)
	return slices.Compact(groups)
}

// fractionClaim returns a floating claim for what a pod's annotations ask for. Nothing enforces that, so it is no limit.
// A request in a form that is not known has no share.
func fractionClaim(c *container, annotations map[string]string) (allocation.Claim, error) {
	claim := c.claim(kaiProvider, allocation.TimeSlicing)
	claim.SelfDeclared = true
	if text, set := annotations[kaiShare]; set {
		share, err := strconv.ParseFloat(text, 64)
		inRange := share > 0 && share <= 1 // NaN is not.
		if err != nil || !inRange {
			return allocation.Claim{}, fmt.Errorf("its %s, %.40q, is not a number above 0 and up to 1", kaiShare, text)
		}
		claim.Share = gpu.Some(share)
	} else if text, set := annotations[kaiMemory]; set {
		mebibytes, err := strconv.ParseUint(text, 10, 24)
		if err != nil || mebibytes == 0 {
			return allocation.Claim{}, fmt.Errorf("its %s, %.40q, is not a number of MiB", kaiMemory, text)
		}
		claim.MemoryRequest = gpu.Some(float64(mebibytes) * mib)
	}
	count, err := gpuCount(annotations, kaiGPUCount)
	if err != nil {
		return allocation.Claim{}, err
	}
	claim.Floating = count
	return claim, nil
}

// claims names the GPUs that the pod or its groups' reservations name, and leaves the rest floating.
func (f *fraction) claims(reservedGPUs map[string]string) []allocation.Claim {
	var claims []allocation.Claim
	rest := f.claim
	uuids := f.uuids
	if uuids == nil {
		for _, group := range f.groups {
			uuids = append(uuids, reservedGPUs[group])
		}
	}
	for _, uuid := range uuids {
		if rest.Floating == 0 || !strings.HasPrefix(uuid, "GPU-") {
			continue
		}
		claim := f.claim
		claim.Target = allocation.Target{UUID: uuid}
		claim.Floating = 0
		claims = append(claims, claim)
		rest.Floating--
	}
	if rest.Floating > 0 {
		claims = append(claims, rest)
	}
	return claims
}
