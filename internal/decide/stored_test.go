// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide_test

import (
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// restarted returns a node that goes on from what this one has saved.
func (n *node) restarted(t *testing.T) *node { return n.restartedAfter(t, 0) }

func (n *node) restartedAfter(t *testing.T, seconds int64) *node {
	saved, err := n.Save(n.now(), "boot")
	require.NoError(t, err)
	stored, err := decide.ParseStored(saved)
	require.NoError(t, err)
	next := newNode()
	next.second = n.second + seconds
	next.Restore(next.now(), "boot", stored, inventory.New(inventory.Selection{}))
	return next
}

func failedNode() *node {
	n := newNode()
	for range 3 {
		n.poll(n.reading())
		n.scrape()
	}
	n.xid(fellOffBus)
	n.scrape()
	return n
}

func TestFaultIsKnownAtOnceAfterARestartAndIsNoNews(t *testing.T) {
	n := failedNode().restarted(t)
	assert.Equal(t, gpu.Failed, n.scrape().Verdict.State)
	assert.Empty(t, n.poll(n.reading()))
	s := n.scrape()
	assert.Equal(t, gpu.Failed, s.GPUs[0].Health)
	assert.Equal(t, 1, s.GPUs[0].Xids[0].Count)
}

func TestSoundGPUHasNoVerdictAfterARestartUntilItAnswers(t *testing.T) {
	n := newNode()
	n.poll(n.reading())
	n = n.restarted(t)
	assert.Equal(t, gpu.Unknown, n.health())
	n.poll(n.reading())
	assert.Equal(t, gpu.Healthy, n.health())
}

func TestResetWhileNoCollectorRanEndsTheFault(t *testing.T) {
	n := failedNode().restarted(t)
	r := n.reading()
	r.Reading.Values.Set(gpu.EnergyTotal, 1)
	r.Reading.Values.Set(gpu.Power, 100)
	events := n.poll(r)
	require.Len(t, events, 1)
	assert.Equal(t, gpu.Failed, events[0].Change.Previous)
	assert.Equal(t, gpu.Healthy, n.health())
}

func TestTimeInWhichNobodyLookedIsNoPartOfAGracePeriod(t *testing.T) {
	for name, lookAway := range map[string]func(*node) *node{
		"pause": func(n *node) *node {
			n.Pause()
			n.second += 600
			n.Resume(n.now())
			return n
		},
		"no collector": func(n *node) *node { return n.restartedAfter(t, 600) },
	} {
		registers := func(n *node) {
			n.Settings.Health.GracePeriod = 5 * time.Minute
			r := n.reading()
			r.Reading.Values.Set(gpu.FabricPending, 1)
			n.poll(r)
		}
		n := newNode()
		registers(n)
		n = lookAway(n)
		registers(n)
		assert.Equal(t, gpu.Healthy, n.health(), name)
	}
}

func TestTenantsOutlastARebootAndWorkloadsDoNot(t *testing.T) {
	n := failedNode()
	saved, err := n.Save(n.now(), "boot")
	require.NoError(t, err)
	stored, err := decide.ParseStored(saved)
	require.NoError(t, err)
	next := newNode()
	next.second = n.second + 300
	ends := next.Restore(next.now(), "next boot", stored, inventory.New(inventory.Selection{}))
	require.Len(t, ends, 1)
	assert.Equal(t, gpu.Some(20.0), ends[0].End.Usage.HeldSeconds)
	next.poll(next.reading())
	next.scrape()
	assert.InDelta(t, 20+5, next.State.Accounts.Tenants[0].Held.Total.V, 1e-9, "what was held before, and what was used in the first reading")
}

func TestTimeSinceAnOldSaveIsNotBilledBecauseItMayHaveBeenAlready(t *testing.T) {
	n := failedNode().restartedAfter(t, 86_400)
	n.poll(n.reading())
	n.scrape()
	bill := n.State.Accounts.Tenants[0]
	assert.Less(t, bill.Held.Total.V, 30.0)
	assert.Less(t, bill.Energy.Total.V, 3000.0)
}

func TestTouchClearsTheFaultsBeforeItAndOnlyOnce(t *testing.T) {
	known := inventory.New(inventory.Selection{})
	for name, skew := range map[string]time.Duration{"same clock": 0, "clock that is ahead": time.Hour} {
		n := failedNode()
		touched := n.now().Add(skew)
		assert.True(t, n.Clear(n.now(), touched, known), name)
		n.poll(n.reading())
		assert.Equal(t, gpu.Healthy, n.health(), name)

		n.xid(fellOffBus)
		n = n.restarted(t)
		assert.False(t, n.Clear(n.now(), touched, known), name)
		n.poll(n.reading())
		assert.Equal(t, gpu.Failed, n.health(), name)
	}
}

func TestStateThatCannotBeReadSaysWhy(t *testing.T) {
	for data, want := range map[string]string{
		``:                                  "it is damaged",
		`{"version": 1, "boot_id": "b", "g`: "it is damaged",
		`null`:                              "it is damaged",
		`{"version": 1}`:                    "it is damaged",
		`{"version": 1, "boot_id": "b", "gpus": 7}`:    "it is damaged",
		`{"version": 1, "boot_id": "b", "gpus": [{}]}`: "it is damaged",
		`{"version": 2, "gpus": "of another shape"}`:   "it is of version 2, from a newer release",
	} {
		_, err := decide.ParseStored([]byte(data))
		assert.ErrorContains(t, err, want, data)
	}
}

// The file is as its release wrote it, apart from the line breaks. It must never change.
func TestVersion1OpensWhole(t *testing.T) {
	data, err := os.ReadFile(fixture.Path(t, "testdata/stored/state-v1.json"))
	require.NoError(t, err)
	stored, err := decide.ParseStored(data)
	require.NoError(t, err)
	exclude, err := inventory.ParseSelectors("devices.exclude", []string{"3"})
	require.NoError(t, err)
	n := newNode()
	n.Restore(stored.SavedAt, stored.BootID, stored, inventory.New(inventory.Selection{Exclude: exclude}))

	again, err := n.Save(stored.SavedAt, stored.BootID)
	require.NoError(t, err)
	assert.JSONEq(t, string(data), string(again))

	reasons := map[int][]health.Reason{}
	const ofNode = -1
	for _, f := range n.scrape().Verdict.Faults {
		index := ofNode
		if f.Device.OK {
			index = f.Device.V.Index
		}
		reasons[index] = append(reasons[index], f.Reason)
	}
	want := map[int][]health.Reason{ofNode: {"fatal_sxid", "gpu_missing"}, 0: {"reset_required", "fatal_xid"}, 1: {"lost"}}
	assert.Equal(t, want, reasons)
}
