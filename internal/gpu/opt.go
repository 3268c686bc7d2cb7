// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

import "encoding/json"

// Opt is a value that may be unknown. Its zero value is unknown.
type Opt[T any] struct {
	V  T
	OK bool
}

// Some returns a known value.
func Some[T any](v T) Opt[T] { return Opt[T]{V: v, OK: true} }

// When returns a value that is known only if a condition holds.
func When[T any](known bool, v T) Opt[T] {
	if !known {
		return Opt[T]{}
	}
	return Some(v)
}

// Or returns o if it is known, else other.
func (o Opt[T]) Or(other Opt[T]) Opt[T] {
	if o.OK {
		return o
	}
	return other
}

// MarshalJSON writes the value, or null if it is unknown.
func (o Opt[T]) MarshalJSON() ([]byte, error) {
	if !o.OK {
		return []byte("null"), nil
	}
	return json.Marshal(o.V)
}

// UnmarshalJSON reads what MarshalJSON writes.
func (o *Opt[T]) UnmarshalJSON(data []byte) error {
	*o = Opt[T]{OK: string(data) != "null"}
	return json.Unmarshal(data, &o.V)
}

// Num is a measurement that may be unknown.
type Num = Opt[float64]

// Ratio divides two measurements. It is unknown if either is, or if whole is not positive.
func Ratio(part, whole Num) Num {
	if !part.OK || !whole.OK || whole.V <= 0 {
		return Num{}
	}
	return Some(part.V / whole.V)
}

// Product multiplies two measurements. It is unknown if either is.
func Product(a, b Num) Num {
	if !a.OK || !b.OK {
		return Num{}
	}
	return Some(a.V * b.V)
}

// Sum adds two measurements. It is unknown if either is.
func Sum(a, b Num) Num {
	if !a.OK || !b.OK {
		return Num{}
	}
	return Some(a.V + b.V)
}

// SumKnown adds whichever of two measurements are known.
func SumKnown(a, b Num) Num { return Sum(a, b).Or(a).Or(b) }

// Flag is 1 for true and 0 for false.
func Flag(on bool) float64 {
	if on {
		return 1
	}
	return 0
}
