// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package statusfile

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

const (
	// version goes up if a key changes its meaning. Keys can be added without that.
	version = 1
	// A file stands for so many intervals, and for shortestLife at least.
	intervalsOfLife = 4
	shortestLife    = time.Minute
	maxSize         = 1 << 20
)

// Status is the file's content.
type Status struct {
	Version int       `json:"version"`
	Node    string    `json:"node"`
	Time    time.Time `json:"time"`
	StaleAt time.Time `json:"stale_at"`
	// State is ok, degraded, failed or unknown. Doubt says what has not been looked at.
	State  gpu.Health `json:"state"`
	Doubt  string     `json:"doubt,omitempty"`
	Faults []Fault    `json:"faults"`
	// MissingGPUs holds PCI addresses.
	MissingGPUs []string `json:"missing_gpus,omitempty"`
}

// Fault is a reason that holds.
type Fault struct {
	Reason health.Reason `json:"reason"`
	// State is what it leads to. Pending says that it does so only if it lasts for the grace period.
	State   gpu.Health `json:"state"`
	Pending bool       `json:"pending,omitempty"`
	// GPU is nil for a reason of the node itself.
	GPU     *GPU   `json:"gpu,omitempty"`
	Meaning string `json:"meaning"`
	Remedy  string `json:"remedy"`
}

// GPU says which one has a fault.
type GPU struct {
	Index   int    `json:"index"`
	UUID    string `json:"uuid"`
	Address string `json:"address,omitempty"`
}

// Of returns the status of a node whose snapshots are taken at an interval.
func Of(s *decide.Snapshot, interval time.Duration) *Status {
	now := s.Time.UTC()
	status := &Status{
		Version:     version,
		Node:        s.Name,
		Time:        now,
		StaleAt:     now.Add(max(intervalsOfLife*interval, shortestLife)),
		State:       s.Verdict.State,
		Doubt:       s.Verdict.Doubt,
		Faults:      []Fault{},
		MissingGPUs: s.Verdict.Missing,
	}
	for _, f := range s.Verdict.Faults {
		fault := Fault{Reason: f.Reason, State: f.State, Pending: f.Pending, Meaning: f.Meaning, Remedy: f.Remedy}
		if d := f.Device.V; f.Device.OK {
			fault.GPU = &GPU{Index: d.Index, UUID: d.UUID, Address: gpu.KernelAddress(d.BusID)}
		}
		status.Faults = append(status.Faults, fault)
	}
	return status
}

// Read returns the status in a file, if that still stands.
func Read(path string, now time.Time) (*Status, error) {
	data, err := host.ReadFile(path, maxSize)
	if err != nil {
		return nil, fmt.Errorf("the status file cannot be read: %w", err)
	}
	var s Status
	if err := json.Unmarshal(data, &s); err != nil {
		return nil, fmt.Errorf("%s is not a status file: %w", path, err)
	}
	switch {
	case s.Version > version:
		return nil, fmt.Errorf("%s is of version %d, and this gpu-doctor reads version %d", path, s.Version, version)
	case s.Version < 1 || !s.State.IsVerdict() && s.State != gpu.Unknown:
		return nil, fmt.Errorf("%s is not a status file: it has no version or no state", path)
	case now.After(s.StaleAt):
		return nil, fmt.Errorf("the status file is stale: the collector last wrote it at %s", s.Time.Format(time.RFC3339))
	case s.Time.After(now.Add(shortestLife)):
		return nil, fmt.Errorf("the status file is from the future, %s: the clock has been set back", s.Time.Format(time.RFC3339))
	default:
		return &s, nil
	}
}
