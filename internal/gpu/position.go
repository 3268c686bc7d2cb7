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

func (p Position) isNamedBy(s Selector) bool {
	return p.Index.OK && s.index == p.Index || p.BusID != "" && s.busID == p.BusID
}

// mayBeNamedBy reports whether a selector goes by something that is not known here.
func (p Position) mayBeNamedBy(s Selector) bool {
	return s.uuid != "" || s.index.OK && !p.Index.OK || s.busID != "" && p.BusID == ""
}
