package receiver

import (
	"context"
	"errors"
	"time"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"
	"go.opentelemetry.io/collector/scraper"
	"go.opentelemetry.io/collector/scraper/scrapererror"
	"go.opentelemetry.io/collector/scraper/scraperhelper"

	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
)

// metricsReceiver wraps scraperhelper's controller, which at shutdown waits for a scrape that it never cancels.
type metricsReceiver struct {
	cfg        *Config
	settings   otelreceiver.Settings
	controller otelreceiver.Metrics
	recorder   *recorder
	problems   *problemLog
	node       *node.Node
}

// NewMetrics returns the receiver for a metrics pipeline.
func NewMetrics(settings otelreceiver.Settings, cfg *Config, next consumer.Metrics) (otelreceiver.Metrics, error) {
	r := &metricsReceiver{cfg: cfg, settings: settings, recorder: newRecorder(cfg, settings), problems: newProblemLog(settings.Logger)}
	s, err := scraper.NewMetrics(r.scrape)
	if err != nil {
		return nil, err
	}
	r.controller, err = scraperhelper.NewMetricsController(&cfg.ControllerConfig, settings, next, scraperhelper.AddMetricsScraper(metadata.Type, s))
	return r, err
}

func (r *metricsReceiver) Start(ctx context.Context, host component.Host) error {
	r.node = node.Start(r.cfg.Node, node.Options{
		Interval:      r.cfg.CollectionInterval,
		Wanted:        wanted(&r.cfg.Metrics),
		ProcessOwners: r.recorder.processes,
		Logger:        r.settings.Logger,
	})
	return r.controller.Start(ctx, host)
}

func (r *metricsReceiver) Shutdown(ctx context.Context) error {
	var err error
	if r.node != nil {
		err = r.node.Close()
	}
	return errors.Join(err, r.controller.Shutdown(ctx))
}

func (r *metricsReceiver) scrape(ctx context.Context) (pmetric.Metrics, error) {
	ctx, cancel := context.WithTimeout(ctx, patience(ctx, r.cfg))
	defer cancel()
	snapshot := r.node.Collect(ctx)
	if snapshot == nil {
		return pmetric.NewMetrics(), nil
	}
	metrics := r.recorder.record(snapshot)
	// scraperhelper logs every error, so it gets each failure only when it begins.
	if failures := r.problems.update(snapshot.Time, snapshot.Problems); len(failures) > 0 {
		return metrics, scrapererror.NewPartialScrapeError(errors.Join(failures...), len(failures))
	}
	return metrics, nil
}

// patience is how long a scrape waits for readings: 80% of its timeout, so that the rest of the pipeline has time.
// Without a timeout, it is long enough for one stuck GPU and a new worker.
func patience(ctx context.Context, cfg *Config) time.Duration {
	if deadline, ok := ctx.Deadline(); ok {
		return time.Until(deadline) * 4 / 5
	}
	return max(cfg.CollectionInterval*4/5, cfg.Node.NVML.CallTimeout+3*time.Second)
}
