// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// cluster is simulated nodes whose collectors deliver to a real Prometheus, and to the test.
type cluster struct {
	t       *testing.T
	address string
	nodes   []*harness.Collector
}

// byBothRoutes runs a test once with OTLP, and once with Prometheus scraping.
func byBothRoutes(t *testing.T, test func(t *testing.T, scraped bool)) {
	for name, scraped := range map[string]bool{"otlp": false, "scrape": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, scraped)
		})
	}
}

// startCluster starts Prometheus with stock settings, but for short intervals and what is in prometheusConfig.
func startCluster(t *testing.T, scraped bool, prometheusConfig, receiverConfig string, runs ...*harness.Run) *cluster {
	var targets []string
	for range runs {
		if scraped {
			targets = append(targets, harness.FreeAddress(t))
		}
	}
	c := &cluster{t: t}
	c.address = harness.StartPrometheus(t, fmt.Sprintf("global: {scrape_interval: 500ms, evaluation_interval: 1s}\n"+
		"scrape_configs: [{job_name: gpu, honor_labels: true, static_configs: [{targets: [%s]}]}]\n%s", strings.Join(targets, ", "), prometheusConfig))

	for i, run := range runs {
		node := c.newNode(run)
		exporter := "otlp_http/prometheus"
		if scraped {
			exporter = "prometheus"
			_, port, _ := strings.Cut(targets[i], ":")
			node.Files = []string{"deploy/collector/host.yaml"}
			node.Environment = []string{"PORT=" + port}
		}
		// The shipped configuration delivers to Prometheus, and this exporter to the test.
		node.Extra = "exporters: {otlp_http: {endpoint: '${env:OTLP_ENDPOINT}', sending_queue: {num_consumers: 1}}}\n" +
			"service: {pipelines: {metrics: {exporters: [otlp_http, " + exporter + "]}}}"
		c.nodes = append(c.nodes, node.Start(receiverConfig))
	}
	return c
}

// newNode returns a collector that pushes to Prometheus once it is started.
func (c *cluster) newNode(run *harness.Run) *harness.Collector {
	return &harness.Collector{Run: run, Files: []string{"deploy/collector/to-prometheus.yaml"}, Environment: []string{"PROMETHEUS_URL=http://" + c.address}}
}

type series struct {
	labels map[string]string
	value  float64
}

func (c *cluster) query(expression string) ([]series, error) {
	request, err := http.NewRequestWithContext(context.Background(), http.MethodGet, "http://"+c.address+"/api/v1/query?query="+url.QueryEscape(expression), http.NoBody)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var reply struct {
		Error string
		Data  struct {
			Result []struct {
				Metric map[string]string
				Value  [2]json.RawMessage
			}
		}
	}
	if err := json.NewDecoder(response.Body).Decode(&reply); err != nil || reply.Error != "" {
		return nil, fmt.Errorf("%s: %s %w", expression, reply.Error, err)
	}
	var found []series
	for _, r := range reply.Data.Result {
		value, err := strconv.ParseFloat(strings.Trim(string(r.Value[1]), `"`), 64)
		if err != nil {
			return nil, err
		}
		found = append(found, series{labels: r.Metric, value: value})
	}
	return found, nil
}

// expect waits until an expression has one result, close to want. Series that linger would take five minutes to go.
func (c *cluster) expect(want, tolerance float64, expression string) {
	c.t.Helper()
	assert.EventuallyWithT(c.t, func(t *assert.CollectT) {
		found, err := c.query(expression)
		require.NoError(t, err)
		require.Len(t, found, 1, expression)
		assert.InDelta(t, want, found[0].value, tolerance, expression)
	}, 20*time.Second, 200*time.Millisecond)
}

func container(namespace, pod string, processes ...sim.Process) sim.Workload {
	return sim.Workload{Namespace: namespace, Pod: pod, Container: "main", Processes: processes}
}
