// Package node drives the sources, the providers and the accounting of one GPU node, and returns snapshots of it.
package node

import (
	"context"
	"os"
	"sync"
	"time"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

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
	// Observer may be nil.
	Observer Observer
	// Recorder, if set, is given every call to NVML.
	Recorder *recording.Writer
}

// Observer counts the node's own troubles. It is called from any goroutine.
type Observer interface {
	WorkerRestarted()
	CallFailed(call string)
	ProviderFailed(provider string)
}

type unobserved struct{}

func (unobserved) WorkerRestarted()      {}
func (unobserved) CallFailed(string)     {}
func (unobserved) ProviderFailed(string) {}

// Node watches the GPUs of one machine.
type Node struct {
	cfg       Config
	options   Options
	name      string
	addresses []string
	start     time.Time

	ctx    context.Context
	cancel context.CancelFunc
	// source and inventory belong to the sampler.
	source    source.Source
	inventory *inventory.Inventory
	// polling is the context of its polls, which interrupt ends for a pause.
	polling   context.Context
	interrupt context.CancelFunc
	// requests asks the sampler for a full poll. It closes each channel when that is done.
	requests chan chan<- struct{}
	stopped  chan struct{}

	// collecting serializes Collect, and guards these two.
	collecting sync.Mutex
	poller     *allocation.Poller
	system     host.UsageMeter

	// mu guards what the sampler and Collect share. It is never held while waiting for the driver.
	mu     sync.Mutex
	status gpu.Status
	// roundBegan is when the resolver's round began, or zero before a poll's first result.
	roundBegan time.Time
	devices    map[string]*deviceState
	// early holds the events of GPUs that have not been read yet.
	early    []gpu.Event
	ledger   account.State
	booted   time.Time
	events   eventQueue
	merger   allocation.Merger
	proc     workload.Proc
	pods     *workload.Pods
	resolver *workload.Resolver
	// noPIDs says why PIDs cannot be looked up, or is nil.
	noPIDs error
}

// Start begins to watch the node. It cannot fail: what is missing shows in the snapshots.
func Start(cfg Config, options Options) *Node {
	if options.Observer == nil {
		options.Observer = unobserved{}
	}
	options.Wanted.Fields = options.Wanted.Fields.With(health.Fields()...)
	options.Wanted.Xids = true
	n := &Node{
		events: newEventQueue(options.Events),
		cfg:    cfg, options: options, name: cfg.nodeName(), addresses: host.Addresses(), system: host.UsageMeter{Root: cfg.RootPath},
		start:    time.Now(),
		requests: make(chan chan<- struct{}, 1), stopped: make(chan struct{}),
		devices: map[string]*deviceState{},
		proc:    workload.Proc{Root: cfg.RootPath}, pods: workload.NewPods(cfg.RootPath),
	}
	n.ctx, n.cancel = context.WithCancel(context.Background())
	n.resolver, n.noPIDs = workload.NewResolver(n.proc, n.pods, options.ProcessOwners), n.proc.SharesPIDs()
	if cfg.replays() {
		n.noPIDs = nil
	} else {
		n.booted = cfg.host().BootTime()
	}
	selection, _ := cfg.Devices.selection() // Check has seen its errors.
	n.inventory = inventory.New(selection, inventory.State{})
	n.source = n.newSource()
	n.poller = allocation.NewPoller(options.Observer.ProviderFailed, n.providers()...)
	if options.System {
		_, _ = n.system.Read() // The first interval begins here. A snapshot reports any error.
	}
	go n.sample()
	return n
}

func (n *Node) identity() Identity {
	n.pods.Refresh()
	return Identity{
		Name: n.name, Addresses: n.addresses,
		Kubernetes: os.Getenv(nodeNameVariable) != "" || os.Getenv("KUBERNETES_SERVICE_HOST") != "" || n.pods.Exist(),
	}
}

// Close ends the workers and any Collect in progress, within about a second even if the driver hangs.
func (n *Node) Close() error {
	n.cancel()
	<-n.stopped
	n.collecting.Lock()
	defer n.collecting.Unlock()
	return n.poller.Close()
}
