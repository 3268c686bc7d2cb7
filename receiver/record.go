package receiver

import (
	"math"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
)

// recorder turns snapshots into metrics.
type recorder struct {
	cfg    *Config
	mb     *metadata.MetricsBuilder
	series *seriesTracker
	// processes says whether any metric of the process resource is enabled.
	processes bool

	// These hold the scrape in progress. now is the time of the values that are being recorded.
	scraped pcommon.Timestamp
	now     pcommon.Timestamp
	out     pmetric.Metrics
}

func newRecorder(cfg *Config, settings otelreceiver.Settings) *recorder {
	return &recorder{
		cfg:       cfg,
		mb:        metadata.NewMetricsBuilder(cfg.MetricsBuilderConfig, settings),
		series:    newSeriesTracker(cfg.PointAttributes),
		processes: wantsProcesses(&cfg.Metrics),
	}
}

func (r *recorder) record(s *node.Snapshot) pmetric.Metrics {
	r.out = pmetric.NewMetrics()
	r.scraped = pcommon.NewTimestampFromTime(s.Time)
	r.now = r.scraped
	at := resourceOf(r.cfg, s.Identity)
	r.recordNode(s)
	r.emit(at, s.Start)
	for i := range s.GPUs {
		g := &s.GPUs[i]
		onGPU := at.gpu(g.Device)
		r.now = pcommon.NewTimestampFromTime(g.Time)
		r.recordGPU(g)
		metrics := r.build(onGPU, g.Start)
		setDriverStarts(metrics, &g.CounterStarts)
		r.add(onGPU, metrics)
		for j := range g.Instances {
			in := &g.Instances[j]
			r.recordInstance(in)
			r.emit(onGPU.instance(gpu.Some(in.ID), in.Profile), in.Start)
		}
		for j := range g.Workloads {
			r.emitWorkload(onGPU, g, &g.Workloads[j])
		}
	}
	r.series.endScrape(r.scraped, r.out)
	out := r.out
	r.out = pmetric.Metrics{}
	return out
}

// emit closes the resource whose metrics have just been recorded.
func (r *recorder) emit(at resource, start time.Time) { r.add(at, r.build(at, start)) }

func (r *recorder) build(at resource, start time.Time) pmetric.ResourceMetricsSlice {
	built := r.mb.Emit(metadata.WithResource(at.build(r.mb.NewResourceBuilder()))).ResourceMetrics()
	for m := range metricsOf(built) {
		for _, point := range pointsOf(m).All() {
			setStart(point, start)
		}
	}
	return built
}

func (r *recorder) add(at resource, built pmetric.ResourceMetricsSlice) {
	if built.Len() > 0 {
		r.series.add(at.id, at.device.UUID, r.scraped, built.At(0))
		built.MoveAndAppendTo(r.out.ResourceMetrics())
	}
}

// double records a value if it is known. Its siblings do the same for integers, and for metrics with an attribute.
func (r *recorder) double(record func(pcommon.Timestamp, float64), value gpu.Num) {
	if value.OK {
		record(r.now, value.V)
	}
}

func (r *recorder) integer(record func(pcommon.Timestamp, int64), value gpu.Num) {
	if value.OK {
		record(r.now, whole(value.V))
	}
}

func doubleBy[A any](r *recorder, record func(pcommon.Timestamp, float64, A), value gpu.Num, attribute A) {
	if value.OK {
		record(r.now, value.V, attribute)
	}
}

func integerBy[A any](r *recorder, record func(pcommon.Timestamp, int64, A), value gpu.Num, attribute A) {
	if value.OK {
		record(r.now, whole(value.V), attribute)
	}
}

func whole(v float64) int64 { return int64(math.Round(min(v, 1<<62))) }

func flag(on bool) int64 { return int64(gpu.Flag(on)) }

// attribute is a point attribute that is left out when it is not known.
type attribute struct {
	with  func(string) metadata.MetricAttributeOption
	value string
}

func known(attributes ...attribute) []metadata.MetricAttributeOption {
	options := make([]metadata.MetricAttributeOption, 0, len(attributes))
	for _, a := range attributes {
		if a.value != "" {
			options = append(options, a.with(a.value))
		}
	}
	return options
}
