// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package source_test

import (
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

func TestRetryWaitsASecondAtFirstAndTheLongestDelayInTheEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var retry source.Retry
		assert.True(t, retry.Due())

		retry.Failed(time.Minute)
		assert.False(t, retry.Due())
		time.Sleep(1101 * time.Millisecond)
		assert.True(t, retry.Due())

		for range 20 {
			retry.Failed(time.Minute)
		}
		assert.InDelta(t, 60, time.Until(retry.Next()).Seconds(), 6.1)
	})
}
