// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"errors"
	"sync"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	otelreceiver "go.opentelemetry.io/collector/receiver"
)

// logsReceiver pushes events as they happen.
type logsReceiver struct {
	shared *sharedNode
	leave  func()
	sender *eventSender

	running context.Context
	stop    context.CancelFunc
	loops   sync.WaitGroup
}

// NewLogs returns the receiver for a logs pipeline.
func (rs *Receivers) NewLogs(settings otelreceiver.Settings, cfg *Config, next consumer.Logs) (otelreceiver.Logs, error) {
	sender, err := newEventSender(settings, cfg, next)
	if err != nil {
		return nil, err
	}
	r := &logsReceiver{sender: sender}
	r.running, r.stop = context.WithCancel(context.Background())
	r.shared, r.leave = rs.join(settings, cfg)
	r.shared.hasLogs = true
	return r, nil
}

func (r *logsReceiver) Start(_ context.Context, host component.Host) error {
	if err := r.shared.start(host); err != nil {
		return err
	}
	r.loops.Go(func() { r.sender.run(r.running, r.shared.node) })
	if !r.shared.hasMetrics {
		r.loops.Go(r.collectWithoutScrapes)
	}
	return nil
}

func (r *logsReceiver) Shutdown(context.Context) error {
	r.stop()
	r.leave()
	r.loops.Wait()
	return nil
}

// collectWithoutScrapes takes the snapshots where there is no metrics pipeline. Health and workloads rest on them.
func (r *logsReceiver) collectWithoutScrapes() {
	wait := r.shared.cfg.InitialDelay
	for {
		select {
		case <-r.running.Done():
			return
		case <-time.After(wait):
			r.collect()
		}
		wait = r.shared.cfg.CollectionInterval
	}
}

func (r *logsReceiver) collect() {
	ctx, cancel := context.WithTimeout(r.running, readingsTimeout(r.running, r.shared.cfg))
	defer cancel()
	snapshot := r.shared.collect(ctx)
	if snapshot == nil {
		return
	}
	if err := errors.Join(r.shared.reportProblems(snapshot)...); err != nil {
		r.shared.settings.Logger.Error(err.Error())
	}
}
