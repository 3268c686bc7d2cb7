// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const interval = 10 * time.Second

// fakeSource has one idle GPU.
type fakeSource struct {
	sink                        source.Sink
	fullPolls, drains, releases atomic.Int32
}

func (s *fakeSource) Poll(_ context.Context, depth gpu.Depth) gpu.Status {
	if depth == gpu.Drain {
		s.drains.Add(1)
	}
	if depth == gpu.Full {
		s.fullPolls.Add(1)
		r := gpu.Reading{Full: true, Listed: true}
		r.Values.Set(gpu.Power, 100)
		s.sink.Result(gpu.Result{Device: gpu.Device{UUID: "GPU-0"}, Reading: r})
	}
	return gpu.Status{State: gpu.NodeOK, Settled: true}
}

func (s *fakeSource) Release() error {
	s.releases.Add(1)
	return nil
}

// fakeProvider answers with a function.
type fakeProvider func() (allocation.Report, error)

func (fakeProvider) Name() string                                      { return "fake" }
func (fakeProvider) Origin() string                                    { return "/mnt/fake" }
func (p fakeProvider) Read(context.Context) (allocation.Report, error) { return p() }

// testNode is a node on a fakeSource and an empty host. Its inputs may be replaced until it is started.
type testNode struct {
	*Node
	source    *fakeSource
	pauseFile string
	// testEnded is what a read that hangs waits for.
	testEnded chan struct{}
}

func newTestNode(t *testing.T) *testNode {
	cfg := DefaultConfig()
	cfg.Source = NVML
	cfg.RootPath = t.TempDir()
	cfg.Kubernetes.PodResourcesSocket = ""
	cfg.NVML.PauseFile = filepath.Join(cfg.RootPath, "pause")
	options := Options{Interval: interval, Wanted: gpu.Wanted{Processes: true}, Logger: zap.NewNop()}

	n := &testNode{Node: newNode(&cfg, options), pauseFile: cfg.NVML.PauseFile, testEnded: make(chan struct{})}
	n.source = &fakeSource{sink: sink{poller: n.poller, Counters: noCounters{}}}
	n.poller.source = n.source
	t.Cleanup(func() {
		close(n.testEnded)
		n.Close()
	})
	return n
}

// scrape waits for an interval, and returns its snapshot and how long that took to collect.
func (n *testNode) scrape() (*decide.Snapshot, time.Duration) {
	time.Sleep(interval)
	began := time.Now()
	s := n.Collect(context.Background())
	return s, time.Since(began)
}

func problemsWith(s *decide.Snapshot, text string) int {
	count := 0
	for _, p := range s.Problems {
		if strings.Contains(p.Error(), text) {
			count++
		}
	}
	return count
}

func heldByJob() allocation.Report {
	claim := allocation.Claim{
		Workload: workload.Identity{Kind: workload.Slurm, JobID: "7"},
		Target:   allocation.Target{UUID: "GPU-0"},
		Mode:     allocation.Exclusive,
		Share:    gpu.Some(1.0),
	}
	return allocation.Report{Claims: []allocation.Claim{claim}, Complete: true}
}

func TestInputThatHangsCostsOneWaitAndIsNamedOnce(t *testing.T) {
	for path, hang := range map[string]func(*testNode){
		"var/log/pods": func(n *testNode) {
			n.gatherer.listPods = func() (workload.Listing, error) {
				<-n.testEnded
				return workload.Listing{}, nil
			}
		},
		"/mnt/fake": func(n *testNode) {
			n.gatherer.providers.add(fakeProvider(func() (allocation.Report, error) {
				<-n.testEnded
				return allocation.Report{}, nil
			}))
		},
	} {
		t.Run(path, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n := newTestNode(t)
				hang(n)
				n.start()
				_, took := n.scrape()
				assert.LessOrEqual(t, took, time.Second)

				s, took := n.scrape()
				assert.Zero(t, took)
				assert.Equal(t, gpu.Healthy, s.GPUs[0].Health)
				assert.Equal(t, 1, problemsWith(s, path))

				began := time.Now()
				n.Close()
				assert.Less(t, time.Since(began), time.Second)
			})
		})
	}
}

func TestProviderThatPanicsCostsOnlyItsOwnReport(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newTestNode(t)
		n.gatherer.providers.add(fakeProvider(func() (allocation.Report, error) { panic("a bug") }))
		n.gatherer.providers.add(fakeProvider(func() (allocation.Report, error) { return heldByJob(), nil }))
		n.start()
		s, _ := n.scrape()
		assert.Len(t, s.GPUs[0].Workloads, 1)
		assert.Equal(t, 1, problemsWith(s, "internal error, please report it: a bug"))
	})
}

func TestFailingProvidersAllocationsStandForFiveMinutesAndNothingIsThenFree(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newTestNode(t)
		var down atomic.Bool
		n.gatherer.providers.add(fakeProvider(func() (allocation.Report, error) {
			if down.Load() {
				return allocation.Report{}, errors.New("refused")
			}
			return heldByJob(), nil
		}))
		n.start()
		n.scrape()

		down.Store(true)
		time.Sleep(4 * time.Minute)
		s, _ := n.scrape()
		require.Len(t, s.GPUs[0].Workloads, 1)
		assert.False(t, s.GPUs[0].Workloads[0].Ended)

		time.Sleep(time.Minute)
		n.scrape()
		s, _ = n.scrape()
		assert.Empty(t, s.GPUs[0].Workloads)
		assert.False(t, s.GPUs[0].Held.OK)
	})
}

func TestGPUsArePolledWhileNoScrapeComes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newTestNode(t)
		n.start()
		time.Sleep(50 * time.Second)
		assert.EqualValues(t, 3, n.source.fullPolls.Load(), "at 0, 21 and 42 s")
		assert.GreaterOrEqual(t, n.source.drains.Load(), int32(11), "every 4 s between them")
	})
}

func TestPauseFileKeepsTheSourceReleasedUntilItIsGone(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newTestNode(t)
		n.start()
		n.scrape()
		require.NoError(t, os.WriteFile(n.pauseFile, nil, 0o600))
		polls := n.source.fullPolls.Load()
		s, _ := n.scrape()
		assert.Equal(t, gpu.Paused, s.State)
		assert.Equal(t, polls, n.source.fullPolls.Load())
		assert.Positive(t, n.source.releases.Load())

		require.NoError(t, os.Remove(n.pauseFile))
		s, _ = n.scrape()
		assert.Equal(t, gpu.NodeOK, s.State)
	})
}
