// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package harness

import (
	"context"
	"os"
	"sync"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/component"
	"go.opentelemetry.io/collector/component/componenttest"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/consumer"
	"go.opentelemetry.io/collector/pdata/plog"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.opentelemetry.io/collector/receiver/receivertest"
	"go.uber.org/zap"
	"go.uber.org/zap/zapcore"

	"github.com/otel-gpu/nvidiagpureceiver"
)

func init() {
	// Workers are this test binary too. This makes a race in one end it at once, with status 66.
	_ = os.Setenv("GORACE", "halt_on_error=1 atexit_sleep_ms=0")
	// The machine that runs the tests may itself be a pod.
	_ = os.Unsetenv("KUBERNETES_SERVICE_HOST")
}

// InProcess starts the receiver in the test's own process, where the race detector sees it.
func (r *Run) InProcess(config string) *Run {
	r.t.Helper()
	ctx := context.Background()
	factory := nvidiagpureceiver.NewFactory()
	cfg := factory.CreateDefaultConfig()
	require.NoError(r.t, r.Config(config).Unmarshal(cfg))
	require.NoError(r.t, confmap.Validate(cfg))

	settings := receivertest.NewNopSettings(factory.Type())
	encoder := zapcore.NewConsoleEncoder(zap.NewDevelopmentEncoderConfig())
	settings.Logger = zap.New(zapcore.NewCore(encoder, zapcore.AddSync(&r.log), zap.InfoLevel))

	next, err := consumer.NewMetrics(func(_ context.Context, metrics pmetric.Metrics) error {
		r.receive(metrics)
		return nil
	})
	require.NoError(r.t, err)
	receiver, err := factory.CreateMetrics(ctx, settings, cfg, next)
	require.NoError(r.t, err)
	receivers := []component.Component{receiver}
	if r.Logs {
		next, err := consumer.NewLogs(func(_ context.Context, logs plog.Logs) error {
			r.events.receive(logs)
			return nil
		})
		require.NoError(r.t, err)
		receiver, err := factory.CreateLogs(ctx, settings, cfg, next)
		require.NoError(r.t, err)
		receivers = append(receivers, receiver)
	}

	for _, receiver := range receivers {
		require.NoError(r.t, receiver.Start(ctx, componenttest.NewNopHost()))
	}
	r.stop = sync.OnceFunc(func() {
		for _, receiver := range receivers {
			assert.NoError(r.t, receiver.Shutdown(ctx))
		}
	})
	return r
}

func (r *Run) receive(metrics pmetric.Metrics) {
	if metrics.DataPointCount() > 0 {
		r.scrapes <- metrics
	}
}
