// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

var recoveries = map[string]gpu.Recovery{
	"None":            gpu.NoRecovery,
	"Reset":           gpu.ResetRecovery,
	"Drain and Reset": gpu.ResetRecovery,
	"Reboot":          gpu.RebootRecovery,
	"Drain P2P":       gpu.OtherRecovery,
}

func setAll(v *gpu.Values, values map[gpu.Field]gpu.Num) {
	for field, value := range values {
		v.SetKnown(field, value)
	}
}

func (m *memoryNode) values() (v gpu.Values) {
	setAll(&v, map[gpu.Field]gpu.Num{
		gpu.MemoryTotal:    mebibytes.of(m.Total),
		gpu.MemoryReserved: mebibytes.of(m.Reserved),
		gpu.MemoryUsed:     mebibytes.of(m.Used),
		gpu.MemoryFree:     mebibytes.of(m.Free),
	})
	// Only a total that was read can contradict its parts, so that one that was not costs nothing else.
	if mebibytes.of(m.Total).OK {
		v.CheckMemory()
	}
	return v
}

func (g *gpuNode) values() gpu.Values {
	v := g.Memory.values()
	bar1 := g.BAR1.values()
	ecc := &g.ECC
	reason := func(suffix string) gpu.Num { return flag(g.Reasons.get(suffix), g.OldReasons.get(suffix)) }
	setAll(&v, map[gpu.Field]gpu.Num{
		gpu.BAR1Total:           bar1[gpu.MemoryTotal],
		gpu.BAR1Used:            bar1[gpu.MemoryUsed],
		gpu.LatestBusy:          percent.of(g.Busy),
		gpu.MemoryCopyBusy:      percent.of(g.MemoryBusy),
		gpu.EncoderBusy:         percent.of(g.Encoder),
		gpu.DecoderBusy:         percent.of(g.Decoder),
		gpu.Power:               watts.of(g.Power.Draw, g.OldPower.Draw, g.Power.Average, g.Power.Instant),
		gpu.PowerLimit:          watts.of(g.Power.Limit, g.Power.Enforced, g.OldPower.Enforced),
		gpu.HighestPowerLimit:   watts.of(g.Power.Highest, g.OldPower.Highest),
		gpu.ModulePower:         watts.of(g.ModulePower.Draw, g.ModulePower.Average, g.ModulePower.Instant),
		gpu.Temperature:         celsius.of(g.Temperature),
		gpu.MemoryTemperature:   celsius.of(g.MemoryTemperature),
		gpu.TemperatureHeadroom: celsius.of(g.Headroom),
		gpu.FanSpeed:            percent.of(g.Fan),
		gpu.SMClock:             megahertz.of(g.SMClock),
		gpu.SMClockLimit:        megahertz.of(g.SMClockLimit),
		gpu.PerformanceState:    performanceState(g.PerformanceState),
		gpu.MemoryClock:         megahertz.of(g.MemoryClock),
		gpu.PCIeGeneration:      count.of(g.Generation),
		gpu.PCIeWidth:           lanes.of(g.Width),
		gpu.PCIeMaxGeneration:   count.of(g.MaxGeneration),
		gpu.PCIeMaxWidth:        lanes.of(g.MaxWidth),
		gpu.PCIeTxRate:          kibibytesPerSecond.of(g.Sent),
		gpu.PCIeRxRate:          kibibytesPerSecond.of(g.Received),
		gpu.PCIeReplays:         count.of(g.Replays),

		gpu.ClocksSet:           reason("_applications_clocks_setting"),
		gpu.ThrottledPowerCap:   reason("_sw_power_cap"),
		gpu.ThrottledSWThermal:  reason("_sw_thermal_slowdown"),
		gpu.ThrottledHWThermal:  reason("_hw_thermal_slowdown"),
		gpu.ThrottledPowerBrake: reason("_hw_power_brake_slowdown"),
		gpu.ThrottledHWSlowdown: reason("_hw_slowdown"),
		gpu.PowerCapTotal:       microseconds.of(g.ReasonTimes.get("_sw_power_cap")),
		gpu.SWThermalTotal:      microseconds.of(g.ReasonTimes.get("_sw_therm_slowdown")),
		gpu.HWThermalTotal:      microseconds.of(g.ReasonTimes.get("_hw_therm_slowdown")),
		gpu.PowerBrakeTotal:     microseconds.of(g.ReasonTimes.get("_hw_power_brake")),

		gpu.ECCCorrected:          sum(ecc.SingleBit, ecc.SRAMCorrected, ecc.DRAMCorrected),
		gpu.ECCUncorrected:        sum(ecc.DoubleBit, ecc.SRAMUncorrected, ecc.SRAMParity, ecc.SRAMSECDED, ecc.DRAMUncorrected),
		gpu.RowsCorrected:         count.of(g.RowsCorrected),
		gpu.RowsUncorrected:       count.of(g.RowsUncorrected),
		gpu.RemapPending:          flag(g.RemapPending),
		gpu.RemapFailed:           flag(g.RemapFailed),
		gpu.PagesCorrected:        count.of(g.PagesCorrected),
		gpu.PagesUncorrected:      count.of(g.PagesUncorrected),
		gpu.RetirementPending:     flag(g.RetirementPending, g.BlacklistPending),
		gpu.ResetRequired:         flag(g.ResetRequired),
		gpu.SRAMThresholdExceeded: flag(g.SRAMThreshold),
		gpu.FabricUnhealthy:       g.Fabric.unhealthy(),
		gpu.FabricPending:         g.Fabric.pending(),
	})
	v.CheckPower()
	if recovery, ok := recoveries[strings.TrimSpace(g.Recovery)]; ok {
		v.SetRecovery(recovery)
	}
	if flag(g.ECCMode) == gpu.Some(0.0) {
		delete(v, gpu.ECCCorrected)
		delete(v, gpu.ECCUncorrected)
	}
	return v
}

func (f *fabricNode) pending() gpu.Num {
	switch name(f.State) {
	case "Not Started", "In Progress":
		return gpu.Some(1.0)
	case "Completed":
		return gpu.Some(0.0)
	default:
		return gpu.Num{}
	}
}

func (f *fabricNode) unhealthy() gpu.Num {
	status := name(f.Status)
	if name(f.State) != "Completed" || status == "" {
		return gpu.Num{}
	}
	summary := name(f.Summary)
	badSummary := summary != "" && summary != "Healthy"
	badLinks := name(f.Bandwidth) == "Degraded" || flag(f.RouteUnhealthy).V == 1
	return gpu.Some(gpu.Flag(status != "Success" || badSummary || badLinks))
}
