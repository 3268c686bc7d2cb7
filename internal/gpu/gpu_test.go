// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu_test

import (
	"math"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

func TestModelAndLabelOfRealProducts(t *testing.T) {
	products := fixture.ReadJSON[[]struct {
		Input, Model string
		Label        string `json:"label_value"`
	}](t, fixture.External(t, "products.json"))
	require.NotEmpty(t, products)
	for _, p := range products {
		assert.Equal(t, p.Label, gpu.ProductLabel(p.Input))
		if p.Model != "" {
			assert.Equal(t, p.Model, gpu.Model(p.Input), p.Input)
		}
	}
}

func TestModel(t *testing.T) {
	for name, want := range map[string]string{
		"NVIDIA H100 PCIe":                 "h100",
		"Tesla M60":                        "m60",
		"NVIDIA GeForce RTX 4070 Ti SUPER": "rtx4070tisuper",
		"NVIDIA RTX 2000 Ada Generation":   "rtx2000ada",
		"NVIDIA RTX A6000":                 "a6000",
		"NVIDIA L40S-24Q":                  "l40s",
		"GRID A100DX-20C":                  "a100",
		"NVIDIA Graphics Device":           "",
		"":                                 "",
	} {
		assert.Equal(t, want, gpu.Model(name), name)
	}
}

func TestProductLabelKeepsOnlyLabelCharacters(t *testing.T) {
	assert.Equal(t, "NVIDIA-A2-Rev.1", gpu.ProductLabel(" NVIDIA®  A2 (Rev.1)"))
}

func TestImpossibleValuesStayUnknown(t *testing.T) {
	var v gpu.Values
	v.Set(gpu.LatestBusy, 42949672.95)
	v.Set(gpu.Power, math.NaN())
	v.Set(gpu.MemoryTemperature, 0)
	v.Set(gpu.PCIeReplays, math.MaxUint32)
	v.Set(gpu.MemoryTotal, 0)
	assert.Empty(t, v)

	v.Set(gpu.MemoryTotal, 100)
	v.Set(gpu.MemoryUsed, 101)
	v.Set(gpu.MemoryFree, 0)
	v.CheckMemory()
	assert.False(t, v[gpu.MemoryUsed].OK)
	assert.Equal(t, gpu.Some(0.0), v[gpu.MemoryFree])
}
