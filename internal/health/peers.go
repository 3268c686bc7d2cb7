// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"math"
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	// loadedFrom is the utilization from which a GPU has no cause to save power on its link or its clock.
	loadedFrom = 0.8
	// lowClock is the part of its peers' clock that a GPU must reach. Sound GPUs of one model differ by about a tenth.
	lowClock = 0.7
	// atLimitFrom is the part of its power limit that a GPU draws when that limit is what holds its clock down.
	atLimitFrom = 0.9
	// likeTensorActivity is how far apart the tensor activities of like loads may be.
	likeTensorActivity = 0.15
	// fewestPCIePeers keeps the second slot of a workstation, which is often narrower, from being a fault.
	fewestPCIePeers = 2
)

// meshArchitectures join eight GPUs unevenly, so in a virtual machine with four of them the counts of links differ.
var meshArchitectures = []string{"pascal", "volta"}

// votes counts the peers that can be compared with a GPU, and those that do better.
type votes struct{ better, all int }

func (v *votes) add(better bool) {
	v.all++
	if better {
		v.better++
	}
}

func (v votes) mostDoBetter(fewest int) bool { return v.all >= fewest && 2*v.better > v.all }

func (t *Tracker) loaded() bool { return t.Latest[gpu.LatestBusy].V >= loadedFrom }

func lacksNVLinks(e *examination) gpu.Opt[bool] {
	links := e.own.Latest[gpu.NVLinksUp]
	return gpu.When(links.OK, links.V < e.own.MostLinks || peersHaveMoreNVLinks(e, links.V))
}

func peersHaveMoreNVLinks(e *examination, links float64) bool {
	onSwitch := e.own.Latest[gpu.FabricPending].OK
	unbridged := links == 0 && !onSwitch && !strings.Contains(e.Device.Name, "SXM")
	// MIG turns a GPU's links off, and with them those that lead straight to it.
	turnedOff := e.own.MIG || e.own.GPUsInMIG > 0 && !onSwitch
	if unbridged || turnedOff || slices.Contains(meshArchitectures, e.Device.Architecture) {
		return false
	}
	var v votes
	for _, peer := range e.peers {
		if theirs := peer.Latest[gpu.NVLinksUp].V; theirs > 0 {
			v.add(theirs > links)
		}
	}
	// On a switch all are wired alike. Bridges may be fitted in any way.
	return onSwitch && v.better > 0 || v.mostDoBetter(1)
}

func pcieLinkIsDegraded(e *examination) gpu.Opt[bool] {
	own := e.own
	switch {
	case !own.Latest[gpu.PCIeWidth].OK:
		return gpu.Opt[bool]{}
	case linkIsNarrow(e):
		return gpu.Some(true)
	case own.loaded():
		return gpu.Some(linkIsSlow(e))
	default:
		// An idle GPU cannot show that a slow link has recovered.
		slowNow := own.Latest[gpu.PCIeGeneration].V < own.Latest[gpu.PCIeMaxGeneration].V
		return gpu.When(!slowNow || !own.Findings[pcieDegraded].Active, false)
	}
}

// linkIsNarrow allows for GPUs that narrow their link as they slow it, to save power.
func linkIsNarrow(e *examination) bool {
	own := e.own
	width := own.Latest[gpu.PCIeWidth].V
	generation := own.Latest[gpu.PCIeGeneration].V
	for seenAt, widest := range own.WidestLinks {
		if widest > width && (own.loaded() || float64(seenAt) <= generation) {
			return true
		}
	}

	for _, limit := range []gpu.Num{own.Latest[gpu.PCIeMaxWidth], e.SlotWidth} {
		if limit.OK && width >= limit.V {
			return false
		}
	}
	var v votes
	for _, peer := range e.peers {
		theirs := peer.Latest[gpu.PCIeWidth]
		moreAwake := !own.loaded() && peer.Latest[gpu.LatestBusy].V > 0 && peer.Latest[gpu.PCIeGeneration].V > generation
		if theirs.OK && !moreAwake {
			v.add(theirs.V > width)
		}
	}
	return v.mostDoBetter(fewestPCIePeers)
}

func linkIsSlow(e *examination) bool {
	generation := e.own.Latest[gpu.PCIeGeneration]
	if !generation.OK {
		return false
	}
	if generation.V < e.own.fastestLink() {
		return true
	}
	// The driver's limit allows for the slot.
	if limit := e.own.Latest[gpu.PCIeMaxGeneration]; limit.OK && generation.V >= limit.V {
		return false
	}
	var v votes
	for _, peer := range e.peers {
		if theirs := peer.fastestLink(); theirs > 0 {
			v.add(theirs > generation.V)
		}
	}
	return v.mostDoBetter(fewestPCIePeers)
}

// fastestLink is the highest PCIe generation that the GPU has had, or 0.
func (t *Tracker) fastestLink() float64 {
	fastest := 0
	for generation := range t.WidestLinks {
		fastest = max(fastest, generation)
	}
	return float64(fastest)
}

func clockIsLow(e *examination) gpu.Opt[bool] {
	own := e.own
	clock := own.Latest[gpu.SMClock]
	if !clock.OK || !own.loaded() || own.Latest.Is(gpu.ClocksSet) {
		return gpu.Opt[bool]{}
	}
	var v votes
	for _, peer := range e.peers {
		if theirs := peer.Latest[gpu.SMClock]; theirs.OK && underLikeLoad(own, peer) {
			v.add(clock.V < lowClock*theirs.V)
		}
	}
	return gpu.When(v.all > 0, v.mostDoBetter(1))
}

// underLikeLoad tells apart loads that are both busy all the time. Heavy work runs into the power limit, and so at a
// lower clock than light work.
func underLikeLoad(own, peer *Tracker) bool {
	if !own.atPowerLimit() {
		return peer.loaded()
	}
	sameLimit := own.Latest[gpu.PowerLimit] == peer.Latest[gpu.PowerLimit]
	sameWork := math.Abs(own.TensorActivity.V-peer.TensorActivity.V) <= likeTensorActivity
	return peer.loaded() && peer.atPowerLimit() && sameLimit && sameWork
}

// atPowerLimit is false for a GPU that is capped while it draws little, as with a faulty power sensor.
func (t *Tracker) atPowerLimit() bool {
	draw := gpu.Ratio(t.Latest[gpu.Power], t.Latest[gpu.PowerLimit])
	return t.Latest.Is(gpu.ThrottledPowerCap) && (!draw.OK || draw.V >= atLimitFrom)
}
