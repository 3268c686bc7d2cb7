// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package replay

import (
	"math"
	"sort"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

// gpmSample says when a sample was taken, and by which call, which names the GPU or the MIG instance.
type gpmSample struct {
	of question
	at recording.Seconds
}

// metricOf names one GPM metric of one device.
type metricOf struct {
	of question
	id uint32
}

// window is a metric's mean between two samples.
type window struct {
	from, until recording.Seconds
	metric      nvml.Metric
}

func windowsOf(r *recording.Recording) map[metricOf][]window {
	windows := map[metricOf][]window{}
	taken := map[nvml.Object]gpmSample{}
	for i := range r.Entries {
		e := &r.Entries[i]
		if e.Function == nvml.GpmSampleGet || e.Function == nvml.GpmMigSampleGet {
			taken[e.Object] = gpmSample{of: questionOf(&e.Call), at: e.At}
		}
		older := taken[e.Older]
		newer := taken[e.Object]
		for _, metric := range e.Metrics {
			key := metricOf{of: newer.of, id: metric.ID}
			windows[key] = append(windows[key], window{from: older.at, until: newer.at, metric: metric})
		}
	}
	return windows
}

func (p *Player) take(c *nvml.Call) {
	sample := gpmSample{of: questionOf(c), at: p.now()}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.taken[c.Object] = sample
}

func (p *Player) takenInto(object nvml.Object) gpmSample {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.taken[object]
}

func (p *Player) metrics(c *nvml.Call) nvml.Answer {
	older := p.takenInto(c.Older)
	newer := p.takenInto(c.Object)
	var answer nvml.Answer
	for _, id := range c.MetricIDs {
		windows := p.windows[metricOf{of: newer.of, id: id}]
		metric := meanOf(windows, older.at, newer.at)
		metric.ID = id
		answer.Metrics = append(answer.Metrics, metric)
	}
	return answer
}

// meanOf weighs each recorded window by its part in a stretch. Without a usable one, it repeats the nearest as it is.
func meanOf(windows []window, from, until recording.Seconds) nvml.Metric {
	if len(windows) == 0 {
		return nvml.Metric{Return: nvml.NotSupported}
	}
	first := sort.Search(len(windows)-1, func(i int) bool { return windows[i].until > from })
	var sum, covered float64
	for _, w := range windows[first:] {
		overlap := float64(min(w.until, until) - max(w.from, from))
		if overlap <= 0 {
			break
		}
		value := float64(w.metric.Value)
		if w.metric.Return == nvml.Success && !math.IsNaN(value) {
			sum += value * overlap
			covered += overlap
		}
	}
	if covered == 0 {
		return windows[first].metric
	}
	return nvml.Metric{Value: nvml.Float(sum / covered)}
}
