// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// GPUMissing is the reason for a GPU that should be there and is not in the driver.
const GPUMissing Reason = "gpu_missing"

// nodeCheck is one reason for which a node fails, whatever its GPUs say.
type nodeCheck struct {
	reason   Reason
	evidence func(*nodeExamination) gpu.Opt[bool]
	// meaning may name what it has found.
	meaning func(*Node) string
	remedy  string
}

var nodeChecks = []nodeCheck{
	{
		reason: "driver_down", evidence: driverIsDown,
		meaning: func(*Node) string { return "it has GPUs, and their driver is absent or does not answer" },
		remedy:  "Load the driver, or reboot the node",
	},
	{
		reason: GPUMissing, evidence: gpuIsMissing, meaning: (*Node).describeMissing,
		remedy: "Look for the GPU in the kernel log, and reboot the node",
	},
}

// Node follows what can be wrong with a node apart from the GPUs that answer. It is plain data, and part of the
// stored format. Its zero value knows nothing.
type Node struct {
	Findings Findings `json:"findings,omitzero"`
	// Missing holds the bus ids of the GPUs that the driver lacks, where those are known.
	Missing []string `json:"missing,omitzero"`
	// Shortfall is how many GPUs fewer than expected the driver has.
	Shortfall int `json:"shortfall,omitzero"`
	// FatalSXid has the time of the last such error.
	FatalSXid gpu.Opt[SXid] `json:"fatal_sxid"`
}

// NodeObservation is the outcome of a poll, and what is needed to judge it.
type NodeObservation struct {
	Status gpu.Status
	Census *inventory.Census
	// Present are the selected GPUs that the driver has now, and Lost those that it has had since the boot.
	Present, Lost []gpu.Device
}

type nodeExamination struct {
	*NodeObservation
	own *Node
	cfg *Config
}

// AddPoll takes in the outcome of a poll.
func (n *Node) AddPoll(now time.Time, o *NodeObservation, cfg *Config) {
	e := &nodeExamination{NodeObservation: o, own: n, cfg: cfg}
	if e.driverAnswers() {
		n.Missing, n.Shortfall = e.findMissing()
	}
	for _, c := range nodeChecks {
		n.Findings.update(now, c.reason, c.evidence(e), unbroken, cfg.GracePeriod)
	}
}

func (e *nodeExamination) driverAnswers() bool {
	return e.Status.State == gpu.NodeOK || e.Status.State == gpu.NoGPU
}

// driverIsDown needs evidence against the driver. A collector that merely lacks its library must not drain a fleet.
func driverIsDown(e *nodeExamination) gpu.Opt[bool] {
	if e.driverAnswers() {
		return gpu.Some(false)
	}
	var onBus, moduleWorks bool
	for _, g := range e.Census.Bus.V {
		onBus = onBus || !g.Foreign
		moduleWorks = moduleWorks || g.Bound && g.Described
	}
	isStillOurs := func(d gpu.Device) bool { return !e.Census.On(d.BusID).Foreign }
	hasGPUs := onBus || e.cfg.ExpectedGPUs > 0 || slices.ContainsFunc(slices.Concat(e.Present, e.Lost), isStillOurs)
	moduleIsAbsent := e.Status.State == gpu.NoDriver && e.Census.Bus.OK && !moduleWorks
	blamed := slices.ContainsFunc(e.Status.Problems, func(p gpu.Problem) bool { return p.BlamesDriver })
	return gpu.When(hasGPUs && (e.Status.State == gpu.Stalled || moduleIsAbsent || blamed), true)
}

func gpuIsMissing(e *nodeExamination) gpu.Opt[bool] {
	missing := len(e.own.Missing) > 0 || e.own.Shortfall > 0
	couldTell := len(e.Census.Bus.V) > 0 || e.cfg.ExpectedGPUs > 0
	return gpu.When(e.driverAnswers() && (missing || couldTell), missing)
}

func (e *nodeExamination) findMissing() (busIDs []string, shortfall int) {
	// A GPU that is there and has not said where, for no fault of its own, may be at any of the addresses.
	unidentified := 0
	for _, state := range e.Status.Unidentified {
		if state != gpu.Failed {
			unidentified++
		}
	}
	withoutAddress := unidentified
	for _, d := range e.Present {
		if d.BusID == "" {
			withoutAddress++
		}
	}
	if unlisted := e.unlisted(); len(unlisted) > withoutAddress {
		busIDs = unlisted
	}
	busIDs = append(busIDs, e.Census.LoggedLosses...)
	for _, d := range e.Lost {
		if busID := gpu.CanonicalBusID(d.BusID); busID != "" {
			busIDs = append(busIDs, busID)
		}
	}
	slices.Sort(busIDs)
	busIDs = slices.Compact(busIDs)
	if e.cfg.ExpectedGPUs == 0 {
		return busIDs, 0
	}
	shortfall = e.cfg.ExpectedGPUs - len(e.Present) - e.Census.Excluded - unidentified
	if shortfall <= 0 {
		return nil, 0
	}
	return busIDs, shortfall
}

// unlisted returns the addresses of the GPUs that the driver should have listed, and never has.
func (e *nodeExamination) unlisted() []string {
	var busIDs []string
	for _, g := range e.Census.Unlisted {
		if !g.Withheld && !e.mayBeTooOld(g) {
			busIDs = append(busIDs, g.BusID)
		}
	}
	return busIDs
}

// mayBeTooOld recognizes a graphics card for the console, of a kind that the driver has not taken.
func (e *nodeExamination) mayBeTooOld(g gpu.BusGPU) bool {
	kindIsTaken := slices.ContainsFunc(e.Census.Bus.V, func(other gpu.BusGPU) bool {
		return other.Product == g.Product && slices.Contains(e.Census.Listed, other.BusID)
	})
	return g.DrivesDisplays && !g.Bound && !kindIsTaken
}

// Addresses returns those of the missing GPUs, as lspci and the kernel log write them.
func (n *Node) Addresses() []string {
	var addresses []string
	for _, busID := range n.Missing {
		addresses = append(addresses, gpu.KernelAddress(busID))
	}
	return addresses
}

func (n *Node) describeMissing() string {
	var clauses []string
	if len(n.Missing) > 0 {
		clauses = append(clauses, "the driver lacks the GPU at "+strings.Join(n.Addresses(), " and at "))
	}
	if n.Shortfall > 0 {
		clauses = append(clauses, fmt.Sprintf("the driver has %d fewer than health.expected_gpus", n.Shortfall))
	}
	if len(clauses) == 0 {
		return "the driver lacks a GPU"
	}
	return strings.Join(clauses, ", and ")
}

// Status has the node's own issues. Its State is failed or empty: only its GPUs can show that a node is fit.
func (n *Node) Status(cfg *Config, hearsSXids bool) Status {
	var s Status
	if n.FatalSXid.OK || hearsSXids {
		s.add(n.sxidIssue(), cfg)
	}
	for _, c := range nodeChecks {
		if f, known := n.Findings[c.reason]; known {
			s.add(Issue{Reason: c.reason, State: gpu.Failed, Active: f.Active, Pending: f.pending(), Meaning: c.meaning(n), Remedy: c.remedy}, cfg)
		}
	}
	return s
}
