// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Event is something that happened. It has one of Xid, SXid, Change and End.
type Event struct {
	Time time.Time
	// Device is empty for an event of the node itself.
	Device gpu.Device
	Xid    *XidReport
	SXid   *SXidReport
	Change *HealthChange
	End    *account.WorkloadTotals
}

func endEvents(device gpu.Device, ended []*account.WorkloadTotals) (events []Event) {
	for _, w := range ended {
		events = append(events, Event{Time: w.Life.Until, Device: device, End: w})
	}
	return events
}

// XidReport stands for one or more Xids of one code.
type XidReport struct {
	health.Xid
	Code, Count int
	Instance    gpu.Opt[int]
	// Workload is known where only one can have been there.
	Workload gpu.Opt[workload.Identity]
}

// SXidReport stands for one or more errors of one NVSwitch with one code.
type SXidReport struct {
	BusID       string
	Code, Count int
	// SaysFatal is the kernel line's own word, which may be about one link only.
	SaysFatal bool
}

// HealthChange is a change of a GPU's state or of its reasons, or of the node's own reasons.
type HealthChange struct {
	health.Status
	// Previous is empty for a GPU that was not seen before.
	Previous gpu.Health
	// Cause is the driver's error, if it gave one.
	Cause string
}

// announce returns an event if a GPU's health has changed. One that is healthy when first seen is no news.
func (d *Decider) announce(now time.Time, g *GPUState, cause string) []Event {
	before := g.Announced
	g.Announced = g.Health.Status(&d.Settings.Health)
	if slices.Equal(before.Active(), g.Announced.Active()) || !g.Announced.State.IsVerdict() {
		return nil
	}
	change := &HealthChange{Status: g.Announced, Previous: before.State, Cause: cause}
	return []Event{{Time: now, Device: g.Device, Change: change}}
}

// announceFailure is announce, but only for a GPU that has failed.
func (d *Decider) announceFailure(now time.Time, g *GPUState, cause string) []Event {
	if g.Health.Status(&d.Settings.Health).State != gpu.Failed {
		return nil
	}
	return d.announce(now, g, cause)
}
