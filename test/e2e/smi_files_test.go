// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"fmt"
	"strconv"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

type expectedGPU struct {
	UUID, Name string
	Minor      *int     `json:"minor_number"`
	BusID      string   `json:"pci_bus_id"`
	Driver     string   `json:"driver_version"`
	Total      *float64 `json:"memory_total_bytes"`
	Used       *float64 `json:"memory_used_bytes"`
	Free       *float64 `json:"memory_free_bytes"`
	Reserved   *float64 `json:"memory_reserved_bytes"`
	Busy       *float64 `json:"gpu_utilization"`
	Celsius    *float64 `json:"temperature_c"`
	Watts      *float64 `json:"power_draw_w"`
	Limit      *float64 `json:"power_limit_w"`
	Instances  int      `json:"mig_device_count"`
	Processes  []struct {
		PID  int
		Used float64 `json:"used_bytes"`
	}
}

func (want *expectedGPU) check(t *testing.T, s harness.Scrape, index int) {
	id := want.UUID
	minor := ""
	if want.Minor != nil {
		minor = strconv.Itoa(*want.Minor)
	}
	assert.True(t, s.Resources[id].Has("hw.model="+want.Name, ".minor="+minor, ".pci.bus_id="+want.BusID, fmt.Sprint(".index=", index)), s.Resources[id])
	s.Expect(1, id, ".info", "hw.driver_version="+want.Driver)
	for _, c := range []struct {
		value      *float64
		name       string
		attributes []string
	}{
		{want.Total, "hw.gpu.memory.limit", nil},
		{want.Used, "hw.gpu.memory.usage", nil},
		{want.Free, ".memory.free", nil},
		{want.Reserved, ".memory.reserved", nil},
		{want.Busy, "hw.gpu.utilization", []string{general}},
		{want.Celsius, "hw.temperature", []string{"hw.sensor_location=gpu"}},
		{want.Watts, "hw.power", nil},
		{want.Limit, ".power.limit", nil},
	} {
		if c.value == nil {
			assert.Empty(t, s.Select(id, c.name, c.attributes...))
		} else {
			s.Expect(*c.value, id, c.name, c.attributes...)
		}
	}
	assert.Len(t, s.Select("", ".mig.memory.limit", "hw.id="+id), want.Instances)
	assert.Len(t, s.Select("", ".process.memory.usage", "hw.id="+id), len(want.Processes))
	for _, p := range want.Processes {
		s.Expect(p.Used, fmt.Sprint(id, "/host/", p.PID), ".process.memory.usage")
	}
}

func TestRealOutputGivesItsExpectedValues(t *testing.T) {
	t.Parallel()
	files := fixture.ReadJSON[map[string][]expectedGPU](t, fixture.External(t, "nvidia-smi/expected.json"))
	require.NotEmpty(t, files)
	// The real captures are all of healthy GPUs.
	ill := map[string][]string{"v13-mock-gpu-lost.xml": {"0 remap_failed", "0 ecc_uncorrected", "1 lost"}, "v13-mock-ecc.xml": {"0 remap_failed", "0 ecc_uncorrected"}}
	// Without a grace period, a false alarm shows at once.
	const config = `
source: nvidia_smi
nvidia_smi: {file: %q}
health: {grace_period: 0s}
metrics: {nvidia.gpu.process.memory.usage: {enabled: true}}`
	for name, gpus := range files {
		t.Run(name, func(t *testing.T) {
			c := collector(t, sim.Scenario{})
			c.Start(fmt.Sprintf(config, fixture.External(t, "nvidia-smi/"+name)))
			c.Next() // GPUs are compared from the second reading on.
			s := c.Next()
			assert.Len(t, s.Select("", ".info"), len(gpus))
			for index := range gpus {
				gpus[index].check(t, s, index)
			}
			var issues []string
			for _, p := range s.Select("", ".health.issue") {
				if p.Value == 1 {
					issues = append(issues, s.Resources[p.ID]["nvidia.gpu.index"]+" "+p.Attributes["nvidia.gpu.health.reason"])
				}
			}
			assert.Equal(t, ill[name], issues)
			assert.Equal(t, ill[name] != nil, s.Is(1, "node", nodeHealth, "hw.state=failed"))
		})
	}
}
