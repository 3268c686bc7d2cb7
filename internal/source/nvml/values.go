// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import (
	"math"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// ValueType says how to read NVML's value union.
type ValueType uint32

// The types.
const (
	Double ValueType = iota
	Uint32
	UnsignedLong
	Uint64
	Int64
	Int32
	Uint16
)

func (t ValueType) has64Bits() bool { return t == UnsignedLong || t == Uint64 || t == Int64 }

// Decode reads the union, whose narrow types are in the low bits. All ones is the driver's marker for no value.
func (t ValueType) Decode(bits uint64) gpu.Num {
	switch {
	case t == Double:
		return gpu.Some(math.Float64frombits(bits))
	case t == Uint32 && uint32(bits) != math.MaxUint32:
		return gpu.Some(float64(uint32(bits)))
	case t == Int64:
		return gpu.Some(float64(int64(bits)))
	case t.has64Bits() && bits != math.MaxUint64:
		return gpu.Some(float64(bits))
	case t == Int32:
		return gpu.Some(float64(int32(bits)))
	case t == Uint16:
		return gpu.Some(float64(uint16(bits)))
	default:
		return gpu.Num{}
	}
}

// setUpTo stores a value unless it is above its row's limit, which is 0 for none.
func setUpTo(highest float64, values *gpu.Values, field gpu.Field, value float64) {
	if highest == 0 || value <= highest {
		values.Set(field, value)
	}
}

// unit converts one of the driver's units to a base unit. Dividing keeps 35% at exactly 0.35.
type unit struct{ times, per float64 }

func (u unit) of(v float64) float64 { return v * u.times / u.per }

var (
	plain   = unit{1, 1}
	percent = unit{1, 100}
	milli   = unit{1, 1e3}
	nano    = unit{1, 1e9}
	mega    = unit{1e6, 1}
	kibi    = unit{1 << 10, 1}
	mebi    = unit{1 << 20, 1}
)
