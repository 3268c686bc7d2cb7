// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestCollectorWithoutCgoFindsNvidiaSMIByItself(t *testing.T) {
	w := container("a", "one", sim.Process{PID: 1, MemoryMiB: 100, Load: sim.Load{Share: 0.5}})
	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}}, Workloads: []sim.Workload{w}})
	c := harness.Collector{Run: r, Program: fixture.Built(t, "otelcol-gpu-nocgo"), Environment: []string{"PATH=" + r.SMI("cat $XML") + ":/usr/bin:/bin"}}
	s := c.Start("source: auto").Settled()
	s.Expect(400, r.GPU(0), "hw.power")
	s.Expect(100*mib, harness.Pod(r.GPU(0), w), ".workload.memory.usage")
	assert.Equal(t, 1, r.Logged("because this collector was built without NVML"))
}
