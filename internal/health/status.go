// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// Issue is a reason about which something is known.
type Issue struct {
	Reason Reason
	// State is what the reason leads to.
	State  gpu.Health
	Active bool
	// Pending says that it has been seen, and will be active if it lasts for the grace period.
	Pending bool
	// Meaning is a clause, and Remedy a sentence without its full stop.
	Meaning, Remedy string
}

// Status is the health of a GPU, or what is wrong with the node itself. Its State is empty until something is known.
type Status struct {
	State gpu.Health
	// Issues begin with the gravest.
	Issues []Issue
}

// add appends an issue, unless its reason is ignored.
func (s *Status) add(issue Issue, cfg *Config) {
	if cfg.Ignores(issue.Reason) {
		return
	}
	s.Issues = append(s.Issues, issue)
	if issue.Active && s.State != gpu.Failed {
		s.State = issue.State
	}
}

// Active returns the issues that are faults now.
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
