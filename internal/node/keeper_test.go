// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// fakeStore is one that several nodes may use in turn.
type fakeStore struct {
	mu     sync.Mutex
	values map[string]string
	// getTakes and setTakes delay the calls, and setErr fails Set.
	getTakes, setTakes time.Duration
	setErr             error
	isOpen             bool
}

func (s *fakeStore) open(context.Context) (Store, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isOpen {
		return nil, errors.New("it is locked")
	}
	s.isOpen = true
	return s, nil
}

func (s *fakeStore) Get(_ context.Context, key string) ([]byte, error) {
	time.Sleep(s.getTakes)
	if value, found := s.contents()[key]; found {
		return []byte(value), nil
	}
	return nil, nil
}

func (s *fakeStore) Set(_ context.Context, key string, value []byte) error {
	time.Sleep(s.setTakes)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.setErr == nil {
		s.values[key] = string(value)
	}
	return s.setErr
}

func (s *fakeStore) Close(context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.isOpen = false
	return nil
}

func (s *fakeStore) contents() map[string]string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.values)
}

func startWith(t *testing.T, store *fakeStore) *testNode {
	n := newTestNode(t)
	n.keeper.open = store.open
	n.start()
	return n
}

// storeWithFault is what a node leaves that has had a fatal Xid since its last scrape.
func storeWithFault(t *testing.T) *fakeStore {
	store := &fakeStore{values: map[string]string{}}
	n := startWith(t, store)
	n.scrape()
	n.source.sink.Events([]gpu.Event{{UUID: "GPU-0", Xid: gpu.OffBusXid, Count: 1}})
	n.Close()
	return store
}

func TestFaultOutlastsTheNode(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, _ := startWith(t, storeWithFault(t)).scrape()
		assert.Equal(t, gpu.Failed, s.Verdict.State)
		assert.Zero(t, problemsWith(s, "Faults do not outlast"))
	})
}

func TestStateThatCannotBeReadIsKeptUnderAnotherKey(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &fakeStore{values: map[string]string{}}
		unreadable := []string{"\x00garbage", `{"version": 99}`}
		for _, value := range unreadable {
			store.values[stateKey] = value
			n := startWith(t, store)
			s, _ := n.scrape()
			assert.Equal(t, gpu.Healthy, s.Verdict.State)
			n.Close()
		}
		assert.Subset(t, slices.Collect(maps.Values(store.values)), unreadable)
		assert.Contains(t, store.values[stateKey], "GPU-0")
	})
}

func TestStateThatComesLateIsNotOverwritten(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := storeWithFault(t)
		before := store.contents()
		store.getTakes = interval + time.Second
		n := startWith(t, store)
		s, took := n.scrape()
		assert.Zero(t, took)
		assert.Equal(t, 1, problemsWith(s, "the storage does not answer"))
		s, _ = n.scrape()
		assert.Equal(t, 1, problemsWith(s, "came too late"))
		n.Close()
		assert.Equal(t, before, store.contents())
	})
}

func TestNoTenantsCounterIsReportedThatALaterCollectorWouldFallBelow(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &fakeStore{values: map[string]string{}}
		start := func() *testNode {
			n := newTestNode(t)
			n.keeper.open = store.open
			n.gatherer.providers.add(fakeProvider(func() (allocation.Report, error) { return heldByJob(), nil }))
			n.start()
			return n
		}
		heldAfter := func(n *testNode, scrapes int) (held float64) {
			for range scrapes {
				s, _ := n.scrape()
				n.Delivered(s.Bills)
				held = s.Bills.Tenants[0].Held.Total.V
			}
			return held
		}
		failWith := func(err error) {
			store.mu.Lock()
			defer store.mu.Unlock()
			store.setErr = err
		}

		n := start()
		assert.InDelta(t, 20, heldAfter(n, 3), 0.01)
		failWith(assert.AnError)
		assert.InDelta(t, 20, heldAfter(n, 3), 0.01, "it stands still")
		n.Close()
		failWith(nil)

		n = start()
		assert.InDelta(t, 60, heldAfter(n, 1), 0.01, "nothing is lost")
		failWith(assert.AnError)
		assert.InDelta(t, 1060, heldAfter(n, 100), 0.01, "it goes on without the storage")
		n.Close()
		failWith(nil)
		assert.Zero(t, heldAfter(start(), 1), "so the next one starts from 0")
	})
}

func TestSlowStoreWithNothingInItIsUsedWhenItAnswers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := &fakeStore{values: map[string]string{}, getTakes: interval / 2}
		s, _ := startWith(t, store).scrape()
		synctest.Wait()
		assert.Zero(t, problemsWith(s, "Faults do not outlast"))
		assert.Contains(t, store.contents()[stateKey], "GPU-0")
	})
}

func TestSaveThatFailsOrHangsHoldsUpNeitherScrapesNorShutdown(t *testing.T) {
	for want, store := range map[string]*fakeStore{
		"no space left":               {setErr: errors.New("no space left")},
		"the storage does not answer": {setTakes: time.Hour, setErr: context.DeadlineExceeded},
	} {
		synctest.Test(t, func(t *testing.T) {
			n := startWith(t, store)
			n.scrape()
			s, took := n.scrape()
			assert.Zero(t, took)
			require.Equal(t, 1, problemsWith(s, want))

			began := time.Now()
			n.Close()
			assert.LessOrEqual(t, time.Since(began), closeTimeout)
			time.Sleep(store.setTakes)
		})
	}
}
