// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package worker

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source"
)

// conclude reports the GPUs that a full poll did not reach, and works out the state of the node.
func (p *poll) conclude() {
	p.main.seasoned = true
	wasStalled := p.status.State == gpu.Stalled
	p.status = p.reportMissing()
	if !p.quarantine.has(hanging) {
		p.dismissListener()
	}

	hangs := p.quarantine.unexplained(hanging)
	crashes := p.quarantine.unexplained(crashing)
	switch {
	case p.count == 0:
		p.reportNoGPU()
		return
	case !p.anyRead && len(hangs) > 0:
		p.status.State = gpu.Stalled
		p.status.Problems = append(p.status.Problems, outageFrom(hangs[0].lostTo).problem)
	case !p.anyRead && len(crashes) > 1:
		p.status.State = gpu.NoDriver
		p.status.Problems = append(p.status.Problems, outageFrom(crashes[0].lostTo).problem)
	case wasStalled:
		for _, e := range append(hangs, p.quarantine.unexplained(blocking)...) {
			e.retry = source.Retry{}
		}
	}
	p.restart = source.Retry{}
	if p.anyRead && p.cfg.Wanted.Processes && p.quarantine.forbidsProcessCalls() {
		p.status.Problems = append(p.status.Problems, gpu.Problem{
			Subject: "process calls",
			Cause:   "No GPU's processes are listed while a call to the driver hangs, because listing them waits for every GPU",
			Remedy:  "Look for Xid errors in the kernel log, and reset the GPU that has them",
		})
	}
}

// reportMissing gives a result for each known GPU that was not read, and has those probed that may come back.
func (p *poll) reportMissing() gpu.Status {
	listing := inventory.Listing{Unidentified: slices.Clone(p.silent), Absence: gpu.Lost, AbsenceCause: "the driver no longer lists it"}
	if p.quarantine.mayHideOthers() {
		listing.Absence = gpu.Unexplained
		listing.AbsenceCause = "the GPUs were renumbered, and it may have the index of one that is in quarantine"
	}
	for _, d := range p.main.polled {
		listing.Found = append(listing.Found, d.UUID)
	}
	for _, e := range p.quarantine.entries {
		switch {
		case e.leftOut() && e.uuid != "":
			listing.Found = append(listing.Found, e.uuid)
			p.main.skipped[e.uuid] = true
			p.reportLeftOut(e)
		case e.leftOut():
			at := gpu.Position{Index: gpu.Some(e.index)}
			listing.Unidentified = append(listing.Unidentified, inventory.Unidentified{Position: at, Fault: e.fault, Cause: e.cause})
		}
	}

	results, status := p.cfg.Inventory.Reconcile(listing)
	for _, result := range results {
		p.cfg.Sink.Result(result)
		if mayComeBack(result.Fault) {
			p.quarantine.add(result.Device.UUID, result.Device.Index, failing)
		}
	}
	for _, u := range p.silent {
		known := slices.ContainsFunc(results, func(r gpu.Result) bool { return u.Holds(r.Device) })
		if !known && mayComeBack(u.Fault) && p.cfg.Inventory.MayAdmit(u.Position) {
			p.quarantine.add("", u.Index.V, failing)
		}
	}
	return status
}

func mayComeBack(fault gpu.Fault) bool { return fault == gpu.Lost || fault == gpu.NeedsReset }

func (p *poll) reportNoGPU() {
	p.status.State = gpu.NoGPU
	p.status.Problems = append(p.status.Problems, gpu.Problem{
		Subject: "GPUs",
		Cause:   "The NVIDIA driver is loaded but has no GPU",
		Remedy:  "In a container, set NVIDIA_VISIBLE_DEVICES=all. The receiver keeps looking",
	})
	// The library lists the GPUs once, when it starts.
	p.restart.Failed(longestStartDelay)
	p.replace("there is no GPU")
	p.dismissListener()
	// Without a main worker nothing is probed, so the next one starts afresh.
	p.quarantine.entries = slices.DeleteFunc(p.quarantine.entries, func(e *entry) bool { return e.leftOut() && e.probing == nil })
}
