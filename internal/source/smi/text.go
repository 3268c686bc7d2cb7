// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"math"
	"strconv"
	"strings"
	"unicode"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// unit is a suffix of the XML's, and how its numbers become base units. Dividing keeps 35 % at exactly 0.35.
type unit struct {
	suffix     string
	times, per float64
}

var (
	count              = unit{"", 1, 1}
	lanes              = unit{"x", 1, 1}
	percent            = unit{"%", 1, 100}
	watts              = unit{"W", 1, 1}
	celsius            = unit{"C", 1, 1}
	megahertz          = unit{"MHz", 1e6, 1}
	mebibytes          = unit{"MiB", 1 << 20, 1}
	kibibytesPerSecond = unit{"KB/s", 1 << 10, 1}
	microseconds       = unit{"us", 1, 1e6}
)

// of returns the first of the texts that is a number in this unit.
func (u unit) of(texts ...string) gpu.Num {
	for _, text := range texts {
		digits, ok := strings.CutSuffix(strings.TrimSpace(text), u.suffix)
		digits = strings.TrimSpace(digits)
		if v, err := strconv.ParseFloat(digits, 64); ok && err == nil && strings.Trim(digits, "-.0123456789") == "" {
			return gpu.Some(v * u.times / u.per)
		}
	}
	return gpu.Num{}
}

func integer(text string) gpu.Opt[int] {
	n, err := strconv.Atoi(strings.TrimSpace(text))
	if err != nil || n < 0 || n >= math.MaxInt32 {
		return gpu.Opt[int]{}
	}
	return gpu.Some(n)
}

// performanceState reads a text such as P8.
func performanceState(text string) gpu.Num {
	digits, ok := strings.CutPrefix(strings.TrimSpace(text), "P")
	if !ok {
		return gpu.Num{}
	}
	return count.of(digits)
}

// flag is 1 if any of the texts says yes, 0 if any says no, and otherwise unknown.
func flag(texts ...string) (value gpu.Num) {
	for _, text := range texts {
		switch strings.TrimSpace(text) {
		case "Yes", "Active", "True", "Enabled":
			return gpu.Some(1.0)
		case "No", "Not Active", "False", "Disabled":
			value.OK = true
		}
	}
	return value
}

// sum adds the counts that the GPU has. It is unknown if one that it has cannot be read.
func sum(texts ...string) (total gpu.Num) {
	for _, text := range texts {
		part := count.of(text)
		if !part.OK && !unsupported(text) || part.V < 0 {
			return gpu.Num{}
		}
		total = gpu.SumKnown(total, part)
	}
	return total
}

// These are NVML's texts for its errors, which nvidia-smi prints in place of a value.
const (
	lost         = "GPU is lost"
	needsReset   = "GPU requires reset"
	unknownError = "Unknown Error"
	shortError   = "ERR!"
	// versionMismatch is printed in place of the whole report.
	versionMismatch = "Driver/library version mismatch"
)

func unsupported(text string) bool {
	text = strings.Trim(text, "[] \t\r\n")
	return text == "" || text == "N/A" || text == "Not Supported"
}

// name returns text, unless it is one of nvidia-smi's ways of saying that there is none.
func name(text string) string {
	text = strings.TrimSpace(text)
	switch strings.Trim(text, "[]") {
	case lost, needsReset, unknownError, shortError, "Insufficient Permissions", "Not Found", "Unknown", "Function Not Found":
		return ""
	}
	deprecated := strings.Contains(strings.ToLower(text), "deprecated")
	garbled := len(text) > 256 || strings.ContainsFunc(text, unicode.IsControl)
	if unsupported(text) || deprecated || garbled {
		return ""
	}
	return text
}
