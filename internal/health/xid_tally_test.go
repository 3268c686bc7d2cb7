// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

func TestXidThatComesAsTwoEventsCountsOnce(t *testing.T) {
	xid := gpu.Event{Kind: gpu.XidEvent, Xid: 79, Count: 1}
	unavailable := gpu.Event{Kind: gpu.UnavailableEvent, Xid: 79, Count: 1}
	for _, pair := range [][2]gpu.Event{{xid, unavailable}, {unavailable, xid}} {
		var tally health.XidTally
		assert.Equal(t, 1, tally.Add(time.Unix(0, 0), pair[0]))
		assert.Equal(t, 0, tally.Add(time.Unix(9, 0), pair[1]))
		assert.Equal(t, 1, tally.Add(time.Unix(60, 0), pair[1]), "a minute later it is another")
		assert.Equal(t, map[int]int{79: 2}, tally.Counts())
	}
}
