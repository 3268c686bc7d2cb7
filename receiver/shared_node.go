// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"sync"

	"go.opentelemetry.io/collector/component"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
	"github.com/otel-gpu/nvidiagpureceiver/internal/statusfile"
)

// sharedNode is the node that the metrics and logs receivers of one configuration share.
// The collector makes them all before it starts any.
type sharedNode struct {
	cfg      *Config
	settings otelreceiver.Settings
	// users counts the receivers that have not shut down. The lock of Receivers guards it.
	users int

	hasMetrics, hasLogs bool
	// devices is set where there is a metrics receiver.
	devices deviceMetrics

	// host is that of the receiver that started first.
	host      component.Host
	startOnce func() error
	node      *node.Node
	status    statusReporter
	problems  *problemLog
	// statusFile is nil if there is none.
	statusFile *statusfile.Writer
}

func newSharedNode(settings otelreceiver.Settings, cfg *Config) *sharedNode {
	s := &sharedNode{cfg: cfg, settings: settings, problems: newProblemLog(settings.Logger)}
	s.startOnce = sync.OnceValue(s.startNode)
	if path := cfg.Node.Health.StatusFile; path != "" {
		s.statusFile = statusfile.NewWriter(path)
	}
	return s
}

func (s *sharedNode) start(host component.Host) error {
	s.status.addHost(host)
	if s.host == nil {
		s.host = host
	}
	return s.startOnce()
}

func (s *sharedNode) startNode() error {
	counters, err := metadata.NewTelemetryBuilder(s.settings.TelemetrySettings)
	if err != nil {
		return err
	}
	options := s.nodeOptions()
	options.Counters = telemetry{counters}
	if s.cfg.Storage != nil {
		options.OpenStore = newStoreOpener(s.host, *s.cfg.Storage, s.settings).open
	}
	s.node = node.Start(s.cfg.Node, options)
	return nil
}

// nodeOptions asks for what the enabled metrics and events need, and no more.
func (s *sharedNode) nodeOptions() node.Options {
	options := node.Options{Interval: s.cfg.CollectionInterval, Events: s.hasLogs, Logger: s.settings.Logger}
	if s.hasMetrics {
		m := &s.cfg.Metrics
		options.Wanted = wanted(m, s.devices)
		options.DriverCounters = enabledNames(s.devices.driverCounters)
		options.ProcessOwners = wantsProcesses(m) || m.NvidiaGpuNodeUserDeviceCount.Enabled
		options.System = wantsSystem(m)
	}
	if s.hasLogs && s.cfg.Events.NvidiaGpuXid.Enabled { // An Xid names its workload.
		options.Wanted.Processes = true
	}
	if s.hasLogs && s.cfg.Events.NvidiaGpuWorkloadEnd.Enabled {
		options.Wanted = withWorkloadEnds(options.Wanted)
	}
	return options
}

func (s *sharedNode) close() {
	if s.node != nil {
		s.node.Close()
	}
}

// collect takes a snapshot, and writes its verdict to the status file. It returns nil once the node is closed.
func (s *sharedNode) collect(ctx context.Context) *decide.Snapshot {
	snapshot := s.node.Collect(ctx)
	if snapshot != nil && s.statusFile != nil {
		status := statusfile.Of(snapshot, s.cfg.CollectionInterval)
		snapshot.Problems = append(snapshot.Problems, s.statusFile.Write(ctx, status)...)
	}
	return snapshot
}

// reportProblems sets the component's status from a snapshot, and logs its new problems, except for errors, which it
// returns. It is for the one goroutine that takes the snapshots.
func (s *sharedNode) reportProblems(snapshot *decide.Snapshot) []error {
	s.status.update(snapshot)
	return s.problems.update(snapshot.Time, snapshot.Problems)
}
