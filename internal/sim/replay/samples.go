// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package replay

import (
	"slices"
	"sort"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// maxSamples is how many a buffer holds.
const maxSamples = 1024

// bufferedSample is a sample, and when the driver took it.
type bufferedSample struct {
	nvml.Sample
	valueType nvml.ValueType
	at        recording.Seconds
}

// indexSamples takes a call's newest sample to be as old as the call, and the others to be as much older as their
// stamps say, but newer than the call before.
func (p *Player) indexSamples(q question, e *recording.Entry) {
	var newest uint64
	for _, s := range e.Samples {
		newest = max(newest, s.Stamp)
	}
	buffer := p.samples[q]
	recent := buffer[max(len(buffer)-maxSamples, 0):]
	earliest := p.begin
	if calls := p.calls[q]; len(calls) > 1 {
		earliest = calls[len(calls)-2].at
	}
	var added []bufferedSample
	for _, s := range e.Samples {
		if !slices.ContainsFunc(recent, func(b bufferedSample) bool { return b.Sample == s }) {
			age := recording.Seconds(newest-s.Stamp) / 1e6
			added = append(added, bufferedSample{Sample: s, valueType: e.SampleType, at: max(e.At-age, earliest)})
		}
	}
	sort.SliceStable(added, func(i, j int) bool { return added[i].at < added[j].at })
	if len(added) > 0 {
		p.samples[q] = append(buffer, added...)
	}
}

func (p *Player) samplesSince(c *nvml.Call) nvml.Answer {
	buffer := p.samples[questionOf(c)]
	now := p.now()
	taken := sort.Search(len(buffer), func(i int) bool { return buffer[i].at > now })
	answer := nvml.Answer{Return: nvml.NotFound}
	for _, b := range buffer[max(taken-maxSamples, 0):taken] {
		s := b.Sample
		if p.speed != 1 {
			s.Stamp = uint64(float64(s.Stamp) / p.speed)
		}
		if s.Stamp > c.Argument {
			answer.Return = nvml.Success
			answer.SampleType = b.valueType
			answer.Samples = append(answer.Samples, s)
		}
	}
	return answer
}
