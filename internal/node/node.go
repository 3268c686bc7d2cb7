// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// closeTimeout is how long Close waits for the source to let go of the driver, and for the last save.
const closeTimeout = 3 * time.Second

// Options are what a node's user decides, beyond the configuration.
type Options struct {
	// Interval is how often snapshots are taken.
	Interval time.Duration
	Wanted   gpu.Wanted
	// DriverCounters are the fields that count from the driver's start, and so need a start time.
	DriverCounters []gpu.Field
	// ProcessOwners asks for the user of every process.
	ProcessOwners bool
	// System asks for the CPUs and the main memory.
	System bool
	// Events says that NextEvents will be called.
	Events bool
	Logger *zap.Logger
	// Counters may be nil.
	Counters Counters
	// OpenStore, if set, gives the place in which faults and bills outlast the collector.
	OpenStore func(context.Context) (Store, error)
	// Recorder, if set, is given every call to NVML.
	Recorder *recording.Writer
}

// Counters count the receiver's own troubles. They are called from any goroutine.
type Counters interface {
	WorkerRestarted()
	CallFailed(call string)
	ProviderFailed(provider string)
}

type noCounters struct{}

func (noCounters) WorkerRestarted()      {}
func (noCounters) CallFailed(string)     {}
func (noCounters) ProviderFailed(string) {}

// Node watches the GPUs of one machine.
type Node struct {
	options Options
	// ctx ends when the node is closed.
	ctx    context.Context
	cancel context.CancelFunc

	gatherer *gatherer
	poller   *poller
	keeper   *keeper
	events   *eventQueue

	mu      sync.Mutex
	decider decide.Decider
	holders holders
}

// Start begins to watch the node. It cannot fail, and waits for nothing: what is missing shows in the snapshots.
func Start(cfg Config, options Options) *Node {
	n := newNode(&cfg, options)
	n.start()
	return n
}

func newNode(cfg *Config, options Options) *Node {
	if options.Counters == nil {
		options.Counters = noCounters{}
	}
	options.Wanted.Fields = options.Wanted.Fields.With(cfg.Health.Fields()...)
	options.Wanted.Xids = true

	n := &Node{options: options, gatherer: newGatherer(cfg, options), events: newEventQueue()}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.decider = decide.Decider{
		Settings: decide.Settings{Interval: options.Interval, Health: cfg.Health, DriverCounters: options.DriverCounters},
		State:    decide.NewState(time.Now()),
	}
	if n.gatherer.wantsWorkloads {
		n.decider.Settings.ProcDir = n.gatherer.proc.Dir()
	}
	n.decider.Settings.KernelLog = cfg.kernelLog()
	n.poller = newPoller(n, cfg)
	n.keeper = newKeeper(n, cfg)
	return n
}

func (n *Node) start() {
	n.gatherer.start()
	go func() {
		n.keeper.restore(n.ctx, n.poller.inventory)
		go n.keeper.run(n.ctx)
		if path := n.gatherer.cfg.kernelLog(); path != "" {
			go n.followKernelLog(n.ctx, path)
		}
		go n.watchHolders(n.ctx)
		n.poller.run(n.ctx)
	}()
}

// update hands an input to the decider. step must do nothing else.
func (n *Node) update(step func(*decide.Decider)) {
	n.mu.Lock()
	defer n.mu.Unlock()
	step(&n.decider)
}

// announce is update for inputs that can give events.
func (n *Node) announce(step func(*decide.Decider) []decide.Event) {
	n.update(func(d *decide.Decider) {
		events := step(d)
		if n.options.Events {
			n.events.add(events)
		}
		if len(events) > 0 {
			n.keeper.saveSoon()
		}
	})
}

// Collect reads the node and ends the interval. When ctx ends it stops waiting for the GPUs; readings that come later
// count towards the next snapshot. It returns nil once the node is closed.
func (n *Node) Collect(ctx context.Context) *decide.Snapshot {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stop := context.AfterFunc(n.ctx, cancel)
	defer stop()

	began := time.Now()
	n.gatherer.providers.startReading(n.ctx)
	n.poller.pollNow(ctx)
	reports := n.gatherer.providers.reports(ctx)
	scrape := n.gatherer.completeScrape(n.ctx, began, reports)
	if n.ctx.Err() != nil {
		return nil
	}
	scrape.Problems = append(scrape.Problems, n.keeper.problems()...)

	var snapshot *decide.Snapshot
	signature := n.gatherer.providers.signature(reports)
	n.update(func(d *decide.Decider) {
		snapshot = d.EndInterval(time.Now(), scrape)
		n.holders = holders{signature: signature, awaitsNames: snapshot.AwaitsNames}
		if n.options.Events {
			n.events.add(snapshot.Ends)
		}
	})
	snapshot.Bills = n.keeper.secure(n.ctx, snapshot.Bills)
	return snapshot
}

// Delivered says that the pipeline has accepted a snapshot's bills.
func (n *Node) Delivered(bills account.Bills) {
	n.update(func(d *decide.Decider) { d.State.Accounts.Tenants.Delivered(bills.Time) })
}

// NextEvents waits for events. When ctx ends it returns all that are left, which may be none.
func (n *Node) NextEvents(ctx context.Context) (decide.Identity, []decide.Event) {
	events := n.events.next(ctx)
	for _, e := range events {
		if e.End != nil { // After a reboot, nobody has asked yet.
			n.gatherer.users.Ask(e.End.Identity.UserID)
		}
	}
	users := n.gatherer.users.Names(n.ctx)
	for _, e := range events {
		if e.End != nil {
			e.End.Identity.User = users.Of(e.End.Identity.UserID)
		}
		if e.Xid != nil {
			e.Xid.Workload.V.User = users.Of(e.Xid.Workload.V.UserID)
		}
	}
	return n.gatherer.identity(n.gatherer.podListing(n.ctx)), events
}

// Close ends the workers and any Collect in progress. That takes about a second if the driver hangs, and no more than
// closeTimeout whatever else does.
func (n *Node) Close() {
	n.cancel()
	closing, cancel := context.WithTimeout(context.Background(), closeTimeout)
	defer cancel()
	n.gatherer.providers.close()
	select {
	case <-n.poller.stopped:
	case <-closing.Done():
		n.options.Logger.Warn("The GPUs' source does not stop, and is left behind")
	}
	n.keeper.awaitEnd(closing)
}
