// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/consumer/consumererror"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/scraper"
	"go.opentelemetry.io/collector/scraper/scrapererror"
	"go.opentelemetry.io/collector/scraper/scraperhelper"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

// metricsReceiver wraps scraperhelper's controller, which at shutdown waits for a scrape that it never cancels.
// The controller calls scrape and forward in turn, from one goroutine.
type metricsReceiver struct {
	receivers  *Receivers
	shared     *sharedNode
	leave      func()
	controller otelreceiver.Metrics
	recorder   *recorder
	next       consumer.Metrics
	// bills are those of the scrape that is being passed on.
	bills account.Bills

	running context.Context
	stop    context.CancelFunc
}

// NewMetrics returns the receiver for a metrics pipeline.
func (rs *Receivers) NewMetrics(settings otelreceiver.Settings, cfg *Config, next consumer.Metrics) (otelreceiver.Metrics, error) {
	r := &metricsReceiver{receivers: rs, recorder: newRecorder(cfg, settings), next: next}
	s, err := scraper.NewMetrics(r.scrape)
	if err != nil {
		return nil, err
	}
	forward, err := consumer.NewMetrics(r.forward)
	if err != nil {
		return nil, err
	}
	r.controller, err = scraperhelper.NewMetricsController(&cfg.ControllerConfig, settings, forward, scraperhelper.AddMetricsScraper(metadata.Type, s))
	if err != nil {
		return nil, err
	}
	r.running, r.stop = context.WithCancel(context.Background())
	r.shared, r.leave = rs.join(settings, cfg)
	r.shared.hasMetrics = true
	r.shared.devices = r.recorder.devices
	return r, nil
}

func (r *metricsReceiver) Start(ctx context.Context, host component.Host) error {
	if r.receivers.splitsNode(r.shared.cfg) {
		r.recorder.nodePart = r.shared.settings.ID.Name()
	}
	if err := r.shared.start(host); err != nil {
		return err
	}
	return r.controller.Start(ctx, host)
}

func (r *metricsReceiver) Shutdown(ctx context.Context) error {
	r.stop()
	// The worker goes first, because the controller may be waiting for a slow exporter.
	r.leave()
	return r.controller.Shutdown(ctx)
}

func (r *metricsReceiver) scrape(ctx context.Context) (pmetric.Metrics, error) {
	limited, cancel := context.WithTimeout(r.running, readingsTimeout(ctx, r.shared.cfg))
	defer cancel()
	snapshot := r.shared.collect(limited)
	if snapshot == nil || r.running.Err() != nil {
		return pmetric.NewMetrics(), nil
	}
	metrics := r.recorder.record(snapshot)
	r.bills = snapshot.Bills
	// scraperhelper logs every error, so it gets each failure only when it begins.
	if failures := r.shared.reportProblems(snapshot); len(failures) > 0 {
		return metrics, scrapererror.NewPartialScrapeError(errors.Join(failures...), len(failures))
	}
	return metrics, nil
}

// forward passes a scrape on. If the pipeline refuses it for now, its end markers and its new tenants' zeros go with
// the next one.
func (r *metricsReceiver) forward(ctx context.Context, metrics pmetric.Metrics) error {
	err := r.next.ConsumeMetrics(ctx, metrics)
	if err == nil || consumererror.IsPermanent(err) {
		r.recorder.series.forgetEnds()
		r.shared.node.Delivered(r.bills)
	}
	return err
}

// readingsTimeout is how long a scrape waits for readings: 80% of its timeout, so that the rest of the pipeline has
// time. Without a timeout, it is long enough for one stuck GPU and a new worker.
func readingsTimeout(ctx context.Context, cfg *Config) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return time.Until(deadline) * 4 / 5
	}
	return max(cfg.CollectionInterval*4/5, cfg.Node.NVML.CallTimeout+3*time.Second)
}
