// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
)

func notice(source health.XidSource, count, second int) health.XidNotice {
	return health.XidNotice{Source: source, Code: 79, Count: count, Time: at(second)}
}

func TestXidThatComesByTwoSourcesCountsOnce(t *testing.T) {
	sources := []health.XidSource{health.FromXidEvent, health.FromUnavailableEvent, health.FromKernelLog}
	for _, one := range sources {
		for _, other := range sources {
			if one == other {
				continue
			}
			var tally health.XidTally
			assert.Equal(t, 1, tally.Add(at(0), notice(one, 1, 0)))
			assert.Equal(t, 0, tally.Add(at(9), notice(other, 1, 9)))
			assert.Equal(t, 1, tally.Add(at(60), notice(other, 1, 60)), "a minute later it is another")
		}
	}
}

func TestStormCountsAsMuchAsTheSourceThatHeardMost(t *testing.T) {
	var tally health.XidTally
	for second := range 100 {
		tally.Add(at(second), notice(health.FromXidEvent, 30, second))
		tally.Add(at(second), notice(health.FromKernelLog, 1, second))
	}
	assert.Equal(t, 3000, tally.Codes[79].Count)
	assert.Equal(t, 1, tally.Add(at(100), notice(health.FromKernelLog, 1, -3600)), "an old line is not part of it")
}

func TestNewCodeIsReportedAsZeroOnce(t *testing.T) {
	var tally health.XidTally
	tally.Add(at(10), notice(health.FromXidEvent, 1, 10))
	first := tally.Report(at(15))[0]
	assert.Zero(t, first.Count)
	assert.True(t, first.Time.Before(at(10)), "that is when it was 0")
	assert.Equal(t, []health.XidTotal{{Code: 79, Count: 1, Start: first.Start, Time: at(30)}}, tally.Report(at(30)))
}

func TestXidThatAnEarlierCollectorMayHaveCountedIsNoNewIncrease(t *testing.T) {
	var tally health.XidTally
	old := notice(health.FromKernelLog, 1, 0)
	old.MayBeRecounted = true
	tally.Add(at(3600), old)
	assert.Equal(t, 1, tally.Report(at(3601))[0].Count)
}
