// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func eventually(t *testing.T, what string, condition func() bool) {
	t.Helper()
	require.Eventually(t, condition, harness.Timeout, 20*time.Millisecond, what)
}

func collector(t *testing.T, scenario sim.Scenario) *harness.Collector {
	t.Parallel()
	return &harness.Collector{Run: harness.New(t, scenario)}
}

func TestNoWorkerOutlivesTheCollectorEvenAHungOne(t *testing.T) {
	t.Parallel()
	for _, signal := range []syscall.Signal{syscall.SIGTERM, syscall.SIGKILL} {
		t.Run(signal.String(), func(t *testing.T) {
			c := collector(t, sim.Scenario{GPUs: h100s(2)})
			c.Logs = true
			c.Start("nvml: {call_timeout: 2s}").Settled()
			c.Change(on("nvmlDeviceGetClockInfo", "hang", 0, 0))
			c.Event(".health.change", ".health.reason=stuck")
			eventually(t, "a probe hangs beside the worker", func() bool { return len(c.Workers()) == 2 })
			c.Change(on("nvmlDeviceGetClockInfo", "hang", 0, 1))
			time.Sleep(600 * time.Millisecond)
			assert.Less(t, c.End(signal), 2*time.Second)
			assert.Eventually(t, func() bool { return len(c.Workers()) == 0 }, time.Second, 20*time.Millisecond)
		})
	}
}

func TestReloadLeaksNothing(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(1), Kubelet: sim.Kubelet{IDs: "nvidia"}, Workloads: []sim.Workload{pod("a")}})
	api := c.APIServer()
	api.Put(pod("a"), "{}")
	c.Logs = true
	c.Environment = api.Environment
	// Its idle connections to the test would count among the descriptors.
	c.Extra = "exporters: {otlp_http: {keepalive: {idle_conn_timeout: 1ms}}}"
	descriptors := func() int {
		least := 1 << 20
		for range 10 {
			open, err := os.ReadDir(fmt.Sprint("/proc/", c.Process.Pid, "/fd"))
			require.NoError(t, err)
			least = min(least, len(open))
			time.Sleep(30 * time.Millisecond)
		}
		return least
	}
	c.Start(watchPods).Settled()
	before := descriptors()
	for n := range 5 {
		require.NoError(t, c.Process.Signal(syscall.SIGHUP))
		eventually(t, "it has reloaded", func() bool { return c.Logged("Everything is ready") == n+2 })
		c.Rest()
		c.Settled().Expect(0, c.GPU(0), ".allocation.share")
	}
	assert.Len(t, c.Workers(), 1)
	assert.Equal(t, before, descriptors())
}

func TestWhilePausedTheDriverIsClosedAndNothingFails(t *testing.T) {
	w := pod("a", sim.Process{PID: 10, Load: sim.Load{Share: 0.5}})
	c := collector(t, sim.Scenario{GPUs: h100s(2), Workloads: []sim.Workload{w}, LogCalls: true})
	c.Logs = true
	c.Write("pause", "")
	pause := filepath.Join(c.Root, "pause")
	paused := func(s harness.Scrape) bool {
		assert.False(t, s.Is(1, c.GPU(1), "hw.status", "hw.state=failed"))
		return s.Is(1, "node", ".node.status", ".node.state=paused")
	}
	c.Start("nvml: {pause_file: "+pause+"}").Until("it starts paused", paused)
	calls, err := c.Calls()
	require.NoError(t, err)
	assert.Empty(t, calls)

	require.NoError(t, os.Remove(pause))
	before := c.Until("it is read", func(s harness.Scrape) bool { return s.Has(c.GPU(0), ".busy.time") })
	c.Change(func(s *sim.Scenario) { s.GPUs[0].Xids = []sim.Xid{{Code: 48}} })
	c.Event(".health.change", ".health.reason=fatal_xid")

	// The operator does not wait for the pause to begin.
	c.Write("pause", "")
	c.Change(func(s *sim.Scenario) { s.GPUs[1].Lost = true })
	for _, p := range c.Until("it is paused", paused).Points {
		if strings.HasPrefix(p.Name, "nvidia.gpu.tenant.") { // The bills so far still stand.
			continue
		}
		assert.Contains(t, []string{"nvidia.gpu.node.status", "nvidia.gpu.node.health.status", "nvidia.gpu.node.health.issue"}, p.Name)
	}
	assert.Empty(t, c.Workers())
	c.Change(func(s *sim.Scenario) {
		s.Driver = "590.48.01"
		s.GPUs[1] = sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 7}}}
	})
	c.After(3 * time.Second)
	assert.Empty(t, c.Workers())

	require.NoError(t, os.Remove(pause))
	s := c.Until("it is read again", func(s harness.Scrape) bool { return !paused(s) && s.Has(c.GPU(0), ".busy.time") })
	s.Expect(1, c.GPU(1), "hw.status", "hw.state=ok")
	s.Expect(1, c.GPU(0), "hw.status", "hw.state=failed") // Nothing has reset it.
	s.Expect(1, c.GPU(0), ".info", "hw.driver_version=590.48.01")
	s.Expect(80<<30, c.GPU(1)+"/gi1", ".mig.memory.limit")
	assert.Equal(t, before.Select(c.GPU(0), ".busy.time")[0].Start, s.Select(c.GPU(0), ".busy.time")[0].Start)
	assert.Less(t, s.Value(c.GPU(0), ".busy.time")-before.Value(c.GPU(0), ".busy.time"), 0.5*(s.Time.Sub(before.Time).Seconds()-2))
	assert.Len(t, c.Events(".health.change", "hw.state=failed"), 1)
}

func TestNewLibraryThatDoesNotWorkYetLeavesTheOldOneAtWork(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(1)})
	c.Start("").Settled()
	workers := c.Workers()
	c.Change(func(s *sim.Scenario) { s.Hidden = []string{"nvmlInit_v2"} })
	require.NoError(t, c.InstallLibrary())
	c.After(2*time.Second).Expect(100, c.GPU(0), "hw.power")
	assert.Subset(t, c.Workers(), workers)
	assert.Zero(t, c.Logged("Replacing"))
}

func TestGPUThatTheKernelAddsGetsANewWorker(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(1)})
	c.Start("").Settled()
	c.Write("proc/driver/nvidia/gpus/0000:1b:00.0/information", "")
	c.Until("the worker is replaced", func(harness.Scrape) bool { return c.Logged("the set of GPUs has changed") > 0 })
	c.Settled().Expect(0, c.GPU(0), ".sm.utilization")
	assert.Equal(t, 1, c.Logged("Replacing"))
}

func TestLogsPipelineWorksAlone(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(1), Workloads: []sim.Workload{pod("a", sim.Process{PID: 10})}, LogCalls: true})
	c.Logs = true
	c.Extra = "service: {pipelines: {metrics: {receivers: [otlp]}}}\nreceivers: {otlp: {protocols: {http: {endpoint: '" + harness.FreeAddress(t) + "'}}}}"
	c.Start("")
	called := func(function string) bool {
		calls, _ := c.Calls()
		return slices.ContainsFunc(calls, func(call sim.Call) bool { return call.Function == function })
	}
	eventually(t, "the GPU has been read", func() bool { return called("nvmlDeviceGetProcessUtilization") })
	time.Sleep(500 * time.Millisecond)
	c.Change(func(s *sim.Scenario) { s.GPUs[0].Xids = []sim.Xid{{Code: 31}} })
	c.Event(".xid", "k8s.pod.name=a")
	c.Change(func(s *sim.Scenario) { s.GPUs[0].Lost = true })
	assert.Contains(t, c.Event(".health.change", "hw.state=failed").Body, "the driver has lost it")
	assert.False(t, called("nvmlDeviceGetEncoderUtilization"))
	assert.Empty(t, c.Rest())
}

func TestCollectorReportsOnTheReceiver(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(1), Driver: "none", Kubelet: sim.Kubelet{IDs: "nvidia"}})
	check := harness.FreeAddress(t)
	metrics := harness.FreeAddress(t)
	c.Arguments = []string{"--feature-gates=+extension.healthcheck.useComponentStatus"}
	c.Extra = fmt.Sprintf(`
extensions:
  health_check:
    component_health: {include_recoverable_errors: true, recovery_duration: 1ms}
    http: {endpoint: %q, status: {enabled: true, path: /status}}
service:
  extensions: [health_check]
  telemetry: {metrics: {level: basic, readers: [{pull: {exporter: {prometheus: {host: 127.0.0.1, port: %s}}}}]}}
`, check, strings.Split(metrics, ":")[1])
	c.Start("")
	eventually(t, "it is unhealthy", func() bool {
		status, body := harness.Get("http://" + check + "/status")
		return status == http.StatusInternalServerError && strings.Contains(body, "kernel module is not loaded")
	})
	c.Change(func(s *sim.Scenario) { s.Driver = "" })
	eventually(t, "it is healthy", func() bool {
		status, _ := harness.Get("http://" + check + "/status")
		return status == http.StatusOK
	})

	c.Change(func(s *sim.Scenario) { s.Kubelet.Fault = "down" })
	require.NoError(t, syscall.Kill(c.Workers()[0], syscall.SIGKILL))
	c.Settled()
	_, page := harness.Get("http://" + metrics + "/metrics")
	assert.Regexp(t, `otelcol_nvidia_gpu_worker_restarts\S* 1\n`, page)
	assert.Regexp(t, `otelcol_nvidia_gpu_nvml_errors\w*\{call="nvmlInit_v2"`, page)
	assert.Regexp(t, `otelcol_nvidia_gpu_provider_failures\w*\{.*provider="kubelet"`, page)
}

func TestShippedQueueLosesNoScrapeToAnOutageAndARestart(t *testing.T) {
	c := collector(t, sim.Scenario{GPUs: h100s(1)})
	c.Files = []string{"deploy/collector/to-otlp.yaml"}
	c.Environment = []string{"STATE_DIRECTORY=" + t.TempDir()}
	// The debug exporter, which has no queue, counts the scrapes that were taken.
	c.Extra = "exporters: {debug: {sampling_initial: 1000}}\nservice: {pipelines: {metrics: {exporters: [otlp_http, debug]}}, telemetry: {logs: {sampling: {enabled: false}}}}"
	taken := func() int { return c.Logged(`"resource metrics"`) }
	c.Down.Store(true)
	c.Start("")
	eventually(t, "scrapes are queued", func() bool { return taken() >= 6 })
	c.End(syscall.SIGTERM)
	queued := taken()
	restarted := time.Now()

	c.Down.Store(false)
	c.Start("")
	times := map[time.Time]bool{}
	eventually(t, "they are delivered", func() bool {
		for _, s := range c.Rest() {
			if s.Time.Before(restarted) {
				times[s.Time] = true
			}
		}
		return len(times) == queued
	})
}
