// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package hami

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"regexp"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	magic      = 19920718
	maxDevices = 16
	maxSlots   = 1024
	uuidSize   = 96

	// Offsets from the device count, which are the same in every layout.
	uuidsAt         = 8
	memoryLimitsAt  = uuidsAt + maxDevices*uuidSize
	computeLimitsAt = memoryLimitsAt + maxDevices*8
	slotsAt         = computeLimitsAt + maxDevices*8

	// Offsets within one device's entries of a slot.
	usedTotalAt = 32
	smUseAt     = 16
)

// layout is one arrangement of the shared memory region that HAMi-core keeps in the file.
type layout struct {
	versioned     bool
	deviceCountAt int
	slotSize      int
	// Offsets within a slot.
	usedAt, usedStride, useAt, useStride, statusAt int
}

// layouts go by file size, because HAMi 2.8.1 moved fields and kept its version number.
var layouts = map[int64]layout{
	1197897: {false, 48, 1168, 8, 40, 776, 24, 1160},  // HAMi 2.3 and 2.4.0
	2008953: {true, 56, 1960, 8, 64, 1160, 48, 1928},  // versions 1.1 and 1.2
	2008985: {true, 88, 1960, 16, 64, 1168, 48, 1936}, // HAMi 2.8.1
}

var uuidForm = regexp.MustCompile(`^(GPU|MIG)-[0-9A-Za-z/-]{1,80}$`)

// errStarting is for a file that its first process has not yet filled in.
var errStarting = errors.New("not initialized yet")

// xgpu is what a cache file says about one device.
type xgpu struct {
	uuid   string
	limits allocation.Limits
	slots  []allocation.Slot
}

// parseCache reads only the header and the slots in use. It takes no lock, so that it cannot block the tenant.
func parseCache(file io.ReaderAt, size int64) ([]xgpu, error) {
	l, known := layouts[size]
	if !known {
		return nil, fmt.Errorf("its size, %d bytes, is that of no known layout", size)
	}
	header := make([]byte, l.deviceCountAt+slotsAt)
	if err := readAt(file, header, 0); err != nil {
		return nil, err
	}
	xgpus, err := l.parseHeader(header)
	if err != nil {
		return nil, err
	}

	var count [4]byte
	if err := readAt(file, count[:], len(header)+maxSlots*l.slotSize); err != nil {
		return nil, err
	}
	// Slots past the count are stale copies.
	inUse := binary.NativeEndian.Uint32(count[:])
	if inUse > maxSlots {
		return nil, fmt.Errorf("it counts %d processes, and has room for %d", inUse, maxSlots)
	}
	slot := make([]byte, l.slotSize)
	for i := range int(inUse) {
		if err := readAt(file, slot, len(header)+i*l.slotSize); err != nil {
			return nil, err
		}
		l.parseSlot(slot, xgpus)
	}
	return xgpus, nil
}

func readAt(file io.ReaderAt, into []byte, offset int) error {
	if n, err := file.ReadAt(into, int64(offset)); n < len(into) {
		return fmt.Errorf("it cannot be read to its end: %w", err)
	}
	return nil
}

func u32(data []byte, at int) uint32 { return binary.NativeEndian.Uint32(data[at:]) }
func u64(data []byte, at int) uint64 { return binary.NativeEndian.Uint64(data[at:]) }

func (l layout) parseHeader(header []byte) ([]xgpu, error) {
	if u32(header, 0) == 0 {
		return nil, errStarting
	}
	if u32(header, 0) != magic {
		return nil, errors.New("it does not begin with HAMi's magic number")
	}
	if major, minor := u32(header, 4), u32(header, 8); l.versioned && (major != 1 || minor < 1 || minor > 2) {
		return nil, fmt.Errorf("its version, %d.%d, is not 1.1 or 1.2", major, minor)
	}
	body := header[l.deviceCountAt:]
	count := u64(body, 0)
	if count == 0 {
		return nil, errStarting
	}
	if count > maxDevices {
		return nil, fmt.Errorf("it counts %d devices, and has room for %d", count, maxDevices)
	}
	xgpus := make([]xgpu, count)
	for d := range xgpus {
		uuid, _, _ := bytes.Cut(body[uuidsAt+d*uuidSize:][:uuidSize], []byte{0})
		memory, compute := u64(body, memoryLimitsAt+d*8), u64(body, computeLimitsAt+d*8)
		switch {
		case !uuidForm.Match(uuid):
			return nil, fmt.Errorf("device %d has no valid UUID", d)
		case memory > gpu.MaxMemory || compute > 100:
			return nil, fmt.Errorf("device %d has an impossible limit", d)
		}
		xgpus[d] = xgpu{uuid: string(uuid), limits: allocation.NewLimits(float64(memory), float64(compute))}
	}
	return xgpus, nil
}

func (l layout) parseSlot(slot []byte, xgpus []xgpu) {
	// A process that exits clears these, but not its figures.
	if u32(slot, 0) == 0 || u32(slot, l.statusAt) == 0 {
		return
	}
	hostPID := int(int32(u32(slot, 4)))
	for d := range xgpus {
		s := allocation.Slot{PID: hostPID}
		if memory := u64(slot, l.usedAt+d*l.usedStride+usedTotalAt); memory <= gpu.MaxMemory {
			s.Memory = gpu.Some(float64(memory))
		}
		// HAMi fills in compute by host PID, and in the first layout only where it has a limit to enforce.
		measured := hostPID > 0 && (l.versioned || xgpus[d].limits.Isolated)
		if use := u64(slot, l.useAt+d*l.useStride+smUseAt); measured && use <= 100 {
			s.Compute = gpu.Some(float64(use) / 100)
		}
		xgpus[d].slots = append(xgpus[d].slots, s)
	}
}
