// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// fieldRow is a value that comes in the one call for field values. That makes it cheaper than a getter.
type fieldRow struct {
	field gpu.Field
	// name and id are those in nvml.h.
	name fieldName
	id   uint32
	// from and before bound the drivers on which the id has this meaning. Most ids have never meant anything else, and
	// need no bounds: a driver that is too old refuses them.
	from, before version
	scope        uint32
	// unit is the driver's.
	unit unit
	// highest is the largest true reading, in base units, of a field that has no limit in package gpu.
	// Anything larger is the driver's marker or garbage, and is dropped.
	highest float64
}

var fieldRows = []fieldRow{
	{field: gpu.Power, name: "POWER_AVERAGE", id: 185, unit: milli},
	{field: gpu.ModulePower, name: "POWER_AVERAGE", id: 185, scope: moduleScope, unit: milli},
	{field: gpu.PowerLimit, name: "POWER_CURRENT_LIMIT", id: 190, unit: milli},
	{field: gpu.HighestPowerLimit, name: "POWER_MAX_LIMIT", id: 188, unit: milli},
	{field: gpu.EnergyTotal, name: "TOTAL_ENERGY_CONSUMPTION", id: 83, unit: milli},
	{field: gpu.MemoryTemperature, name: memoryTemperature, id: 82, unit: plain},
	{field: gpu.PowerCapTotal, name: "PERF_POLICY_POWER", id: 74, unit: nano},
	{field: gpu.SWThermalTotal, name: thermalTime, id: 75, before: timersAdded, unit: nano},
	{field: gpu.SWThermalTotal, name: swThermalTime, id: 251, from: timersAdded, before: timersMoved, unit: nano},
	{field: gpu.SWThermalTotal, name: swThermalTime, id: 269, from: timersMoved, unit: nano},
	{field: gpu.HWThermalTotal, name: "CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN", id: 252, from: timersAdded, before: timersMoved, unit: nano},
	{field: gpu.HWThermalTotal, name: "CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN", id: 270, from: timersMoved, unit: nano},
	{field: gpu.PowerBrakeTotal, name: "CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN", id: 253, from: timersAdded, before: timersMoved, unit: nano},
	{field: gpu.PowerBrakeTotal, name: "CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN", id: 271, from: timersMoved, unit: nano},
	{field: gpu.ECCCorrected, name: "ECC_SBE_VOL_TOTAL", id: 3, unit: plain},
	{field: gpu.ECCUncorrected, name: "ECC_DBE_VOL_TOTAL", id: 4, unit: plain},
	{field: gpu.RowsCorrected, name: "REMAPPED_COR", id: 142, unit: plain},
	{field: gpu.RowsUncorrected, name: "REMAPPED_UNC", id: 143, unit: plain},
	{field: gpu.RemapPending, name: "REMAPPED_PENDING", id: 144, unit: plain},
	{field: gpu.RemapFailed, name: "REMAPPED_FAILURE", id: 145, unit: plain},
	{field: gpu.PagesCorrected, name: "RETIRED_SBE", id: 29, unit: plain},
	{field: gpu.PagesUncorrected, name: "RETIRED_DBE", id: 30, unit: plain},
	{field: gpu.RetirementPending, name: "RETIRED_PENDING", id: 31, unit: plain},
	{field: gpu.PCIeReplays, name: "PCIE_REPLAY_COUNTER", id: 94, unit: plain},
}

// getter is a value that has a C function of its own. The function must be in boundCalls.
type getter struct {
	field    gpu.Field
	function Function
	argument uint64
	unit     unit
	// highest is as in fieldRow.
	highest float64
}

// getters are asked in order, and only for a value that is still unknown, so a row can stand in for a field or for
// the row before it.
var getters = []getter{
	{field: gpu.Power, function: GetPowerUsage, unit: milli},
	{field: gpu.PowerLimit, function: GetEnforcedPowerLimit, unit: milli},
	{field: gpu.EnergyTotal, function: GetTotalEnergyConsumption, unit: milli},
	{field: gpu.PCIeReplays, function: GetPcieReplayCounter, unit: plain},
	{field: gpu.Temperature, function: GetTemperature, unit: plain},
	{field: gpu.Temperature, function: GetTemperatureV, unit: plain},
	{field: gpu.TemperatureHeadroom, function: GetMarginTemperature, unit: plain},
	{field: gpu.FanSpeed, function: GetFanSpeed, unit: percent},
	{field: gpu.SMClock, function: GetClockInfo, argument: smClock, unit: mega},
	{field: gpu.MemoryClock, function: GetClockInfo, argument: memoryClock, unit: mega},
	{field: gpu.PerformanceState, function: GetPerformanceState, unit: plain},
	{field: gpu.EncoderBusy, function: GetEncoderUtilization, unit: percent},
	{field: gpu.DecoderBusy, function: GetDecoderUtilization, unit: percent},
	{field: gpu.PCIeGeneration, function: GetCurrPcieLinkGeneration, unit: plain},
	{field: gpu.PCIeWidth, function: GetCurrPcieLinkWidth, unit: plain},
}

// constantGetters say what the GPU can do. They are asked until they have answered.
var constantGetters = []getter{
	{field: gpu.SMClockLimit, function: GetMaxClockInfo, argument: smClock, unit: mega},
	{field: gpu.PCIeMaxGeneration, function: GetMaxPcieLinkGeneration, unit: plain},
	{field: gpu.PCIeMaxWidth, function: GetMaxPcieLinkWidth, unit: plain},
}

// throughputGetters sleep for 20 ms each, so they are only for GPUs whose PCIe traffic GPM does not count.
var throughputGetters = []getter{
	{field: gpu.PCIeTxRate, function: GetPcieThroughput, argument: pcieTransmit, unit: kibi},
	{field: gpu.PCIeRxRate, function: GetPcieThroughput, argument: pcieReceive, unit: kibi},
}
