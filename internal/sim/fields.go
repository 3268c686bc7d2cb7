// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package sim

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

const allLinks = math.MaxUint32

// fields lists the GPU's field values under a driver.
func (m model) fields(driver string) []Field {
	fields := []Field{
		{ID: 1, Value: 1},
		{ID: 3, Wide: true},
		{ID: 4, Wide: true},
		{ID: 74, Wide: true},
		{ID: 75, Wide: true},
		{ID: 83, Wide: true, Value: 5e9, PerSecond: m.idleWatts * 1e3, PerBusySecond: (m.peakWatts - m.idleWatts) * 1e3},
		{ID: 91, Value: float64(m.links)},
		{ID: 94},
		{ID: 188, Value: m.peakWatts * 1e3},
		{ID: 190, Value: m.peakWatts * 1e3},
	}
	if atLeast(driver, 565) {
		fields = append(fields, Field{ID: 230})
	}
	if m.retiresPages {
		fields = append(fields, Field{ID: 29}, Field{ID: 30}, Field{ID: 31})
	} else {
		fields = append(fields, Field{ID: 82, Value: m.values["temperature"] + 6}, Field{ID: 142}, Field{ID: 143}, Field{ID: 144}, Field{ID: 145})
	}
	if m.gpm != nil {
		fields = append(fields, Field{ID: 185})
	}
	return slices.Concat(fields, m.linkFields(), slowdownFields(driver))
}

func (m model) linkFields() (fields []Field) {
	if m.links > 0 {
		fields = append(fields,
			Field{ID: 138, Scope: allLinks, Wide: true, PerBusySecond: 1800 << 10},
			Field{ID: 139, Scope: allLinks, Wide: true, PerBusySecond: 3600 << 10})
	}
	for link := range uint32(m.links) {
		fields = append(fields, Field{ID: 165, Scope: link, Value: 1})
		for id := uint32(161); id <= 163; id++ {
			fields = append(fields, Field{ID: id, Scope: link, Wide: true})
		}
	}
	return fields
}

// slowdownFields puts the timers where the driver has them, and power-smoothing settings in the other place.
func slowdownFields(driver string) (fields []Field) {
	timers := uint32(251)
	settings := uint32(269)
	if atLeast(driver, 580, 82, 7) {
		timers, settings = settings, timers
	}
	for n := range uint32(3) {
		if atLeast(driver, 575) {
			fields = append(fields, Field{ID: timers + n, Wide: true}, Field{ID: settings + n, Wide: true, PerSecond: 1e9})
		}
	}
	return fields
}

func atLeast(driver string, version ...int) bool {
	var numbers []int
	for part := range strings.SplitSeq(driver, ".") {
		number, _ := strconv.Atoi(part) // "none" is older than any driver.
		numbers = append(numbers, number)
	}
	return slices.Compare(numbers, version) >= 0
}

// sleepingLinks returns the states of the links that are asleep.
func (g *GPU) sleepingLinks() (fields []Field) {
	for _, link := range g.LinksAsleep {
		fields = append(fields, Field{ID: 165, Scope: link, Value: 2})
	}
	return fields
}

// refuses reports whether a field is one that only an active link answers, and its link is not active.
func (g *GPU) refuses(f Field, m model) bool {
	switch f.ID {
	case 138, 139:
		return len(g.LinksDown)+len(g.LinksAsleep) == m.links
	case 161, 162, 163:
		return slices.Contains(g.LinksDown, f.Scope) || slices.Contains(g.LinksAsleep, f.Scope)
	case 165:
		return slices.Contains(g.LinksDown, f.Scope)
	default:
		return false
	}
}
