// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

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
	var receivers receiver.Receivers
	return otelreceiver.NewFactory(
		metadata.Type,
		func() component.Config { return receiver.NewDefaultConfig() },
		otelreceiver.WithMetrics(
			func(_ context.Context, settings otelreceiver.Settings, cfg component.Config, next consumer.Metrics) (otelreceiver.Metrics, error) {
				return receivers.NewMetrics(settings, cfg.(*Config), next)
			}, metadata.MetricsStability),
		otelreceiver.WithLogs(
			func(_ context.Context, settings otelreceiver.Settings, cfg component.Config, next consumer.Logs) (otelreceiver.Logs, error) {
				return receivers.NewLogs(settings, cfg.(*Config), next)
			}, metadata.LogsStability),
	)
}
