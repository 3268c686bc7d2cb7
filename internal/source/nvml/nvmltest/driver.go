// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvmltest

import (
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// Driver has idle GPUs that give their UUID and their memory. It supports little else until a test says so.
type Driver struct {
	// Lacks holds the functions that the library does not have.
	Lacks []nvml.Function

	mu      sync.Mutex
	now     time.Time
	answers map[nvml.Function]func(nvml.Call) nvml.Answer
	calls   []nvml.Call
	objects nvml.Object
}

// UUID is that of the GPU at an index.
func UUID(index int) string { return fmt.Sprint("GPU-", index) }

// New returns a Driver of a version, with so many GPUs.
func New(version string, gpus int) *Driver {
	d := &Driver{now: time.Unix(1_700_000_000, 0), answers: map[nvml.Function]func(nvml.Call) nvml.Answer{}}
	for _, function := range []nvml.Function{
		nvml.Init, nvml.GetHandleByIndex, nvml.GetComputeRunningProcesses, nvml.RegisterEvents, nvml.EventSetFree, nvml.GpmSampleFree,
	} {
		d.Always(function, nvml.Answer{})
	}
	d.Always(nvml.GetDriverVersion, nvml.Answer{Text: version})
	d.Always(nvml.GetCount, nvml.Answer{Value: int64(gpus)})
	d.Always(nvml.GetMemoryInfoV2, nvml.Answer{Memory: nvml.Memory{Total: 100, Free: 100}})
	d.On(nvml.GetUUID, func(c nvml.Call) nvml.Answer { return nvml.Answer{Text: UUID(c.GPU.V)} })
	d.On(nvml.EventSetCreate, d.newObject)
	d.On(nvml.GpmSampleAlloc, d.newObject)
	return d
}

func (d *Driver) newObject(nvml.Call) nvml.Answer {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.objects++
	return nvml.Answer{Made: d.objects}
}

// On says how a function answers from now on.
func (d *Driver) On(function nvml.Function, answer func(nvml.Call) nvml.Answer) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.answers[function] = answer
}

// Always gives a function one answer.
func (d *Driver) Always(function nvml.Function, answer nvml.Answer) {
	d.On(function, func(nvml.Call) nvml.Answer { return answer })
}

// Fields has GetFieldValues give these, and refuse all others.
func (d *Driver) Fields(values ...nvml.FieldValue) {
	d.On(nvml.GetFieldValues, func(c nvml.Call) (answer nvml.Answer) {
		for _, id := range c.FieldIDs {
			value := nvml.FieldValue{FieldID: id, Return: nvml.NotSupported}
			if at := slices.IndexFunc(values, func(v nvml.FieldValue) bool { return v.FieldID == id }); at >= 0 {
				value = values[at]
			}
			answer.Fields = append(answer.Fields, value)
		}
		return answer
	})
}

// Has reports whether the library has a function.
func (d *Driver) Has(function nvml.Function) bool { return !slices.Contains(d.Lacks, function) }

// Call panics for a function that the library lacks, as that would end a real process.
func (d *Driver) Call(c nvml.Call) nvml.Answer {
	if !d.Has(c.Function) {
		panic("undefined symbol: " + c.Function)
	}
	d.mu.Lock()
	d.calls = append(d.calls, c)
	answer := d.answers[c.Function]
	d.mu.Unlock()
	if answer == nil {
		return nvml.Answer{Return: nvml.NotSupported}
	}
	return answer(c)
}

// TakeCalls returns the calls since the last time.
func (d *Driver) TakeCalls() []nvml.Call {
	d.mu.Lock()
	defer d.mu.Unlock()
	calls := d.calls
	d.calls = nil
	return calls
}

// Now is a clock that only Advance moves.
func (d *Driver) Now() time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.now
}

// Advance moves the clock.
func (d *Driver) Advance(by time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.now = d.now.Add(by)
}
