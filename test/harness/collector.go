package harness

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/confmap"
	"go.opentelemetry.io/collector/pdata/pmetric"
	"go.yaml.in/yaml/v3"

	"github.com/otel-gpu/nvidiagpureceiver/test/fixture"
)

// Collector is a collector process.
type Collector struct {
	*Run
	// Program defaults to the built collector. Arguments and Environment are added to its own.
	Program                string
	Arguments, Environment []string
	// Extra is merged into the collector's configuration, whose exporter "otlp_http" sends to the test.
	Extra string

	Process *os.Process
	exited  chan struct{}
	sink    *httptest.Server
}

// Collector runs the built collector. config is the receiver's.
func (r *Run) Collector(config string) *Collector {
	r.t.Helper()
	return (&Collector{Run: r}).Start(config)
}

// Start starts the process.
func (c *Collector) Start(config string) *Collector {
	c.t.Helper()
	if c.Program == "" {
		c.Program = fixture.Built(c.t, "otelcol-gpu")
	}
	if c.sink == nil {
		c.sink = httptest.NewServer(http.HandlerFunc(c.serveOTLP))
	}
	conf := ParseYAML(c.t, fmt.Sprintf(`
exporters:
  otlp_http: {endpoint: %q, compression: none, sending_queue: {num_consumers: 1}}
service:
  telemetry: {metrics: {level: none}, logs: {disable_stacktrace: true, sampling: {enabled: false}}}
  pipelines:
    metrics: {receivers: [nvidia_gpu], exporters: [otlp_http]}
`, c.sink.URL))
	require.NoError(c.t, conf.Merge(confmap.NewFromStringMap(map[string]any{"receivers::nvidia_gpu": c.Config(config).ToStringMap()})))
	require.NoError(c.t, conf.Merge(ParseYAML(c.t, c.Extra)))
	text, err := yaml.Marshal(conf.ToStringMap())
	require.NoError(c.t, err)
	path := filepath.Join(filepath.Dir(c.Root), "collector.yaml")
	require.NoError(c.t, os.WriteFile(path, text, 0o600))

	cmd := exec.CommandContext(context.Background(), c.Program, append([]string{"--config", path}, c.Arguments...)...)
	cmd.Stdout, cmd.Stderr, cmd.Env = &c.log, &c.log, append(os.Environ(), c.Environment...)
	require.NoError(c.t, cmd.Start())
	exited := make(chan struct{})
	c.Process, c.exited, c.last = cmd.Process, exited, Scrape{}
	go func() {
		_ = cmd.Wait() // Tests kill it too.
		close(exited)
	}()
	c.stop = sync.OnceFunc(func() {
		c.End(syscall.SIGTERM)
		c.sink.Close()
	})
	return c
}

// Alive reports whether the process is still running.
func (c *Collector) Alive() bool {
	select {
	case <-c.exited:
		return false
	default:
		return true
	}
}

// End sends a signal, and returns how long the process took to exit.
func (c *Collector) End(signal os.Signal) time.Duration {
	c.t.Helper()
	start := time.Now()
	_ = c.Process.Signal(signal) // It may have exited already.
	select {
	case <-c.exited:
	case <-time.After(Patience):
		assert.Fail(c.t, "the collector did not exit")
		assert.NoError(c.t, c.Process.Kill())
	}
	return time.Since(start)
}

func (c *Collector) serveOTLP(w http.ResponseWriter, request *http.Request) {
	body, err := io.ReadAll(request.Body)
	if err != nil {
		return // The collector was killed.
	}
	metrics, err := (&pmetric.ProtoUnmarshaler{}).UnmarshalMetrics(body)
	if assert.NoError(c.t, err) {
		c.receive(metrics)
	}
	w.Header().Set("Content-Type", "application/x-protobuf")
}

// FreeAddress returns a loopback address on which nothing listens.
func FreeAddress(t testing.TB) string {
	t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer listener.Close()
	return listener.Addr().String()
}
