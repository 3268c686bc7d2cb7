// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"cmp"
	"encoding/binary"
	"errors"
	"os"
	"slices"
)

const hamiDir = "usr/local/vgpu/containers"

// The layout of version 1.2 of HAMi-core's shared region. A name that ends in At is an offset.
const (
	hamiSize  = 2008953
	hamiMagic = 19920718

	hamiMagicAt        = 0
	hamiMajorAt        = 4
	hamiMinorAt        = 8
	hamiDeviceCountAt  = 56
	hamiUUIDsAt        = 64
	hamiMemoryLimitsAt = 1600
	hamiCoreLimitsAt   = 1728
	hamiSlotsAt        = 1856
	hamiSlotCountAt    = 2008896

	hamiUUIDSize = 96
	hamiSlotSize = 1960
)

// The layout of a slot, which describes one process. It has a memory entry and a utilization entry for each device.
const (
	slotPIDAt         = 0
	slotHostPIDAt     = 4
	slotMemoryAt      = 8
	slotUtilizationAt = 1160
	slotStatusAt      = 1928

	memoryEntrySize      = 64
	memoryTotalAt        = 32
	utilizationEntrySize = 48
	utilizationSMAt      = 16
)

// CachePath is where the workload's HAMi cache file is, under the node's root.
func (w *Workload) CachePath() string {
	return hamiDir + "/" + w.PodUID() + "_" + w.Container + "/" + uuidOf(w.PodUID()) + ".cache"
}

// hamiCache returns the start of a workload's cache file, up to the end of its last slot.
func (s *Scenario) hamiCache(w *Workload) []byte {
	data := make([]byte, hamiSlotsAt+len(w.Processes)*hamiSlotSize)
	put32 := func(at, v int) { binary.NativeEndian.PutUint32(data[at:], uint32(v)) }
	put64 := func(at, v int) { binary.NativeEndian.PutUint64(data[at:], uint64(v)) }
	put32(hamiMagicAt, hamiMagic)
	put32(hamiMajorAt, 1)
	put32(hamiMinorAt, 2)
	put64(hamiDeviceCountAt, len(w.Slices))
	for d, xgpu := range w.Slices {
		copy(data[hamiUUIDsAt+hamiUUIDSize*d:], s.UUID(xgpu.GPU))
		put64(hamiMemoryLimitsAt+8*d, xgpu.MemoryMiB*mib)
		put64(hamiCoreLimitsAt+8*d, cmp.Or(xgpu.Cores, 100))
	}
	for i, p := range w.Processes {
		slot := hamiSlotsAt + i*hamiSlotSize
		put32(slot+slotPIDAt, i+1)
		put32(slot+slotHostPIDAt, p.PID)
		put32(slot+slotStatusAt, 1)
		if d := slices.IndexFunc(w.Slices, func(s Slice) bool { return s.GPU == p.GPU }); d >= 0 {
			put64(slot+slotMemoryAt+memoryEntrySize*d+memoryTotalAt, p.MemoryMiB*mib)
			put64(slot+slotUtilizationAt+utilizationEntrySize*d+utilizationSMAt, int(p.Load.Share*100+0.5))
		}
	}
	return data
}

// writeHAMiCache writes a sparse file that begins with start.
func writeHAMiCache(path string, start []byte) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	slotCount := uint32((len(start) - hamiSlotsAt) / hamiSlotSize)
	_, startErr := file.Write(start)
	_, countErr := file.WriteAt(binary.NativeEndian.AppendUint32(nil, slotCount), hamiSlotCountAt)
	return errors.Join(startErr, countErr, file.Truncate(hamiSize), file.Close())
}
