// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/confmap/confmaptest"
	"go.opentelemetry.io/collector/receiver/receivertest"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

func declaredMetrics(t *testing.T) []string {
	declared, err := confmaptest.LoadConf("../metadata.yaml")
	require.NoError(t, err)
	metrics, err := declared.Sub("metrics")
	require.NoError(t, err)
	return slices.Sorted(maps.Keys(metrics.ToStringMap()))
}

// recorderOf returns a recorder with only these metrics enabled.
func recorderOf(t *testing.T, enabled ...string) *recorder {
	settings := map[string]any{}
	for _, name := range declaredMetrics(t) {
		settings["metrics::"+name+"::enabled"] = slices.Contains(enabled, name)
	}
	cfg := NewDefaultConfig()
	require.NoError(t, confmap.NewFromStringMap(settings).Unmarshal(cfg))
	return newRecorder(cfg, receivertest.NewNopSettings(metadata.Type))
}

func measures(signals []gpu.Signal) gpu.Activity {
	var activity gpu.Activity
	for _, signal := range signals {
		activity.Add(gpu.Measure{Signal: signal, Sum: 1, Seconds: 1})
	}
	return activity
}

// fullSnapshot knows the readings of the enabled rows, and all that is worked out.
func fullSnapshot(devices deviceMetrics) *decide.Snapshot {
	one := gpu.Some(1.0)
	g := account.GPU{
		Device: gpu.Device{UUID: "GPU-0"}, Health: gpu.Healthy, Issues: []health.Issue{{Reason: "lost"}},
		Xids: []health.XidTotal{{Code: 13, Count: 1}}, LastXid: one, Busy: one, Held: one,
		Values:   gpu.Values{gpu.MemoryUsed: one, gpu.MemoryTotal: one, gpu.PCIeTxRate: one},
		Activity: measures(enabledNames(devices.means)),
		Totals:   measures(enabledNames(devices.totals)),
		XGPU:     gpu.Some(account.XGPUs{Memory: one, MemoryLimit: one, Compute: one, ComputeLimit: one}),
	}
	for _, field := range enabledNames(devices.values, devices.driverCounters) {
		g.Values[field] = one
	}
	instance := gpu.Instance{MemoryTotal: one, MemoryUsed: one, SMCount: one, Activity: measures(enabledNames(devices.instanceMeans))}
	g.Instances = []account.Instance{{Instance: instance, Held: one}}
	w := account.Workload{
		Identity: workload.Identity{Kind: workload.Host}, Sharing: account.Sharing{XGPU: true}, Share: one, Memory: one, Compute: one, SM: one, Tensor: one,
		FLOP: one, MemoryPeak: one,
		Usage:     account.Usage{HeldSeconds: one, ComputeSeconds: one, UnmeasuredSeconds: one, Joules: one},
		Processes: []account.Process{{Memory: one, Compute: one}},
	}
	w.Limits.Memory = one
	w.Limits.Compute = one
	g.Workloads = []account.Workload{w}

	counter := account.Counter{Total: one}
	return &decide.Snapshot{
		Bills:   account.Bills{Tenants: account.Tenants{{Held: counter, Compute: counter, Unmeasured: counter, Energy: counter}}},
		Verdict: decide.Verdict{State: gpu.Healthy, Issues: g.Issues},
		GPUs:    []account.GPU{g},
		System:  host.Usage{CPUs: one, Memory: one, Modes: []host.Part{{Name: "user"}}, States: []host.Part{{Name: "used"}}},
		Summary: account.Summary{
			Counts: []account.Count{{}}, Model: "h100", Busy: one, MemoryTotal: one, MemoryUsed: one, MemoryFree: one,
			XGPU:  gpu.Some(account.NodeXGPUs{Memory: one, MemoryLimit: one, MemoryShare: one, ComputeShare: one}),
			Users: map[string]int{"root": 1},
		},
	}
}

func TestEveryDeclaredMetricIsRecordedWhenItAloneIsEnabled(t *testing.T) {
	for _, name := range declaredMetrics(t) {
		r := recorderOf(t, name)
		recorded := r.record(fullSnapshot(r.devices))
		assert.Positive(t, recorded.DataPointCount(), "%s needs a row in device_metrics.go that begins with its own setting", name)
	}
}

func TestTheSourcesTableAndTheReceiversNameTheSameReadings(t *testing.T) {
	r := recorderOf(t, declaredMetrics(t)...)
	w := wanted(&r.cfg.Metrics, r.devices)
	w.Fields = w.Fields.With(r.cfg.Node.Health.Fields()...)
	fields, signals := nvml.Readable()

	for _, field := range fields {
		assert.True(t, w.Fields.Has(field), "%s is read, and needs a row in device_metrics.go", field)
	}
	for _, signal := range signals {
		assert.True(t, w.Signals.Has(signal), "%s is read, and needs a row in device_metrics.go", signal)
	}
	for field := range w.Fields.Listed {
		assert.True(t, slices.Contains(fields, field), "%s needs a row in internal/source/nvml/table.go", field)
	}
	for signal := range w.Signals.With(enabledNames(r.devices.instanceMeans)...).Listed {
		known := slices.Contains(signals, signal) || account.WorksOut(signal)
		assert.True(t, known, "%s needs a row in internal/source/nvml/gpm_ids.go", signal)
	}
}

func TestProcessesAreListedOnlyForMetricsAboutWorkloads(t *testing.T) {
	parts := []string{".workload.", ".process.", ".allocation.", ".user.", ".tenant.", "xgpu", "gpu_schedule_policy"}
	for _, name := range declaredMetrics(t) {
		r := recorderOf(t, name)
		aboutWorkloads := slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(name, part) })
		assert.Equal(t, aboutWorkloads, wanted(&r.cfg.Metrics, r.devices).Processes, "%s: see wanted.go", name)
	}
}
