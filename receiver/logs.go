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
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

// lastEventsPatience is how long the events that are left at shutdown may take to deliver.
const lastEventsPatience = 500 * time.Millisecond

// logsReceiver pushes events as they happen.
type logsReceiver struct {
	watch    *watch
	leave    func() error
	next     consumer.Logs
	recorder eventRecorder
	report   *receiverhelper.ObsReport

	running context.Context
	stop    context.CancelFunc
	loops   sync.WaitGroup
}

// NewLogs returns the receiver for a logs pipeline.
func (rs *Receivers) NewLogs(settings otelreceiver.Settings, cfg *Config, next consumer.Logs) (otelreceiver.Logs, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: settings.ID, ReceiverCreateSettings: settings})
	if err != nil {
		return nil, err
	}
	builder := metadata.NewLogsBuilder(metadata.LogsBuilderConfig{Events: cfg.Events, ResourceAttributes: cfg.ResourceAttributes}, settings)
	r := &logsReceiver{next: next, recorder: eventRecorder{cfg, builder}, report: report}
	r.running, r.stop = context.WithCancel(context.Background())
	r.watch, r.leave = rs.join(settings, cfg)
	r.watch.logs = true
	return r, nil
}

func (r *logsReceiver) Start(_ context.Context, host component.Host) error {
	if err := r.watch.start(host); err != nil {
		return err
	}
	if r.loops.Go(r.push); !r.watch.metrics {
		r.loops.Go(r.collect)
	}
	return nil
}

func (r *logsReceiver) Shutdown(context.Context) error {
	r.stop()
	err := r.leave()
	r.loops.Wait()
	return err
}

func (r *logsReceiver) push() {
	delivery, abandon := context.WithCancel(context.Background())
	defer abandon()
	defer context.AfterFunc(r.running, func() { time.AfterFunc(lastEventsPatience, abandon) })()
	for failing, last := false, false; !last; {
		last = r.running.Err() != nil
		logs := r.recorder.record(r.watch.node.NextEvents(r.running))
		count := logs.LogRecordCount()
		if count == 0 {
			continue
		}
		ctx := r.report.StartLogsOp(delivery)
		err := r.next.ConsumeLogs(ctx, logs)
		if r.report.EndLogsOp(ctx, metadata.Type.String(), count, err); err != nil && !failing {
			r.watch.settings.Logger.Warn("The logs pipeline refuses GPU events", zap.Error(err))
		}
		failing = err != nil
	}
}

// collect stands in for the scrapes where there is no metrics pipeline. Health and workloads rest on them.
func (r *logsReceiver) collect() {
	cfg := r.watch.cfg
	for wait := cfg.InitialDelay; ; wait = cfg.CollectionInterval {
		select {
		case <-r.running.Done():
			return
		case <-time.After(wait):
		}
		ctx, cancel := context.WithTimeout(r.running, patience(r.running, cfg))
		snapshot := r.watch.node.Collect(ctx)
		if cancel(); snapshot == nil {
			return
		}
		if err := errors.Join(r.watch.review(snapshot)...); err != nil {
			r.watch.settings.Logger.Error(err.Error())
		}
	}
}
