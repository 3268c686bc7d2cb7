// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package nvml

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestEveryGetterIsBound(t *testing.T) {
	for _, row := range slices.Concat(getters, constantGetters, throughputGetters) {
		assert.NotNil(t, boundCalls[row.function], "%s needs a line in boundCalls", row.function)
	}
}
