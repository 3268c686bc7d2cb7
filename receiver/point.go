// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"math"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

// point is a value that is to be recorded.
type point struct {
	time  pcommon.Timestamp
	value float64
	// unit is the engine or the link, for readings that have several.
	unit int
}

// recordFunc records a point of one metric. The four functions below make one from a generated method.
type recordFunc func(point)

func double(record func(pcommon.Timestamp, float64)) recordFunc {
	return func(p point) { record(p.time, p.value) }
}

func integer(record func(pcommon.Timestamp, int64)) recordFunc {
	return func(p point) { record(p.time, whole(p.value)) }
}

func doubleWith[A any](record func(pcommon.Timestamp, float64, A), attribute A) recordFunc {
	return func(p point) { record(p.time, p.value, attribute) }
}

func integerWith[A any](record func(pcommon.Timestamp, int64, A), attribute A) recordFunc {
	return func(p point) { record(p.time, whole(p.value), attribute) }
}

func whole(v float64) int64 { return int64(math.Round(min(v, 1<<62))) }

func flag(on bool) int64 { return int64(gpu.Flag(on)) }

// attribute is a point attribute that is left out when it is not known.
type attribute struct {
	with  func(string) metadata.MetricAttributeOption
	value string
}

func known(attributes ...attribute) []metadata.MetricAttributeOption {
	options := make([]metadata.MetricAttributeOption, 0, len(attributes))
	for _, a := range attributes {
		if a.value != "" {
			options = append(options, a.with(a.value))
		}
	}
	return options
}
