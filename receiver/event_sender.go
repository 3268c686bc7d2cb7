// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/receiver/receiverhelper"
	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

const (
	// resendFor is how long refused events and end markers are sent again.
	resendFor = 10 * time.Minute
	// lastEventsTimeout is how long the events that are left at shutdown may take to deliver.
	lastEventsTimeout = 500 * time.Millisecond
)

// eventSource is a node. It keeps a bounded number of events until they are taken.
type eventSource interface {
	NextEvents(ctx context.Context) (decide.Identity, []decide.Event)
}

// eventSender delivers events to a logs pipeline, in order.
type eventSender struct {
	recorder eventRecorder
	next     consumer.Logs
	report   *receiverhelper.ObsReport
	logger   *zap.Logger
	// refusing says that the pipeline refused the last attempt, and that the log has said so.
	refusing bool
}

func newEventSender(settings otelreceiver.Settings, cfg *Config, next consumer.Logs) (*eventSender, error) {
	report, err := receiverhelper.NewObsReport(receiverhelper.ObsReportSettings{ReceiverID: settings.ID, ReceiverCreateSettings: settings})
	if err != nil {
		return nil, err
	}
	return &eventSender{recorder: newEventRecorder(cfg, settings), next: next, report: report, logger: settings.Logger}, nil
}

// run sends events until running ends, and then makes one attempt with those that are left.
func (s *eventSender) run(running context.Context, source eventSource) {
	delivery, abandon := context.WithCancel(context.Background())
	defer abandon()
	context.AfterFunc(running, func() { time.AfterFunc(lastEventsTimeout, abandon) })

	var unsent []decide.Event
	for running.Err() == nil {
		node, events := source.NextEvents(running)
		_, err := backoff.Retry(running,
			func() (struct{}, error) { return struct{}{}, s.send(delivery, node, events) },
			backoff.WithBackOff(&backoff.ExponentialBackOff{InitialInterval: time.Second, Multiplier: 2, MaxInterval: 15 * time.Second}),
			backoff.WithMaxElapsedTime(resendFor))
		if err != nil && running.Err() != nil {
			unsent = events
		} else if err != nil {
			s.logDropped(events, err)
		}
	}

	node, events := source.NextEvents(running)
	events = append(unsent, events...)
	if err := s.send(delivery, node, events); err != nil {
		s.logDropped(events, err)
	}
}

// send makes one attempt. It builds the logs anew, because a pipeline may change what it goes on to refuse.
func (s *eventSender) send(ctx context.Context, node decide.Identity, events []decide.Event) error {
	logs := s.recorder.record(node, events)
	count := logs.LogRecordCount()
	if count == 0 {
		return nil
	}
	ctx = s.report.StartLogsOp(ctx)
	err := s.next.ConsumeLogs(ctx, logs)
	s.report.EndLogsOp(ctx, metadata.Type.String(), count, err)
	if consumererror.IsPermanent(err) {
		return backoff.Permanent(err)
	}
	if err != nil && !s.refusing {
		s.logger.Warn("The logs pipeline refuses GPU events. They will be sent again", zap.Error(err))
	}
	s.refusing = err != nil
	return err
}

func (s *eventSender) logDropped(events []decide.Event, err error) {
	s.logger.Warn("GPU events are dropped, because the logs pipeline does not take them", zap.Int("events", len(events)), zap.Error(err))
}
