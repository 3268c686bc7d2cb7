// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package inventory_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

const someUUID = "GPU-0fc3eda5-e98b-a25b-5b0d-cf5c855d1448"

var someGPU = gpu.Device{UUID: someUUID, Index: 1, Minor: gpu.Some(2), BusID: "00000000:3B:00.0"}

var admitted = map[string]bool{
	"": true, " auto ": true, "1": true, "1:2": true, " 0:0 ,, 1:2,": true, strings.ToUpper(someUUID): true,
	"0000:3b:00.0": true, "00000000:3B:00.0": true,
	"2": false, "1:1": false, "2:2": false, "0001:3b:00.0": false,
}

func admits(s inventory.Selection) bool { return inventory.New(s).Admit(someGPU) }

func TestEachFormOfSelectorFindsItsGPU(t *testing.T) {
	for text, want := range admitted {
		include, err := inventory.ParseSelectors("key", []string{text})
		require.NoError(t, err)
		assert.Equal(t, want, admits(inventory.Selection{Include: include}), text)
	}
}

func TestMalformedAndDuplicateSelectorsAreNamed(t *testing.T) {
	for _, text := range []string{"0:", ":1", "0:1:2", "a:b", "0 : 1", "0;1", "-1:-1", "AUTO", "GPU-1", "3b:00.0", "1.5"} {
		_, err := inventory.ParseSelectors("key", []string{"7", text})
		assert.EqualError(t, err, `key: "`+text+`" is not a UUID, an index, index:minor or a PCI bus id`)
	}
	for text, want := range map[string]string{
		"0:0,0:0":                       `"0:0" is a duplicate`,
		"0000:3b:00.0,00000000:3B:00.0": `is a duplicate of "0000:3b:00.0"`,
		"auto,0":                        "among others",
		strings.Repeat("1,", 40_000):    "longer than the limit",
	} {
		_, err := inventory.ParseSelectors("key", []string{text})
		assert.ErrorContains(t, err, want)
	}
}

func FuzzSelectors(f *testing.F) {
	for text := range admitted {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		selectors, _ := inventory.ParseSelectors("key", []string{text})
		if len(selectors) > 0 {
			assert.NotEqual(t, admits(inventory.Selection{Include: selectors}), admits(inventory.Selection{Exclude: selectors}))
		}
		for _, s := range selectors {
			again, err := inventory.ParseSelectors("key", []string{s.Text})
			require.NoError(t, err)
			assert.Equal(t, []inventory.Selector{s}, again)
		}
	})
}
