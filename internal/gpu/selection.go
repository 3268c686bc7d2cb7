package gpu

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Selection decides which GPUs are read. Each is judged as it was when first seen, so that when one GPU falls off the
// bus and the rest are renumbered, none changes sides. Its zero value selects all.
type Selection struct {
	Include, Exclude []Selector
	seen             map[string]Device
	admitted         map[string]bool
	// unidentified holds the GPUs that could not say who they are.
	unidentified []Position
}

func matchesAny(selectors []Selector, d Device) bool {
	return slices.ContainsFunc(selectors, func(s Selector) bool { return s.matches(d) })
}

// Admits reports whether a GPU is to be read.
func (s *Selection) Admits(d Device) bool {
	if len(s.Include)+len(s.Exclude) == 0 {
		return true
	}
	if s.seen == nil {
		s.seen, s.admitted = map[string]Device{}, map[string]bool{}
	}
	if first, ok := s.seen[d.UUID]; ok {
		d.Index, d.Minor, d.BusID = first.Index, first.Minor.Or(d.Minor), cmp.Or(first.BusID, d.BusID)
	}
	s.seen[d.UUID] = d
	// A GPU that has been reported stays, even if a number that was missing then would exclude it now.
	s.admitted[d.UUID] = s.admitted[d.UUID] || (len(s.Include) == 0 || matchesAny(s.Include, d)) && !matchesAny(s.Exclude, d)
	return s.admitted[d.UUID]
}

func (s *Selection) unmatched(selector Selector) bool {
	return !slices.ContainsFunc(slices.Collect(maps.Values(s.seen)), selector.matches)
}

// MayAdmit reports whether a GPU that has not said who it is could be one that is to be read.
func (s *Selection) MayAdmit(at Position) bool {
	if !slices.Contains(s.unidentified, at) {
		s.unidentified = append(s.unidentified, at)
	}
	for _, d := range s.seen {
		if at.Holds(d) {
			return s.Admits(d)
		}
	}
	if slices.ContainsFunc(s.Exclude, at.isNamedBy) {
		return false
	}
	return len(s.Include) == 0 || slices.ContainsFunc(s.Include, func(e Selector) bool {
		return at.isNamedBy(e) || at.mayBeNamedBy(e) && s.unmatched(e)
	})
}

// Problems names the entries that match no GPU that has been seen, and lists what is there.
func (s *Selection) Problems() (problems []Problem) {
	for i, selector := range slices.Concat(s.Include, s.Exclude) {
		namesUnidentified := slices.ContainsFunc(s.unidentified, func(at Position) bool { return at.isNamedBy(selector) })
		if len(s.seen) == 0 || namesUnidentified || !s.unmatched(selector) {
			continue
		}
		key, cause := "devices.include", "matches no GPU"
		if i >= len(s.Include) {
			key = "devices.exclude"
		}
		var there []string
		for _, d := range slices.SortedFunc(maps.Values(s.seen), func(a, b Device) int { return cmp.Compare(a.Index, b.Index) }) {
			numbers := fmt.Sprint(d.Index)
			if d.Minor.OK {
				numbers += fmt.Sprint(":", d.Minor.V)
			}
			if there = append(there, fmt.Sprintf("%s (%s, %s)", numbers, d.UUID, d.BusID)); selector.index == Some(d.Index) {
				cause = "is ignored, because the GPU with that index does not have that minor number"
			}
		}
		problems = append(problems, Warn(key+" "+selector.Text,
			fmt.Sprintf("%s: %q %s. The node has %s.", key, selector.Text, cause, strings.Join(there, ", "))))
	}
	return problems
}

// NoneSelected is the problem of a node whose GPUs are all left out.
func NoneSelected() Problem {
	return Warn("GPUs", "devices.include and devices.exclude leave no GPU to read.")
}
