package gpu

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

const maxSelectorText = 64 << 10

var (
	uuidForm  = regexp.MustCompile(`^gpu-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$`)
	indexForm = regexp.MustCompile(`^(\d{1,4})(?::(\d{1,4}))?$`)
	busForm   = regexp.MustCompile(`^(?:[0-9a-f]{4}){1,2}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$`)
)

// CanonicalBusID writes a PCI address as NVML does: in upper case, with a domain of eight digits.
// It is empty for text that is not one.
func CanonicalBusID(text string) string {
	if !busForm.MatchString(strings.ToLower(text)) {
		return ""
	}
	return strings.Repeat("0", len("00000000:00:00.0")-len(text)) + strings.ToUpper(text)
}

// Selector names one GPU.
type Selector struct {
	// Text is as it was written.
	Text string
	criteria
}

type criteria struct {
	uuid, busID  string
	index, minor Opt[int]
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
		if text = strings.TrimSpace(text); text == "" {
			continue
		}
		c := parseCriteria(text)
		switch first, again := seen[c]; {
		case text == "auto":
			errs = append(errs, fmt.Errorf(`%s: "auto" cannot be one entry among others`, key))
		case c == criteria{}:
			errs = append(errs, fmt.Errorf("%s: %.100q is not a UUID, an index, index:minor or a PCI bus id", key, text))
		case again:
			errs = append(errs, fmt.Errorf("%s: %q is a duplicate of %q", key, text, first))
		default:
			seen[c], selectors = text, append(selectors, Selector{text, c})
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
		return criteria{index: Some(index), minor: Opt[int]{V: minor, OK: m[2] != ""}}
	}
	return criteria{busID: CanonicalBusID(text)}
}

func (s Selector) matches(d Device) bool {
	switch {
	case s.uuid != "":
		return strings.EqualFold(s.uuid, d.UUID)
	case s.busID != "":
		return s.busID == CanonicalBusID(d.BusID)
	default:
		return s.index.V == d.Index && (!s.minor.OK || s.minor == d.Minor)
	}
}
