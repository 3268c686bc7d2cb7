// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package allocation

import (
	"context"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Provider reads one mechanism's allocations. On a node without that mechanism it returns an empty report.
// One that is also an io.Closer is closed at shutdown.
type Provider interface {
	// Name is for messages, and for the collector's count of failures.
	Name() string
	// Origin is the path or the server that Read waits for. It is named when Read does not return.
	Origin() string
	// Read is called at least once a scrape, and never concurrently. An error that is a gpu.Problem keeps its remedy.
	Read(ctx context.Context) (Report, error)
}

// Report is all that a provider knows.
type Report struct {
	// Source is the provider's name. Whoever runs the provider sets it.
	Source string
	Claims []Claim
	// Complete says that no GPU is held in a way that the provider cannot see, so the rest is free.
	Complete bool
	// Virtualizer says that the node has one, whether or not it has xGPUs now.
	Virtualizer bool
	// Replicated says that the device plugin offers GPUs under several ids each.
	Replicated bool
	// Folders holds the containers whose virtualizer names their folder after another, by that other's key.
	Folders map[string]string
	// Known describes workloads, whether or not they hold anything.
	Known []workload.Identity
	// Active holds every pod that may hold a device now. It is nil where the provider cannot tell.
	Active   map[workload.PodName]bool
	Problems []gpu.Problem

	// stale marks what is left of the last report of a provider that fails or is late.
	stale bool
	// silent says that nothing is left, so that its provider's workloads may be there and not be claimed.
	silent bool
}

// Unanswered is the report of a provider that has never answered. It may be the one that hands out the GPUs.
func Unanswered() Report { return Report{stale: true, silent: true} }

// Outdated returns what still stands of a report whose provider has failed since, or is late.
// Who holds what is likely still true. What is free, and what is used, may not be.
func (r Report) Outdated() Report {
	left := Report{
		Claims:      slices.Clone(r.Claims),
		Virtualizer: r.Virtualizer,
		Replicated:  r.Replicated,
		Folders:     r.Folders,
		Known:       r.Known,
		Problems:    slices.Clone(r.Problems),
		stale:       r.bearsOnFreeGPUs(),
	}
	for i := range left.Claims {
		left.Claims[i].Slots = gpu.Opt[[]Slot]{}
	}
	return left
}

// Expired returns what is left of a report that is too old to stand: only that nothing can be called free.
func (r Report) Expired() Report { return Report{stale: r.bearsOnFreeGPUs(), silent: true} }

// bearsOnFreeGPUs reports whether the provider hands out GPUs here, so that none is known to be free without it.
func (r Report) bearsOnFreeGPUs() bool { return r.Complete || len(r.Claims) > 0 }
