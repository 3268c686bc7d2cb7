// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// WithInputs adds to what is wanted the readings from which this package works out signals.
func WithInputs(w gpu.Wanted) gpu.Wanted {
	if w.Signals.Has(gpu.Busy) || w.Signals.Has(gpu.PowerCapTime) {
		w.Fields = w.Fields.With(gpu.LatestBusy)
		w.Signals = w.Signals.With(gpu.GraphicsActive, gpu.SampledBusy)
		w.InstanceSignals = w.InstanceSignals.With(gpu.SMActive)
	}
	if w.Signals.Has(gpu.FLOPUse) {
		w.Fields = w.Fields.With(gpu.SMClock, gpu.SMClockLimit)
		w.Signals = w.Signals.With(gpu.TensorActive)
	}
	if w.InstanceSignals.Has(gpu.FLOPUse) {
		w.Fields = w.Fields.With(gpu.SMClock, gpu.SMClockLimit)
		w.InstanceSignals = w.InstanceSignals.With(gpu.TensorActive)
	}
	for _, o := range odometers {
		if w.Signals.Has(o.signal) {
			w.Fields = w.Fields.With(o.field)
		}
	}
	return w
}

// WorksOut reports whether this package can work a signal out from other readings.
func WorksOut(signal gpu.Signal) bool {
	for _, o := range odometers {
		if o.signal == signal {
			return true
		}
	}
	return signal == gpu.Busy || signal == gpu.FLOPUse
}
