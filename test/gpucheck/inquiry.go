// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	gonvml "github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/nvml"
)

// question is something about the driver that is not published, and that only a real GPU can answer.
// Each is asked in a process of its own, because some may crash the library.
type question string

const (
	unknownIDs     question = "unknown-gpm-ids"
	shortWindows   question = "short-gpm-windows"
	longWindow     question = "long-gpm-window"
	everyID        question = "every-gpm-id"
	everyField     question = "every-field"
	migZero        question = "mig-false-zero"
	callTimes      question = "call-times"
	openDevices    question = "shutdown"
	processSamples question = "process-samples"
	gpuSamples     question = "utilization-samples"
)

var inquiries = map[question]func(*inquiry){
	unknownIDs:     (*inquiry).unknownIDs,
	shortWindows:   (*inquiry).shortWindows,
	longWindow:     (*inquiry).longWindow,
	everyID:        (*inquiry).everyID,
	everyField:     (*inquiry).everyField,
	migZero:        (*inquiry).migZero,
	callTimes:      (*inquiry).callTimes,
	processSamples: (*inquiry).processSamples,
	gpuSamples:     (*inquiry).gpuSamples,
}

// entry is one value and its return code, as the driver gave them. Value is text, since it may be NaN.
type entry struct {
	Name   string
	Return int
	Value  string
}

// inquiry puts a question about one GPU to the driver. It changes no setting.
type inquiry struct {
	driver  *timedDriver
	reader  *nvml.Reader
	devices []gpu.Device
	chosen  gpu.Device
	// tell gets each entry of the answer at once, since the next call may crash.
	tell func(entry)
	// wait returns when a long window is to end.
	wait func()
}

// timedDriver keeps how long each call took.
type timedDriver struct {
	*nvml.Library
	times map[string][]time.Duration
}

func (d *timedDriver) Call(c nvml.Call) nvml.Answer {
	began := time.Now()
	answer := d.Library.Call(c)
	d.times[string(c.Function)] = append(d.times[string(c.Function)], time.Since(began))
	return answer
}

func (i *inquiry) run(q question, uuid, libraryPath string) error {
	library, err := nvml.Load(libraryPath)
	if err != nil {
		return err
	}
	i.driver = &timedDriver{Library: library, times: map[string][]time.Duration{}}
	if q == openDevices { // Shutdown closes nothing while the library has another user.
		i.openDevices()
		return nil
	}
	i.reader, err = nvml.Open(i.driver, gpu.Everything())
	if err != nil {
		return err
	}
	count, _ := i.reader.Count()
	for index := range count {
		if d, failure := i.reader.Identify(index); failure == nil {
			i.devices = append(i.devices, d)
		}
	}
	at := slices.IndexFunc(i.devices, func(d gpu.Device) bool { return d.UUID == uuid })
	if at < 0 || inquiries[q] == nil {
		return fmt.Errorf("there is no GPU %s, or no question %s", uuid, q)
	}
	i.chosen = i.devices[at]
	inquiries[q](i)
	return nil
}

func (i *inquiry) add(name string, ret nvml.Return, value float64) {
	i.tell(entry{Name: name, Return: int(ret), Value: fmt.Sprint(value)})
}

// call makes a call about the chosen GPU.
func (i *inquiry) call(c nvml.Call) nvml.Answer {
	c.Handle = nvml.GPUAt(i.chosen.Index)
	return i.driver.Call(c)
}

func (i *inquiry) read() gpu.Reading {
	reading, _ := i.reader.Read(i.chosen.UUID, nvml.Request{Depth: gpu.Full})
	return reading
}

// unbound opens the library for a call that the receiver never makes, and reports whether it has that.
func (i *inquiry) unbound(symbol string) (gonvml.Interface, bool) {
	lib := gonvml.New(gonvml.WithLibraryPath(i.driver.Path()))
	if ret := lib.Init(); ret != gonvml.SUCCESS {
		return lib, false
	}
	return lib, lib.Extensions().LookupSymbol(symbol) == nil
}

func (i *inquiry) streaming() {
	lib, ok := i.unbound("nvmlGpmQueryIfStreamingEnabled")
	if !ok {
		return
	}
	if device, ret := lib.DeviceGetHandleByIndex(i.chosen.Index); ret == gonvml.SUCCESS {
		state, ret := device.GpmQueryIfStreamingEnabled()
		i.add("streaming", nvml.Return(ret), float64(state))
	}
}

func (i *inquiry) everyField() {
	for id := uint32(1); id <= gonvml.FI_MAX; id++ {
		answer := i.call(nvml.Call{Function: nvml.GetFieldValues, FieldIDs: []nvml.FieldID{{ID: id}}})
		if answer.Return != nvml.Success {
			i.add(fmt.Sprint("field ", id, " in its call"), answer.Return, 0)
			continue
		}
		v := answer.Fields[0]
		i.add(fmt.Sprint("field ", id, " type ", v.Type), v.Return, v.Type.Decode(v.Bits).V)
	}
}

func (i *inquiry) callTimes() {
	const whole = "a whole reading"
	i.read() // The first reading also asks what is supported.
	times := i.driver.times
	clear(times)
	for range 10 {
		time.Sleep(2 * shortestWindow)
		began := time.Now()
		i.read()
		times[whole] = append(times[whole], time.Since(began))
	}
	for _, name := range slices.Sorted(maps.Keys(times)) {
		took := slices.Sorted(slices.Values(times[name]))
		i.add(name+", median ms", nvml.Success, float64(took[len(took)/2].Microseconds())/1000)
		i.add(name+", longest ms", nvml.Success, float64(took[len(took)-1].Microseconds())/1000)
	}
}

func countOpenDevices() (n float64) {
	descriptors, _ := filepath.Glob("/proc/self/fd/*")
	for _, descriptor := range descriptors {
		target, _ := os.Readlink(descriptor)
		n += gpu.Flag(strings.HasPrefix(target, "/dev/nvidia"))
	}
	return n
}

func (i *inquiry) openDevices() {
	lib, ok := i.unbound("nvmlShutdown")
	if !ok {
		return
	}
	if device, ret := lib.DeviceGetHandleByIndex(0); ret == gonvml.SUCCESS {
		_, _ = device.GetPowerUsage() // A reading may open more.
	}
	i.add("open before Shutdown", nvml.Success, countOpenDevices())
	ret := lib.Shutdown()
	i.add("open after Shutdown", nvml.Return(ret), countOpenDevices())
}

func (i *inquiry) processSamples() {
	now := time.Now()
	for name, since := range map[string]uint64{"all": 0, "last 3 s": uint64(now.Add(-3 * time.Second).UnixMicro())} {
		answer := i.call(nvml.Call{Function: nvml.GetProcessUtilization, Argument: since})
		i.add(name+": samples", answer.Return, float64(len(answer.Samples)))
		for _, s := range answer.Samples {
			i.add(fmt.Sprintf("%s: PID %d, %.2f s ago", name, s.PID, ageOf(s, now)), nvml.Success, float64(s.Bits))
		}
	}
}

// ageOf takes a sample's stamp to be on the wall clock. An age of decades shows that it is not.
func ageOf(s nvml.Sample, now time.Time) float64 {
	return now.Sub(time.UnixMicro(int64(s.Stamp))).Seconds()
}

func (i *inquiry) gpuSamples() {
	answer := i.call(nvml.Call{Function: nvml.GetSamples})
	samples := answer.Samples
	i.add("samples", answer.Return, float64(len(samples)))
	if len(samples) > 0 {
		i.add("oldest, s ago", nvml.Success, ageOf(samples[0], time.Now()))
		i.add("newest, s ago", nvml.Success, ageOf(samples[len(samples)-1], time.Now()))
	}
}
