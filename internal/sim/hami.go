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

// The offsets of version 1.2 of HAMi-core's shared region.
const (
	hamiDir       = "usr/local/vgpu/containers"
	hamiSize      = 2008953
	hamiSlots     = 1856
	hamiSlotSize  = 1960
	hamiSlotCount = 2008896
)

// CachePath is where the workload's HAMi cache file is, under the node's root.
func (w *Workload) CachePath() string {
	return hamiDir + "/" + w.PodUID() + "_" + w.Container + "/" + uuidOf(w.PodUID()) + ".cache"
}

// hamiCache returns the start of a workload's cache file, up to the end of its last slot.
func (s *Scenario) hamiCache(w *Workload) []byte {
	data := make([]byte, hamiSlots+len(w.Processes)*hamiSlotSize)
	put32 := func(at, v int) { binary.NativeEndian.PutUint32(data[at:], uint32(v)) }
	put64 := func(at, v int) { binary.NativeEndian.PutUint64(data[at:], uint64(v)) }
	put32(0, 19920718)
	put32(4, 1)
	put32(8, 2)
	put64(56, len(w.Slices))
	for d, xgpu := range w.Slices {
		copy(data[64+96*d:], s.UUID(xgpu.GPU))
		put64(1600+8*d, xgpu.MemoryMiB*mib)
		put64(1728+8*d, cmp.Or(xgpu.Cores, 100))
	}
	for i, p := range w.Processes {
		slot := hamiSlots + i*hamiSlotSize
		put32(slot, i+1)
		put32(slot+4, p.PID)
		put32(slot+1928, 1)
		if d := slices.IndexFunc(w.Slices, func(s Slice) bool { return s.GPU == p.GPU }); d >= 0 {
			put64(slot+8+64*d+32, p.MemoryMiB*mib)
			put64(slot+1160+48*d+16, int(p.Load.Share*100+0.5))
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
	_, startErr := file.Write(start)
	_, countErr := file.WriteAt(binary.NativeEndian.AppendUint32(nil, uint32((len(start)-hamiSlots)/hamiSlotSize)), hamiSlotCount)
	return errors.Join(startErr, countErr, file.Truncate(hamiSize), file.Close())
}
