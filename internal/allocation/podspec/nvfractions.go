// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package podspec

import (
	"fmt"
	"strings"

	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// KAI's NvFractions enforces memory. Its annotations are nvidia.com/container.NAME., and then one of these.
const (
	fractionRequest = "gpu-memory.request"
	fractionLimit   = "gpu-memory.limit"
	fractionDevices = "gpus.devices"
	fractionMode    = "gpu-compute.mode"

	cdiPrefix = "k8s.device-plugin.nvidia.com/gpu="
)

// nvFraction reads one container's annotations.
type nvFraction struct {
	*container
	annotations map[string]string
}

func (f nvFraction) get(key string) string {
	return f.annotations["nvidia.com/container."+f.id.ContainerName+"."+key]
}

func (f nvFraction) isAskedFor() bool {
	return f.get(fractionRequest) != "" || f.get(fractionLimit) != ""
}

func (f nvFraction) bytes(key string) (gpu.Num, error) {
	text := f.get(key)
	if text == "" {
		return gpu.Num{}, nil
	}
	// A long exponent takes the parser minutes.
	if len(text) <= 20 && !strings.ContainsAny(text, "eE") {
		quantity, err := resource.ParseQuantity(text)
		if bytes := quantity.AsApproximateFloat64(); err == nil && bytes > 0 && bytes <= gpu.MaxMemory {
			return gpu.Some(bytes), nil
		}
	}
	return gpu.Num{}, fmt.Errorf("its %s, %.40q, is not an amount of memory", key, text)
}

// fraction has the GPUs if the pod has been bound to them.
func (f nvFraction) fraction() (fraction, error) {
	request, err := f.bytes(fractionRequest)
	if err != nil {
		return fraction{}, err
	}
	limit, err := f.bytes(fractionLimit)
	if err != nil {
		return fraction{}, err
	}
	claim := f.claim(kaiProvider, allocation.XGPU)
	claim.SelfDeclared = true
	claim.MemoryRequest = request.Or(limit)
	claim.Limits = allocation.NewLimits(limit.Or(request).V, 0)
	if f.get(fractionMode) == "sm-sharing" {
		claim.Mode = allocation.MPS
	}
	claim.Floating, err = gpuCount(f.annotations, kaiGPUCount)
	if err != nil {
		return fraction{}, err
	}

	var uuids []string
	for device := range strings.FieldsFuncSeq(f.get(fractionDevices), func(r rune) bool { return r == ',' }) {
		uuid := strings.TrimPrefix(strings.TrimSpace(device), cdiPrefix)
		if !vgpuUUID.MatchString(uuid) || len(uuids) == maxGPUs {
			return fraction{}, fmt.Errorf("its %s has %.100q, which is not a GPU's UUID", fractionDevices, device)
		}
		uuids = append(uuids, uuid)
	}
	claim.Floating = max(claim.Floating, len(uuids))
	return fraction{claim: claim, uuids: uuids}, nil
}
