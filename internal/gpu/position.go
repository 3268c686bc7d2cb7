// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

import "fmt"

// Position is what is known of where a GPU is that has not said who it is.
type Position struct {
	Index Opt[int]
	// BusID is canonical, or empty.
	BusID string
}

// String names the GPU in messages.
func (p Position) String() string {
	switch {
	case p.Index.OK && p.BusID != "":
		return fmt.Sprintf("GPU %d at %s", p.Index.V, p.BusID)
	case p.Index.OK:
		return fmt.Sprintf("GPU %d", p.Index.V)
	case p.BusID != "":
		return "The GPU at " + p.BusID
	default:
		return "A GPU"
	}
}

// Holds reports whether a GPU was here. The bus id decides where it is known, since indexes move.
func (p Position) Holds(d Device) bool {
	if p.BusID != "" && d.BusID != "" {
		return p.BusID == CanonicalBusID(d.BusID)
	}
	return p.Index == Some(d.Index)
}
