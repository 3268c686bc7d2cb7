// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"encoding/csv"
	"os"
	"strconv"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// row is one second of a real GPU that serves a language model, by column. It lacks the cells that are empty.
type row map[string]float64

var gpmColumns = map[uint32]string{2: "sm_util_pct", 3: "sm_occupancy_pct", 5: "tensor_util_pct", 10: "dram_bw_util_pct"}

func readRows(t *testing.T, name string) []row {
	file, err := os.Open(fixture.External(t, "recordings/"+name))
	require.NoError(t, err)
	defer file.Close()
	lines, err := csv.NewReader(file).ReadAll()
	require.NoError(t, err)
	var rows []row
	for _, line := range lines[1:] {
		r := row{}
		for i, cell := range line {
			if cell != "" {
				r[lines[0][i]], err = strconv.ParseFloat(cell, 64)
				require.NoError(t, err)
			}
		}
		rows = append(rows, r)
	}
	return rows
}

// idle is the row of a second in which nothing happened.
func (r row) idle() row {
	idle := row{}
	for column, value := range r {
		idle[column] = value
		if column[len(column)-4:] == "_pct" {
			idle[column] = 0
		}
	}
	return idle
}

// recordingOf turns rows into the calls that gave them, with so many idle seconds at each end, in which a collector
// can start and finish. The files hold no sample buffer, so each second's utilization stands for its one sample.
func recordingOf(rows []row, idleSeconds int) *recording.Recording {
	var padded []row
	for range idleSeconds {
		padded = append(padded, rows[0].idle())
	}
	padded = append(padded, rows[1:]...) // The first row only begins the first second.
	for range idleSeconds {
		padded = append(padded, rows[len(rows)-1].idle())
	}

	_, hasGPM := rows[0]["sm_util_pct"]
	entries := []recording.Entry{
		{Call: nvml.Call{Function: nvml.Init}},
		{Call: nvml.Call{Function: nvml.GetCount}, Answer: nvml.Answer{Value: 1}},
		entry(0, nvml.GetHandleByIndex, nvml.Answer{}),
		entry(0, nvml.GetUUID, nvml.Answer{Text: recorded0}),
	}
	if hasGPM {
		entries = append(entries, entry(0, nvml.GpmQueryDeviceSupport, nvml.Answer{Value: 1}),
			entry(0, nvml.GpmSampleAlloc, nvml.Answer{}), entry(0, nvml.GpmSampleFree, nvml.Answer{}))
	}
	for second, r := range padded {
		entries = append(entries, r.readings(second)...)
		if hasGPM {
			entries = append(entries, r.gpmWindow(second)...)
		}
	}
	seen := map[nvml.Function]bool{}
	for _, e := range entries {
		if !seen[e.Function] {
			entries[0].Exports = append(entries[0].Exports, e.Function)
		}
		seen[e.Function] = true
	}
	return &recording.Recording{Entries: entries, Duration: recording.Seconds(len(padded))}
}

func entry(second int, function nvml.Function, answer nvml.Answer) recording.Entry {
	return recording.Entry{At: recording.Seconds(second), Call: nvml.Call{Function: function, Handle: nvml.GPUAt(0)}, Answer: answer}
}

func (r row) readings(second int) []recording.Entry {
	used := uint64(r["memory_used_bytes"])
	free := uint64(r["memory_free_bytes"])
	sample := nvml.Sample{Stamp: uint64(second+1000) * 1e6, Bits: uint64(r["gpu_util_pct"])}
	return []recording.Entry{
		entry(second, nvml.GetUtilizationRates, nvml.Answer{Rates: nvml.Rates{GPU: uint32(r["gpu_util_pct"]), Memory: uint32(r["memory_util_pct"])}}),
		entry(second, nvml.GetSamples, nvml.Answer{SampleType: nvml.Uint32, Samples: []nvml.Sample{sample}}),
		entry(second, nvml.GetPowerUsage, nvml.Answer{Value: int64(r["power_mw"])}),
		entry(second, nvml.GetTotalEnergyConsumption, nvml.Answer{Value: int64(r["energy_mj"])}),
		entry(second, nvml.GetTemperature, nvml.Answer{Value: int64(r["temperature_c"])}),
		entry(second, nvml.GetMemoryInfo, nvml.Answer{Memory: nvml.Memory{Total: used + free, Used: used, Free: free}}),
	}
}

// gpmWindow ends the window that began a second earlier.
func (r row) gpmWindow(second int) []recording.Entry {
	sample := entry(second, nvml.GpmSampleGet, nvml.Answer{})
	sample.Object = nvml.Object(second + 1)
	if second == 0 {
		return []recording.Entry{sample}
	}
	metrics := entry(second, nvml.GpmMetricsGet, nvml.Answer{})
	metrics.Older = sample.Object - 1
	metrics.Object = sample.Object
	for id, column := range gpmColumns {
		metrics.Metrics = append(metrics.Metrics, nvml.Metric{ID: id, Value: nvml.Float(r[column])})
	}
	return []recording.Entry{sample, metrics}
}
