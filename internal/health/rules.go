// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Reason is a cause of ill health.
type Reason string

// rule is a reason, and the evidence for it: a fault, or any of some fields. A rule with neither is kept by the Tracker.
type rule struct {
	reason          Reason
	state           gpu.Health
	fault           gpu.Fault
	fields          []gpu.Field
	meaning, remedy string
}

const (
	rebootRequired Reason = "reboot_required"
	resetRequired  Reason = "reset_required"
	fabricNotReady Reason = "fabric_not_ready"
	fatalXid       Reason = "fatal_xid"
	linkDown       Reason = "nvlink_down"

	resetNow   = "Drain it and reset it"
	resetLater = "Reset it when it is idle"
)

// rules run from the gravest to the least grave. Idleness and the software power cap are not ill health.
var rules = [...]rule{
	{"lost", gpu.Failed, gpu.Lost, nil, "the driver has lost it", "Drain the node and reboot it"},
	{"stuck", gpu.Failed, gpu.Stuck, nil, "the driver does not answer for it", resetNow},
	{"crashed", gpu.Failed, gpu.Crashed, nil, "reading it crashes the driver's library", resetNow},
	{rebootRequired, gpu.Failed, "", []gpu.Field{gpu.RebootRequired}, "the node needs a reboot", "Drain it first"},
	{resetRequired, gpu.Failed, gpu.NeedsReset, []gpu.Field{gpu.ResetRequired}, "it needs a reset", "Drain it first"},
	{"remap_failed", gpu.Failed, "", []gpu.Field{gpu.RemapFailed}, "a bad memory row could not be replaced", "Replace the GPU"},
	{"sram_threshold", gpu.Failed, "", []gpu.Field{gpu.SRAMThresholdExceeded}, "its SRAM errors have passed the driver's threshold", "Replace the GPU"},
	{fatalXid, gpu.Failed, "", nil, "it has had a fatal Xid", resetNow},
	{fabricNotReady, gpu.Failed, "", []gpu.Field{gpu.FabricPending}, "it has not joined its NVLink fabric", "Check Fabric Manager and the switches"},
	{"ecc_uncorrected", gpu.Degraded, "", []gpu.Field{gpu.ECCUncorrected}, "it has had uncorrected memory errors", resetLater},
	{"remap_pending", gpu.Degraded, "", []gpu.Field{gpu.RemapPending}, "a bad memory row will be replaced at its next reset", resetLater},
	{"retirement_pending", gpu.Degraded, "", []gpu.Field{gpu.RetirementPending}, "a bad memory page will be retired at its next reset", resetLater},
	{"thermal_slowdown", gpu.Degraded, "", []gpu.Field{gpu.ThrottledHWThermal, gpu.ThrottledSWThermal}, "it is too hot to run at full speed", "Check its cooling"},
	{"hw_slowdown", gpu.Degraded, "", []gpu.Field{gpu.ThrottledHWSlowdown, gpu.ThrottledPowerBrake}, "its hardware has cut its clocks", "Check its power supply and cooling"},
	{linkDown, gpu.Degraded, "", nil, "an NVLink that was up is down", resetLater},
	{"fabric_unhealthy", gpu.Degraded, "", []gpu.Field{gpu.FabricUnhealthy}, "its NVLink fabric is unhealthy", "Check Fabric Manager and the switches"},
}

// Fields returns the values that health rests on.
func Fields() []gpu.Field {
	// The energy counter shows when the GPU has been reset.
	fields := []gpu.Field{gpu.NVLinksUp, gpu.EnergyTotal}
	// A GPU is ok only while it gives a core reading. Memory is always read, but some GPUs have none of their own.
	fields = append(fields, gpu.Power, gpu.PowerLimit, gpu.HighestPowerLimit)
	for _, r := range rules {
		fields = append(fields, r.fields...)
	}
	return fields
}

// Issue is a reason about which something is known.
type Issue struct {
	Reason Reason
	Active bool
	// Meaning is a clause, and Remedy a sentence without its full stop.
	Meaning, Remedy string
}

// Status is a GPU's health. Its State is empty until something is known.
type Status struct {
	State gpu.Health
	// Issues begin with the gravest.
	Issues []Issue
}

// Active returns the issues that the GPU has.
func (s Status) Active() (active []Issue) {
	for _, issue := range s.Issues {
		if issue.Active {
			active = append(active, issue)
		}
	}
	return active
}

// Describe says what issues mean, as a clause.
func Describe(issues []Issue) string {
	meanings := make([]string, len(issues))
	for i, issue := range issues {
		meanings[i] = issue.Meaning
	}
	return strings.Join(meanings, "; ")
}
