// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"

	otelattribute "go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

// telemetry counts the receiver's own troubles in the collector's internal metrics.
type telemetry struct{ counters *metadata.TelemetryBuilder }

func (t telemetry) WorkerRestarted() { t.counters.NvidiaGpuWorkerRestarts.Add(context.Background(), 1) }

func (t telemetry) CallFailed(call string) {
	t.counters.NvidiaGpuNvmlErrors.Add(context.Background(), 1, metric.WithAttributes(otelattribute.String("call", call)))
}

func (t telemetry) ProviderFailed(provider string) {
	t.counters.NvidiaGpuProviderFailures.Add(context.Background(), 1, metric.WithAttributes(otelattribute.String("provider", provider)))
}
