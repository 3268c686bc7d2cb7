// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"slices"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// bill is a namespace's GPU-seconds and joules.
type bill struct{ held, used, joules float64 }

// churn starts pods on a node's GPUs, and keeps the true bills. Namespaces differ in how busy they keep a GPU.
type churn struct {
	node   *harness.Run
	random *rand.Rand
	pods   []timedPod
	count  int
	truth  map[string]*bill
}

type timedPod struct {
	sim.Workload
	load        float64
	began, ends time.Time
}

var loads = map[string]float64{"busy": 0.9, "light": 0.3}

// step replaces the pods whose time is up. With last, it ends them all.
func (c *churn) step(last bool) {
	now := time.Now()
	changed := false
	for gpu := range c.pods {
		p := &c.pods[gpu]
		if now.Before(p.ends) && !last {
			continue
		}
		if b := c.truth[p.Namespace]; b != nil {
			seconds := now.Sub(p.began).Seconds()
			b.held += seconds
			b.used += seconds * p.load
			b.joules += seconds * (100 + 600*p.load)
		}
		*p = c.newPod(gpu, now)
		changed = true
	}
	if !changed {
		return
	}
	c.node.Change(func(s *sim.Scenario) {
		s.Workloads = nil
		for _, p := range c.pods {
			if !last {
				s.Workloads = append(s.Workloads, p.Workload)
			}
		}
	})
}

// newPod lives for 5 to 45 s.
func (c *churn) newPod(gpu int, now time.Time) timedPod {
	c.count++
	namespace := []string{"busy", "light"}[c.random.IntN(2)]
	p := timedPod{load: loads[namespace], began: now, ends: now.Add(5*time.Second + time.Duration(c.random.Int64N(int64(40*time.Second))))}
	p.Workload = container(namespace, fmt.Sprint("pod-", c.count), sim.Process{PID: 100 + c.count, GPU: gpu, Load: sim.Load{Share: p.load}})
	p.Holds = []sim.Hold{{GPU: gpu}}
	return p
}

func (c *churn) runFor(d time.Duration) {
	for end := time.Now().Add(d); time.Now().Before(end); time.Sleep(50 * time.Millisecond) {
		c.step(false)
		c.node.Rest()
	}
}

// unreliable returns the URL of a way to Prometheus that can be cut.
func (c *cluster) unreliable(down *atomic.Bool) string {
	proxy := httputil.NewSingleHostReverseProxy(&url.URL{Scheme: "http", Host: c.address})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if down.Load() {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		proxy.ServeHTTP(w, request)
	}))
	c.t.Cleanup(server.Close)
	return server.URL
}

// It runs at the default interval of 15 s.
func TestBillsAreWithinOnePercentThroughChurnARestartAndAnOutage(t *testing.T) {
	t.Parallel()
	const gpus, config = 8, "collection_interval: 15s"
	c := startCluster(t, false, "rule_files: ["+fixture.Path(t, "deploy/prometheus/rules.yaml")+"]", "")
	var down atomic.Bool
	node := &harness.Collector{
		Run:         harness.New(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "nvidia"}, GPUs: slices.Repeat([]sim.GPU{{Model: "h100"}}, gpus)}),
		Files:       []string{"deploy/collector/host.yaml", "deploy/collector/to-prometheus.yaml"},
		Environment: []string{"PROMETHEUS_URL=" + c.unreliable(&down)},
		// Scrapes are lost at once, as they are when an outage has filled the queue.
		Extra: "exporters: {otlp_http/prometheus: {sending_queue: {enabled: false}, retry_on_failure: {enabled: false}}}",
	}
	node.Start(config)
	c.expect(gpus, 0, `nvidia_gpu_node_device_count{hw_state="ok"}`)

	pods := &churn{node: node.Run, random: rand.New(rand.NewPCG(1, 1)), pods: make([]timedPod, gpus), truth: map[string]*bill{"busy": {}, "light": {}}}
	down.Store(true) // The tenants are new during the outage.
	pods.runFor(70 * time.Second)
	down.Store(false)
	pods.runFor(65 * time.Second)
	node.End(syscall.SIGKILL)
	pods.runFor(2 * time.Second)
	node.Start(config)
	pods.runFor(160 * time.Second)
	pods.step(true)
	time.Sleep(18 * time.Second)

	for namespace, want := range pods.truth {
		billed := func(figure string) float64 {
			found, err := c.query(fmt.Sprintf(`namespace:nvidia_gpu_%s_hours:increase1h{k8s_namespace_name=%q} * 3600`, figure, namespace))
			require.NoError(t, err)
			require.Len(t, found, 1)
			return found[0].value
		}
		got := bill{held: billed("held"), used: billed("used"), joules: 1000 * billed("kilowatt")}
		unmeasured := billed("unmeasured")
		t.Logf("%s: billed %.1f, true %.1f, %.1f s unmeasured, of %d pods", namespace, got, *want, unmeasured, pods.count-gpus)
		assert.InEpsilon(t, want.held, got.held, 0.01)
		assert.InEpsilon(t, want.joules, got.joules, 0.01)
		assert.InEpsilon(t, want.used, got.used+loads[namespace]*unmeasured, 0.01)
		assert.Less(t, unmeasured, 0.03*want.held)
	}
}
