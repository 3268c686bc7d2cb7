//go:generate ./scripts/generate.sh

// Package nvidiagpureceiver is an OpenTelemetry Collector receiver for NVIDIA GPUs.
package nvidiagpureceiver

import (
	"context"

	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/consumer"
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/receiver"
)

// Config is the receiver's configuration.
type Config = receiver.Config

// NewFactory returns the factory of the nvidia_gpu receiver.
func NewFactory() otelreceiver.Factory {
	return otelreceiver.NewFactory(
		metadata.Type,
		func() component.Config { return receiver.NewDefaultConfig() },
		otelreceiver.WithMetrics(createMetrics, metadata.MetricsStability),
	)
}

func createMetrics(_ context.Context, settings otelreceiver.Settings, cfg component.Config, next consumer.Metrics) (otelreceiver.Metrics, error) {
	return receiver.NewMetrics(settings, cfg.(*Config), next)
}
