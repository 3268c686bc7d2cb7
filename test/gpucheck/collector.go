// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const nobody = 65534

var errCannotStart = errors.New("the collector cannot be started")

const collectorConfig = `yaml:
receivers:
  nvidia_gpu:
    source: nvml
    collection_interval: %s
    root_path: %q
    nvml: {library_path: %q}
    metrics: {nvidia.gpu.process.memory.usage: {enabled: true}, nvidia.gpu.process.compute.utilization: {enabled: true}}
exporters: {otlp_http: {endpoint: %q, compression: none}}
service:
  telemetry: {metrics: {level: none}, logs: {level: warn, disable_stacktrace: true}}
  pipelines: {metrics: {receivers: [nvidia_gpu], exporters: [otlp_http]}}`

// collectorProcess is a collector that sends to this process.
type collectorProcess struct {
	uuid string
	pid  int
	// stop ends it, and returns its log.
	stop func() string

	mu      sync.Mutex
	scrapes []scrape
}

// startCollector returns once the collector has sent a scrape. With unprivileged, root runs it as nobody.
func (c *check) startCollector(ctx context.Context, uuid string, unprivileged bool) (*collectorProcess, error) {
	r := &collectorProcess{uuid: uuid}
	sink := httptest.NewServer(http.HandlerFunc(r.receive))
	config := fmt.Sprintf(collectorConfig, c.interval, c.root, c.library, sink.URL)
	var log bytes.Buffer
	cmd := exec.CommandContext(ctx, c.collector, "--config", config)
	cmd.Env = append(os.Environ(), "GOMAXPROCS=1")
	cmd.Stderr = &log
	cmd.WaitDelay = time.Second

	dir, err := os.MkdirTemp("", "gpu-check")
	r.stop = sync.OnceValue(func() string {
		if cmd.Process != nil {
			// If either fails, the log says why.
			_ = cmd.Process.Signal(syscall.SIGTERM)
			_ = cmd.Wait()
		}
		sink.Close()
		_ = os.RemoveAll(dir)
		return log.String()
	})
	asNobody := unprivileged && os.Geteuid() == 0
	if err == nil && asNobody {
		err = c.switchToNobody(cmd, dir)
	}
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		r.stop()
		return nil, fmt.Errorf("%w: %w", errCannotStart, err)
	}

	r.pid = cmd.Process.Pid
	if _, err := r.after(ctx, time.Now()); err != nil {
		return nil, fmt.Errorf("the collector does not read the GPU: %w\n%s", err, r.stop())
	}
	return r, nil
}

// switchToNobody makes cmd run as nobody, from a copy in dir. The bundle may be where only root can reach it.
func (c *check) switchToNobody(cmd *exec.Cmd, dir string) error {
	cmd.Path = filepath.Join(dir, "otelcol-gpu")
	cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobody, Gid: nobody}}
	program, readErr := os.ReadFile(c.collector)
	writeErr := os.WriteFile(cmd.Path, program, 0o755)
	return errors.Join(readErr, writeErr, os.Chmod(cmd.Path, 0o755), os.Chmod(dir, 0o755))
}

// after waits for the first scrape that is later than a time.
func (r *collectorProcess) after(ctx context.Context, then time.Time) (scrape, error) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	for {
		if later := r.between(then, time.Now()); len(later) > 0 {
			return later[0], nil
		}
		select {
		case <-ctx.Done():
			return scrape{}, errors.New("no scrape came")
		case <-time.After(20 * time.Millisecond):
		}
	}
}

func (r *collectorProcess) between(from, until time.Time) []scrape {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.scrapes), func(s scrape) bool { return s.Time.Before(from) || s.Time.After(until) })
}

func (r *collectorProcess) receive(w http.ResponseWriter, request *http.Request) {
	w.Header().Set("Content-Type", "application/x-protobuf")
	body, _ := io.ReadAll(request.Body) // What is cut off does not parse.
	metrics, err := (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics(body)
	if err != nil {
		return
	}
	if s := scrapeOf(metrics, r.uuid); len(s.Values) > 0 {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.scrapes = append(r.scrapes, s)
	}
}

// text joins the values of those of the named attributes that are there.
func text(attributes pcommon.Map, names ...string) (joined string) {
	for _, name := range names {
		if value, ok := attributes.Get(name); ok {
			joined += value.AsString()
		}
	}
	return joined
}

// scrapeOf keeps the values of one GPU and of its processes.
func scrapeOf(metrics pmetric.Metrics, uuid string) scrape {
	s := scrape{Values: map[quantity]float64{}, Processes: map[int]map[quantity]float64{}}
	for _, rm := range metrics.ResourceMetrics().All() {
		resource := rm.Resource().Attributes()
		into := s.Values
		pid, isProcess := resource.Get("process.pid")
		switch {
		case text(resource, "service.instance.id") == uuid:
			s.Device = gpu.Device{UUID: uuid, Name: text(resource, "hw.model"), BusID: text(resource, "nvidia.gpu.pci.bus_id")}
			if minor, ok := resource.Get("nvidia.gpu.minor"); ok {
				s.Device.Minor = gpu.Some(int(minor.Int()))
			}
		case isProcess && text(resource, "nvidia.gpu.uuid") == uuid:
			into = map[quantity]float64{}
			s.Processes[int(pid.Int())] = into
		default:
			continue
		}
		for _, m := range rm.ScopeMetrics().At(0).Metrics().All() {
			s.add(into, m)
		}
	}
	return s
}

func (s *scrape) add(into map[quantity]float64, m pmetric.Metric) {
	var points pmetric.NumberDataPointSlice
	if m.Type() == pmetric.MetricTypeSum {
		points = m.Sum().DataPoints()
	} else {
		points = m.Gauge().DataPoints()
	}
	for _, p := range points.All() {
		if p.Flags().NoRecordedValue() {
			continue
		}
		variant := text(p.Attributes(), "hw.gpu.task", "nvidia.gpu.pipe.type", "network.io.direction", "hw.sensor_location",
			"error.type", "hw.state", "nvidia.gpu.throttle.reason", "nvidia.gpu.health.reason", "nvidia.gpu.xid.code")
		into[quantity(strings.TrimSpace(m.Name()+" "+variant))] = p.DoubleValue() + float64(p.IntValue())
		s.Time = p.Timestamp().AsTime()
		s.Device.Driver += text(p.Attributes(), "hw.driver_version")
	}
}
