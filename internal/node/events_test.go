// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func xidOfJob(job string) []decide.Event {
	owner := workload.Identity{Kind: workload.Slurm, JobID: job}
	return []decide.Event{{Time: time.Now(), Xid: &decide.XidReport{Code: 13, Count: 1, Workload: gpu.Some(owner)}}}
}

func TestFirstXidGoesAtOnceAndItsRepeatsAsOneRecord(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q := newEventQueue()
		began := time.Now()
		q.add(xidOfJob("1"))
		assert.Len(t, q.next(t.Context()), 1)
		assert.Zero(t, time.Since(began))

		for range 1000 {
			q.add(xidOfJob("1"))
		}
		repeats := q.next(t.Context())
		assert.Equal(t, 5*time.Second, time.Since(began))
		require.Len(t, repeats, 1)
		assert.Equal(t, 1000, repeats[0].Xid.Count)
		assert.Equal(t, "1", repeats[0].Xid.Workload.V.JobID)
	})
}

func TestFoldedXidsOfTwoWorkloadsNameNeither(t *testing.T) {
	q := newEventQueue()
	q.add(xidOfJob("1"))
	q.add(xidOfJob("2"))
	assert.False(t, q.next(t.Context())[0].Xid.Workload.OK)
}

func TestRepeatsThatWaitAreNotLostAtShutdown(t *testing.T) {
	q := newEventQueue()
	q.add(xidOfJob("1"))
	q.next(t.Context())
	q.add(xidOfJob("1"))
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	assert.Len(t, q.next(ended), 1)
}

func TestOldestChangesGoWhenNobodyTakesThem(t *testing.T) {
	q := newEventQueue()
	for second := range int64(5000) {
		q.add([]decide.Event{{Time: time.Unix(second, 0), Change: &decide.HealthChange{}}})
	}
	events := q.next(t.Context())
	assert.Len(t, events, 4096)
	assert.EqualValues(t, 904, events[0].Time.Unix())
}
