// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"net"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestSummaryOfAMixedNode(t *testing.T) {
	t.Parallel()
	r := harness.New(t, sim.Scenario{GPUs: gpus("a100", "t4", "h100", "h100", "t4"), Workloads: []sim.Workload{
		pod("a", sim.Process{PID: 10, MemoryMiB: 1024, Load: load(1)}, sim.Process{PID: 11}), pod("b", sim.Process{PID: 12, GPU: 1, Load: load(0.5)}),
		pod("c", sim.Process{PID: 13, GPU: 1}),
	}})
	r.Write("proc/13/status", "Uid:\t4242\t4242\t4242\t4242\n")
	const cpus = "cpu0 0 0 0 0 0 0 0 0 0 0\ncpu1 0 0 0 0 0 0 0 0 0 0\n"
	r.Write("proc/stat", "cpu  100 0 100 100 0 0 0 0 0 0\n"+cpus)
	r.Write("proc/meminfo", "MemTotal: 1000 kB\nMemFree: 400 kB\nBuffers: 50 kB\nCached: 200 kB\nSReclaimable: 50 kB\n")
	s := r.InProcess(`
resource_attributes: {host.ip: {enabled: true}}
metrics:
  nvidia.gpu.node.user.device.count: {enabled: true}
  system.cpu.logical.count: {enabled: true}
  system.cpu.utilization: {enabled: true}
  system.memory.limit: {enabled: true}
  system.memory.usage: {enabled: true}
`).Settled()
	s.Expect(1, "node", ".node.info", ".model=t4")
	s.Expect(2, "node", ".node.device.count", ".model=h100", "hw.state=ok")
	s.Expect(1.5/5, "node", ".node.utilization")
	s.Expect((3*80+2*16)*gib, "node", ".node.memory.limit")
	s.Expect(1*gib, "node", ".node.memory.usage")
	s.Expect(2, "node", ".node.user.device.count", "user.name="+sim.UserName)
	s.Expect(1, "node", ".node.user.device.count", "user.name=4242")
	s.Expect(2, "node", "system.cpu.logical.count")
	s.Expect(1000<<10, "node", "system.memory.limit")
	s.Expect(300<<10, "node", "system.memory.usage", "system.memory.state=used")
	s.Expect(250<<10, "node", "system.memory.usage", "system.memory.state=cached")
	s.Absent("node", "system.cpu.utilization")

	addresses, err := net.InterfaceAddrs()
	require.NoError(t, err)
	routable := slices.ContainsFunc(addresses, func(a net.Addr) bool { return a.(*net.IPNet).IP.IsGlobalUnicast() })
	assert.Equal(t, routable, s.Resources["node"]["host.ip"] != "")
	assert.NotContains(t, s.Resources["node"]["host.ip"], "127.0.0.1")

	r.Write("proc/stat", "cpu  160 0 110 120 0 4 6 0 0 0\n"+cpus)
	s = r.Until("time has passed", func(s harness.Scrape) bool { return s.Has("node", "system.cpu.utilization") })
	for mode, want := range map[string]float64{"user": 0.6, "system": 0.1, "idle": 0.2, "interrupt": 0.1, "steal": 0} {
		s.Expect(want, "node", "system.cpu.utilization", "cpu.mode="+mode)
	}
}
