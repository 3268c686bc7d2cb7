package sim

import (
	"math"
	"strconv"
	"strings"
)

const mib = 1 << 20

// model is what a kind of card answers. The figures are typical of each card, not captured from one.
type model struct {
	name, architecture string
	// values are in the driver's units.
	values map[string]float64
	// gpm holds each id's value at full load.
	gpm                  map[int]float64
	idleWatts, peakWatts float64
	links                int
	smsPerSlice          int
	// retiresPages is the older GPUs' way of repairing memory; the newer ones remap rows.
	retiresPages bool
}

var models = map[string]model{
	"h100": {
		name: "NVIDIA H100 80GB HBM3", architecture: "Hopper", idleWatts: 100, peakWatts: 700, links: 18, smsPerSlice: 16, gpm: hopperGPM(),
		values: map[string]float64{
			"architecture": 9, "memory_total": 80 << 30, "memory_reserved": 512 * mib, "temperature": 54, "headroom": 33,
			"sm_clock": 1980, "memory_clock": 2619, "pcie_generation": 5, "pcie_width": 16, "mig_mode": 0, "fabric_health": 1,
		},
	},
	"a100": {
		name: "NVIDIA A100-SXM4-80GB", architecture: "Ampere", idleWatts: 60, peakWatts: 400, links: 12, smsPerSlice: 14,
		values: map[string]float64{
			"architecture": 7, "memory_total": 80 << 30, "memory_reserved": 768 * mib, "temperature": 47,
			"sm_clock": 1410, "memory_clock": 1593, "pcie_generation": 4, "pcie_width": 16, "mig_mode": 0,
		},
	},
	"t4": {
		name: "Tesla T4", architecture: "Turing", idleWatts: 10, peakWatts: 70, retiresPages: true,
		values: map[string]float64{
			"architecture": 6, "memory_total": 16 << 30, "memory_reserved": 256 * mib, "temperature": 41,
			"sm_clock": 1590, "memory_clock": 5000, "pcie_generation": 3, "pcie_width": 8,
		},
	},
}

// hopperGPM gives each id a value of its own, so that a mix-up shows.
func hopperGPM() map[int]float64 {
	ids := map[int]float64{
		1: 100, 2: 90, 3: 25, 4: 12, 5: 60, 6: 1, 7: 55, 8: 2, 9: 3, 10: 40, 11: 4, 12: 6, 13: 8,
		20: 64, 21: 512, 50: 9, 60: 3600, 61: 1800,
	}
	for engine := range 7 {
		ids[30+engine], ids[40+engine] = float64(10+engine), float64(20+engine)
	}
	for link := range 18 {
		ids[62+2*link], ids[63+2*link] = 200, 100
	}
	return ids
}

// fields lists the card's field values under a driver.
func (m model) fields(driver string) []Field {
	fields := []Field{
		{ID: 1, Value: 1},
		{ID: 3, Wide: true},
		{ID: 4, Wide: true},
		{ID: 74, Wide: true},
		{ID: 83, Wide: true, Value: 5e9, PerSecond: m.idleWatts * 1e3, PerBusySecond: (m.peakWatts - m.idleWatts) * 1e3},
		{ID: 91, Value: float64(m.links)},
		{ID: 94},
		{ID: 190, Value: m.peakWatts * 1e3},
		{ID: 230},
	}
	if m.retiresPages {
		fields = append(fields, Field{ID: 29}, Field{ID: 30}, Field{ID: 31})
	} else {
		fields = append(fields, Field{ID: 82, Value: m.values["temperature"] + 6}, Field{ID: 142}, Field{ID: 143}, Field{ID: 144}, Field{ID: 145})
	}
	if m.gpm != nil {
		fields = append(fields, Field{ID: 185})
	}
	if m.links > 0 {
		fields = append(fields,
			Field{ID: 138, Scope: math.MaxUint32, Wide: true, PerBusySecond: 1800 << 10},
			Field{ID: 139, Scope: math.MaxUint32, Wide: true, PerBusySecond: 3600 << 10})
	}
	for link := range uint32(m.links) {
		fields = append(fields, Field{ID: 165, Scope: link, Value: 1})
		for id := uint32(161); id <= 163; id++ {
			fields = append(fields, Field{ID: id, Scope: link, Wide: true})
		}
	}
	return append(fields, slowdownFields(driver)...)
}

// slowdownFields puts the timers where the driver's branch has them, and power-smoothing settings in the other place.
func slowdownFields(driver string) (fields []Field) {
	major, _, _ := strings.Cut(driver, ".")
	branch, _ := strconv.Atoi(major)
	timers, settings := uint32(251), uint32(269)
	if branch >= 590 {
		timers, settings = settings, timers
	}
	for n := range uint32(3) {
		if branch >= 575 {
			fields = append(fields, Field{ID: timers + n, Wide: true}, Field{ID: settings + n, Wide: true, PerSecond: 1e9})
		}
	}
	return fields
}

// migMemory is the memory of an instance of an 80 GB card.
func migMemory(slices int) int { return map[int]int{1: 10, 2: 20, 3: 40, 4: 40, 7: 80}[slices] << 30 }
