// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package inventory

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const maxSelectorText = 64 << 10

var (
	uuidForm  = regexp.MustCompile(`^gpu-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	indexForm = regexp.MustCompile(`^(\d{1,4})(?::(\d{1,4}))?$`)
)

// Selector names one GPU.
type Selector struct {
	// Text is as it was written.
	Text string
	criteria
}

type criteria struct {
	uuid, busID  string
	index, minor gpu.Opt[int]
}

// ParseSelectors reads entries, each of which may hold several with commas between them.
// "auto" alone, as in Hadoop YARN, is the same as none. Each error begins with key.
func ParseSelectors(key string, entries []string) ([]Selector, error) {
	joined := strings.Join(entries, ",")
	if len(joined) > maxSelectorText {
		return nil, fmt.Errorf("%s: it is longer than the limit of %d bytes", key, maxSelectorText)
	}
	if strings.Trim(joined, ", \t\r\n") == "auto" {
		return nil, nil
	}
	var selectors []Selector
	var errs []error
	seen := map[criteria]string{}
	for text := range strings.SplitSeq(joined, ",") {
		text = strings.TrimSpace(text)
		if text == "" {
			continue
		}
		c := parseCriteria(text)
		first, again := seen[c]
		switch {
		case text == "auto":
			errs = append(errs, fmt.Errorf(`%s: "auto" cannot be one entry among others`, key))
		case c == criteria{}:
			errs = append(errs, fmt.Errorf("%s: %.100q is not a UUID, an index, index:minor or a PCI bus id", key, text))
		case again:
			errs = append(errs, fmt.Errorf("%s: %q is a duplicate of %q", key, text, first))
		default:
			seen[c] = text
			selectors = append(selectors, Selector{Text: text, criteria: c})
		}
	}
	return selectors, errors.Join(errs...)
}

func parseCriteria(text string) criteria {
	if lower := strings.ToLower(text); uuidForm.MatchString(lower) {
		return criteria{uuid: lower}
	}
	if m := indexForm.FindStringSubmatch(text); m != nil {
		index, _ := strconv.Atoi(m[1])
		minor, _ := strconv.Atoi(m[2])
		return criteria{index: gpu.Some(index), minor: gpu.When(m[2] != "", minor)}
	}
	return criteria{busID: gpu.CanonicalBusID(text)}
}

// names reports whether the selector matches a GPU of which only the position is known.
func (s Selector) names(at gpu.Position) bool {
	return at.Index.OK && s.index == at.Index || at.BusID != "" && s.busID == at.BusID
}

// mayName reports whether the selector goes by something that the position does not tell.
func (s Selector) mayName(at gpu.Position) bool {
	return s.uuid != "" || s.index.OK && !at.Index.OK || s.busID != "" && at.BusID == ""
}

func (s Selector) matches(d gpu.Device) bool {
	switch {
	case s.uuid != "":
		return strings.EqualFold(s.uuid, d.UUID)
	case s.busID != "":
		return s.busID == gpu.CanonicalBusID(d.BusID)
	default:
		return s.index.V == d.Index && (!s.minor.OK || s.minor == d.Minor)
	}
}
