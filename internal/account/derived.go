// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package account

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// busyOf picks a reading's best measure of the busy share.
func busyOf(r *gpu.Reading) gpu.Measure {
	if !r.MIG {
		if busy := r.Activity.Get(gpu.GraphicsActive); busy.Seconds > 0 {
			return busy
		}
		return r.Activity.Get(gpu.SampledBusy)
	}
	if !r.Partitioned {
		return gpu.Measure{}
	}
	if len(r.Instances) == 0 {
		return r.Activity.Get(gpu.SMActive)
	}
	// Under MIG the graphics engine's figure cannot be trusted, so the GPU is the sum of its instances.
	mean := gpu.Some(0.0)
	var seconds float64
	for _, in := range r.Instances {
		sm := in.Activity.Get(gpu.SMActive)
		mean = gpu.Sum(mean, gpu.Product(sm.Mean(), in.Share))
		seconds = max(seconds, sm.Seconds)
	}
	if !mean.OK {
		return gpu.Measure{}
	}
	return gpu.Measure{Sum: min(mean.V, 1) * seconds, Seconds: seconds}
}

// flopUseOf is the share of its peak tensor throughput that a device with some activity used in a reading's window.
func flopUseOf(activity gpu.Activity, r *gpu.Reading) gpu.Measure {
	tensor := activity.Get(gpu.TensorActive)
	speed := gpu.Ratio(r.Values[gpu.SMClock], r.Values[gpu.SMClockLimit])
	if !speed.OK {
		return gpu.Measure{}
	}
	return gpu.Measure{Signal: gpu.FLOPUse, Sum: tensor.Sum * min(speed.V, 1), Seconds: tensor.Seconds}
}

// cappableShare is the share of a reading's window in which the power cap can have slowed any work.
// The driver's timer of the cap also runs on some GPUs that are idle.
func cappableShare(r *gpu.Reading) float64 {
	busy := busyOf(r).Mean().Or(r.Values[gpu.LatestBusy])
	switch {
	case !busy.OK: // It is idle for certain only without a process.
		return gpu.Flag(!r.Listed || len(r.Processes) > 0)
	case r.MIG && busy.V >= 0.01: // That is a share of the GPU, any part of which can be slowed all the time.
		return 1
	default:
		return busy.V
	}
}
