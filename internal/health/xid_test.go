// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

func TestEveryXidInUseIsKnownAndOnlyTheseAreFatal(t *testing.T) {
	// NVIDIA's catalogue marks these ranges as unused.
	unused := [][2]int{
		{1, 7},
		{9, 10},
		{12, 12},
		{14, 24},
		{26, 30},
		{33, 36},
		{42, 42},
		{47, 47},
		{49, 53},
		{55, 59},
		{61, 61},
		{65, 65},
		{73, 73},
		{81, 81},
		{87, 87},
		{90, 91},
		{108, 108},
		{111, 118},
		{122, 125},
		{138, 138},
	}
	unknown := defaults.Judge(gpu.UnknownXid).Meaning
	var fatal []int
	for code := 1; code <= 176; code++ {
		isUnused := false
		for _, r := range unused {
			isUnused = isUnused || code >= r[0] && code <= r[1]
		}
		assert.Equal(t, isUnused, defaults.Judge(code).Meaning == unknown, code)
		if defaults.Judge(code).Fatal() {
			fatal = append(fatal, code)
		}
	}
	assert.Equal(t, []int{46, 48, 62, 64, 74, 79, 95, 110, 119, 120, 136, 140, 143, 155, 156, 158}, fatal)
}

func TestConfigurationOutranksWhatALineSays(t *testing.T) {
	cfg := health.Config{IgnoreXids: []int{149}, FatalXids: []int{145}}
	assert.False(t, cfg.JudgeLine(149, gpu.Some(true)).Fatal())
	assert.True(t, cfg.JudgeLine(145, gpu.Some(false)).Fatal())
}
