// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"errors"
	"strings"
	"sync"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componentstatus"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
)

// Receivers makes receivers. The metrics and logs receivers of one Config share one NVML worker.
// Its zero value is ready for use.
type Receivers struct {
	mu      sync.Mutex
	watches map[*Config]*watch
}

// watch is the node that one configuration's receivers share. The collector makes them all before it starts any.
type watch struct {
	owner    *Receivers
	cfg      *Config
	settings otelreceiver.Settings
	// users counts the receivers that have not shut down. The owner's lock guards it.
	users         int
	metrics, logs bool
	devices       deviceMetrics
	node          *node.Node

	mu       sync.Mutex
	hosts    []component.Host
	problems *problemLog
	// trouble is why no GPU can be read, as last reported to the hosts.
	trouble string
}

// join returns the watch of a configuration, and the function by which its receiver leaves it.
func (rs *Receivers) join(settings otelreceiver.Settings, cfg *Config) (*watch, func() error) {
	rs.mu.Lock()
	defer rs.mu.Unlock()
	if rs.watches == nil {
		rs.watches = map[*Config]*watch{}
	}
	if rs.watches[cfg] == nil {
		rs.watches[cfg] = &watch{owner: rs, cfg: cfg, settings: settings, problems: newProblemLog(settings.Logger)}
	}
	rs.watches[cfg].users++
	return rs.watches[cfg], sync.OnceValue(rs.watches[cfg].leave)
}

func (w *watch) start(host component.Host) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.hosts, w.trouble = append(w.hosts, host), ""; w.node != nil {
		return nil
	}
	counters, err := metadata.NewTelemetryBuilder(w.settings.TelemetrySettings)
	if err != nil {
		return err
	}
	options := node.Options{Interval: w.cfg.CollectionInterval, Events: w.logs, Logger: w.settings.Logger, Counters: telemetry{counters}}
	if w.metrics {
		m := &w.cfg.Metrics
		options.Wanted = wanted(m, w.devices)
		options.DriverCounters = enabledNames(w.devices.driverCounters)
		options.ProcessOwners = wantsProcesses(m) || m.NvidiaGpuNodeUserDeviceCount.Enabled
		options.System = wantsSystem(m)
	}
	options.Wanted.Processes = options.Wanted.Processes || w.logs && w.cfg.Events.NvidiaGpuXid.Enabled
	w.node = node.Start(w.cfg.Node, options)
	return nil
}

// leave closes the node once its last receiver has left.
func (w *watch) leave() error {
	w.owner.mu.Lock()
	defer w.owner.mu.Unlock()
	if w.users--; w.users > 0 {
		return nil
	}
	if delete(w.owner.watches, w.cfg); w.node == nil {
		return nil
	}
	w.node.Close()
	return nil
}

// review logs a snapshot's new problems, except for errors, which it returns, and reports the component's status.
// That is an error only while no GPU can be read: a failed GPU is the receiver's news, not its fault.
func (w *watch) review(s *decide.Snapshot) []error {
	w.mu.Lock()
	defer w.mu.Unlock()
	var causes []string
	if s.State.IsOutage() {
		for _, p := range s.Problems {
			causes = append(causes, p.Error())
		}
	}
	if trouble := strings.Join(causes, " "); trouble != w.trouble {
		event := componentstatus.NewEvent(componentstatus.StatusOK)
		if w.trouble = trouble; trouble != "" {
			event = componentstatus.NewRecoverableErrorEvent(errors.New(trouble))
		}
		for _, host := range w.hosts {
			componentstatus.ReportStatus(host, event)
		}
	}
	return w.problems.update(s.Time, s.Problems)
}
