package receiver

import (
	"iter"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// driverCounters are the metrics that count from the driver's start, not from the receiver's.
var driverCounters = map[string]gpu.Field{
	"hw.errors":                gpu.ECCCorrected,
	"nvidia.gpu.pcie.replay":   gpu.PCIeReplays,
	"nvidia.gpu.nvlink.errors": gpu.NVLinkErrors,
}

// metricsOf yields the metrics of what the builder has emitted, which is one resource or none.
func metricsOf(built pmetric.ResourceMetricsSlice) iter.Seq[pmetric.Metric] {
	return func(yield func(pmetric.Metric) bool) {
		if built.Len() == 0 {
			return
		}
		for _, m := range built.At(0).ScopeMetrics().At(0).Metrics().All() {
			if !yield(m) {
				return
			}
		}
	}
}

func setStart(point pmetric.NumberDataPoint, start time.Time) {
	// After the wall clock has stepped back, a start must still not be later than its point.
	point.SetStartTimestamp(min(pcommon.NewTimestampFromTime(start), point.Timestamp()))
}

func setDriverStarts(built pmetric.ResourceMetricsSlice, starts *account.CounterStarts) {
	for m := range metricsOf(built) {
		field, ok := driverCounters[m.Name()]
		if !ok {
			continue
		}
		for _, point := range pointsOf(m).All() {
			if kind, ok := point.Attributes().Get("error.type"); ok && kind.Str() == uncorrected.String() {
				setStart(point, starts.Of(gpu.ECCUncorrected))
			} else {
				setStart(point, starts.Of(field))
			}
		}
	}
}
