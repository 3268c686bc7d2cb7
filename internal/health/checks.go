// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// Reason is a cause of ill health.
type Reason string

// The reasons that code outside their rows refers to.
const (
	Lost           Reason = "lost"
	rebootRequired Reason = "reboot_required"
	resetRequired  Reason = "reset_required"
	fatalXid       Reason = "fatal_xid"
	pcieDegraded   Reason = "pcie_degraded"
)

const (
	resetNow    = "Drain it and reset it"
	resetLater  = "Reset it when it is idle"
	checkFabric = "Check Fabric Manager and the switches"
)

// check is one reason for which a GPU can be unhealthy.
type check struct {
	reason Reason
	state  gpu.Health
	// fault is a way of giving no reading that proves the reason.
	fault gpu.Fault
	// fields are what the check reads. Without an evidence function, the reason holds while any of them is set.
	fields []gpu.Field
	// evidence says whether a reading shows the reason, or that it cannot tell.
	evidence func(*examination) gpu.Opt[bool]
	wait     wait

	meaning, remedy string
}

// checks run from the gravest to the least grave. Idleness and the software power cap are not ill health.
var checks = []check{
	{
		reason: Lost, state: gpu.Failed, fault: gpu.Lost,
		meaning: "the driver has lost it", remedy: "Drain the node and reboot it",
	},
	{
		reason: "stuck", state: gpu.Failed, fault: gpu.Stuck,
		meaning: "the driver does not answer for it", remedy: resetNow,
	},
	{
		reason: "crashed", state: gpu.Failed, fault: gpu.Crashed,
		meaning: "reading it crashes the driver's library", remedy: resetNow,
	},
	{
		reason: rebootRequired, state: gpu.Failed, fields: []gpu.Field{gpu.RebootRequired},
		meaning: "the node needs a reboot", remedy: "Drain it first",
	},
	{
		reason: resetRequired, state: gpu.Failed, fault: gpu.NeedsReset, fields: []gpu.Field{gpu.ResetRequired},
		meaning: "it needs a reset", remedy: "Drain it first",
	},
	{
		reason: "remap_failed", state: gpu.Failed, fields: []gpu.Field{gpu.RemapFailed},
		meaning: "a bad memory row could not be replaced", remedy: "Replace the GPU",
	},
	{
		reason: "sram_threshold", state: gpu.Failed, fields: []gpu.Field{gpu.SRAMThresholdExceeded},
		meaning: "its SRAM errors have passed the driver's threshold", remedy: "Replace the GPU",
	},
	{
		reason: fatalXid, state: gpu.Failed,
		meaning: "it has had a fatal Xid", remedy: resetNow,
	},
	{
		reason: "unreadable", state: gpu.Failed, fault: gpu.Unreadable, evidence: coreReadingsFail,
		meaning: "its memory, power, temperature and utilization all give errors", remedy: resetNow,
	},
	{
		reason: "fabric_not_ready", state: gpu.Failed, fields: []gpu.Field{gpu.FabricPending}, wait: unbroken,
		meaning: "it has not joined its NVLink fabric", remedy: checkFabric,
	},
	{
		reason: "ecc_uncorrected", state: gpu.Degraded, fields: []gpu.Field{gpu.ECCUncorrected},
		meaning: "it has had uncorrected memory errors", remedy: resetLater,
	},
	{
		reason: "remap_pending", state: gpu.Degraded, fields: []gpu.Field{gpu.RemapPending},
		meaning: "a bad memory row will be replaced at its next reset", remedy: resetLater,
	},
	{
		reason: "retirement_pending", state: gpu.Degraded, fields: []gpu.Field{gpu.RetirementPending},
		meaning: "a bad memory page will be retired at its next reset", remedy: resetLater,
	},
	{
		reason: "thermal_slowdown", state: gpu.Degraded, wait: mostOfTheTime,
		fields:  []gpu.Field{gpu.ThrottledHWThermal, gpu.ThrottledSWThermal},
		meaning: "it is too hot to run at full speed", remedy: "Check its cooling",
	},
	{
		reason: "hw_slowdown", state: gpu.Degraded, wait: mostOfTheTime,
		fields:  []gpu.Field{gpu.ThrottledHWSlowdown, gpu.ThrottledPowerBrake},
		meaning: "its hardware has cut its clocks", remedy: "Check its power supply and cooling",
	},
	{
		reason: "nvlink_down", state: gpu.Degraded, evidence: lacksNVLinks, wait: unbroken,
		fields:  []gpu.Field{gpu.NVLinksUp},
		meaning: "it has fewer NVLinks up than it had, or than its peers have", remedy: resetLater,
	},
	{
		reason: "fabric_unhealthy", state: gpu.Degraded, fields: []gpu.Field{gpu.FabricUnhealthy},
		meaning: "its NVLink fabric is unhealthy", remedy: checkFabric,
	},
	{
		reason: pcieDegraded, state: gpu.Degraded, evidence: pcieLinkIsDegraded, wait: unbroken,
		fields:  []gpu.Field{gpu.PCIeWidth, gpu.PCIeMaxWidth, gpu.PCIeGeneration, gpu.PCIeMaxGeneration, gpu.LatestBusy},
		meaning: "its PCIe link is narrower or slower than it was, or than its peers' are", remedy: "Reboot the node, and if that does not help, reseat the GPU",
	},
	{
		reason: "clock_low", state: gpu.Degraded, evidence: clockIsLow, wait: mostOfTheTime,
		fields:  []gpu.Field{gpu.SMClock, gpu.LatestBusy, gpu.ThrottledPowerCap, gpu.ClocksSet},
		meaning: "its clock is far below its peers' under like load", remedy: "Check its power supply and cooling, and whether its clocks were locked",
	},
	{
		reason: "memory_leaked", state: gpu.Degraded, evidence: defunctProcessHoldsMemory,
		meaning: "a defunct process holds some of its memory", remedy: "End that process's parent and children, or reset the GPU",
	},
}

// Fields returns the values that the checks rest on, apart from those that are ignored.
func (c *Config) Fields() []gpu.Field {
	// The energy counter shows when the GPU has been reset.
	fields := []gpu.Field{gpu.EnergyTotal}
	// A GPU is ok only while it gives a core reading. Memory is always read, but some GPUs have none of their own.
	fields = append(fields, gpu.Power, gpu.PowerLimit, gpu.HighestPowerLimit)
	for i := range checks {
		if !c.Ignores(checks[i].reason) {
			fields = append(fields, checks[i].fields...)
		}
	}
	return fields
}

// examination is what the checks look at: a reading, what is remembered of its GPU, and the other GPUs.
type examination struct {
	*Observation
	own *Tracker
	// peers are the other GPUs of its model that have a reading.
	peers []*Tracker
}

func (c *check) examine(e *examination) gpu.Opt[bool] {
	if c.evidence != nil {
		return c.evidence(e)
	}
	var set gpu.Opt[bool]
	for _, field := range c.fields {
		if value := e.Reading.Values[field]; value.OK {
			set = gpu.Some(set.V || value.V != 0)
		}
	}
	return set
}

func coreReadingsFail(e *examination) gpu.Opt[bool] {
	if e.Reading.Values.HasCoreReading() {
		return gpu.Some(false)
	}
	return gpu.When(e.Reading.CoreFailed, true)
}

func defunctProcessHoldsMemory(e *examination) gpu.Opt[bool] { return e.own.Leaks }
