// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// StoredVersion is that of the stored format. Keys can be added without raising it.
const StoredVersion = 1

// shortBreak is the longest time without a collector across which a state is taken to have lasted.
const shortBreak = time.Minute

// BillsLast is how long after their last save the tenants' counters are gone on from. Older ones may be behind what was
// reported, if the storage had failed, and so they start again from 0.
const BillsLast = 15 * time.Minute

// Stored is the part of State that outlasts the collector. Every later release must open it.
type Stored struct {
	Version int `json:"version"`
	// BootID is that of the boot to which all but Tenants belongs.
	BootID    string          `json:"boot_id"`
	SavedAt   time.Time       `json:"saved_at"`
	ClearedAt time.Time       `json:"cleared_at,omitzero"`
	ClearMark time.Time       `json:"clear_mark,omitzero"`
	KernelLog StoredKernelLog `json:"kernel_log"`
	Node      health.Node     `json:"node"`
	GPUs      []StoredGPU     `json:"gpus"`
	Tenants   account.Tenants `json:"tenants,omitzero"`
}

// StoredKernelLog has the like-named fields of KernelLog.
type StoredKernelLog struct {
	Cursor    gpu.LogCursor  `json:"cursor"`
	ReadUntil time.Time      `json:"read_until,omitzero"`
	Unclaimed []gpu.LogEntry `json:"unclaimed,omitzero"`
}

// StoredGPU is a GPU that has been seen since the boot, selected or not.
type StoredGPU struct {
	Device gpu.Device `json:"device"`
	// FirstIndex and FirstMinor are the numbers by which it is selected.
	FirstIndex int                  `json:"first_index"`
	FirstMinor gpu.Opt[int]         `json:"first_minor"`
	Health     health.History       `json:"health,omitzero"`
	Xids       health.XidTally      `json:"xids,omitzero"`
	Meter      *account.StoredMeter `json:"meter,omitzero"`
}

// Save returns what ParseStored reads.
func (d *Decider) Save(now time.Time, bootID string) ([]byte, error) {
	state := &d.State
	log := &state.KernelLog
	stored := Stored{
		Version:   StoredVersion,
		BootID:    bootID,
		SavedAt:   now,
		ClearedAt: state.ClearedAt,
		ClearMark: state.ClearMark,
		KernelLog: StoredKernelLog{Cursor: log.Cursor, ReadUntil: log.ReadUntil, Unclaimed: log.Unclaimed},
		Node:      state.Node,
		GPUs:      d.storedGPUs(),
		Tenants:   state.Accounts.Tenants,
	}
	stored.Node.Findings = state.Node.Findings.OfNote()
	if log.Following {
		stored.KernelLog.ReadUntil = now
	}
	return json.Marshal(stored)
}

func (d *Decider) storedGPUs() []StoredGPU {
	byUUID := map[string]StoredGPU{}
	for uuid, entry := range d.State.Inventory.GPUs {
		byUUID[uuid] = StoredGPU{Device: entry.Latest, FirstIndex: entry.First.Index, FirstMinor: entry.First.Minor}
	}
	for uuid, g := range d.State.GPUs {
		stored, inInventory := byUUID[uuid]
		if !inInventory { // Its first poll has not ended yet.
			stored = StoredGPU{FirstIndex: g.Device.Index, FirstMinor: g.Device.Minor}
		}
		stored.Device = g.Device
		stored.Health = g.Health.History
		stored.Health.Findings = g.Health.Findings.OfNote()
		stored.Xids = g.Xids
		stored.Meter = d.State.Accounts.Save(uuid)
		byUUID[uuid] = stored
	}
	return slices.SortedFunc(maps.Values(byUUID), func(a, b StoredGPU) int { return gpu.ByIndex(a.Device, b.Device) })
}

// ParseStored reads what any release up to this one has saved. Its errors are clauses that begin with "it".
func ParseStored(data []byte) (*Stored, error) {
	var header struct {
		Version int `json:"version"`
	}
	if err := json.Unmarshal(data, &header); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	if header.Version > StoredVersion {
		return nil, fmt.Errorf("it is of version %d, from a newer release, and this one reads up to version %d", header.Version, StoredVersion)
	}

	var stored Stored
	if err := json.Unmarshal(data, &stored); err != nil {
		return nil, fmt.Errorf("it is damaged: %w", err)
	}
	isPartial := func(g StoredGPU) bool { return g.Device.UUID == "" || g.Meter != nil && !g.Meter.IsWhole() }
	if stored.Version < 1 || stored.BootID == "" || slices.ContainsFunc(stored.GPUs, isPartial) {
		return nil, errors.New("it is damaged: its version, its boot id, a GPU's UUID or a workload is missing")
	}
	return &stored, nil
}

// Restore goes on from a stored state, before any other input. Its events are of the workloads that a reboot has ended.
func (d *Decider) Restore(now time.Time, bootID string, stored *Stored, known *inventory.Inventory) []Event {
	if stored.billsStand(now) {
		d.State.Accounts.Tenants = stored.Tenants
	}
	if stored.BootID == bootID {
		d.restoreBoot(now, stored, known)
		return nil
	}
	var events []Event
	for i := range stored.GPUs {
		if g := &stored.GPUs[i]; g.Meter != nil {
			events = append(events, endEvents(g.Device, g.Meter.Workloads)...)
		}
	}
	return events
}

func (stored *Stored) billsStand(now time.Time) bool {
	return now.Sub(stored.SavedAt).Abs() < BillsLast
}

// restoreBoot takes faults that have been announced already. A GPU that had none has no verdict until it answers.
func (d *Decider) restoreBoot(now time.Time, stored *Stored, known *inventory.Inventory) {
	state := &d.State
	state.ClearedAt = stored.ClearedAt
	state.ClearMark = stored.ClearMark
	state.KernelLog = KernelLog{Cursor: stored.KernelLog.Cursor, ReadUntil: stored.KernelLog.ReadUntil, Unclaimed: stored.KernelLog.Unclaimed}
	state.Node = stored.Node
	state.NodeAnnounced = state.Node.Status(&d.Settings.Health, false)

	for i := range stored.GPUs {
		s := &stored.GPUs[i]
		first := s.Device
		first.Index = s.FirstIndex
		first.Minor = s.FirstMinor
		known.Admit(first)
		if selected := known.Admit(s.Device); !selected {
			continue
		}
		g := &GPUState{Device: s.Device, Health: health.Tracker{History: s.Health, Seen: true}, Xids: s.Xids}
		g.Announced = g.Health.Status(&d.Settings.Health)
		state.GPUs[s.Device.UUID] = g
		state.Accounts.AddFault(now, s.Device)
		if s.Meter == nil {
			continue
		}
		if !stored.billsStand(now) {
			s.Meter.SkipTo(now)
		}
		state.Accounts.Restore(now, s.Device, s.Meter)
	}
	state.Inventory = known.State()
	if now.Sub(stored.SavedAt) > shortBreak {
		d.restartGracePeriods()
	}
}
