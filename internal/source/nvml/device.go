//go:build linux && cgo

package nvml

import (
	"fmt"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

var architectures = map[nvml.DeviceArchitecture]string{
	nvml.DEVICE_ARCH_KEPLER:    "kepler",
	nvml.DEVICE_ARCH_MAXWELL:   "maxwell",
	nvml.DEVICE_ARCH_PASCAL:    "pascal",
	nvml.DEVICE_ARCH_VOLTA:     "volta",
	nvml.DEVICE_ARCH_TURING:    "turing",
	nvml.DEVICE_ARCH_AMPERE:    "ampere",
	nvml.DEVICE_ARCH_ADA:       "ada-lovelace",
	nvml.DEVICE_ARCH_HOPPER:    "hopper",
	nvml.DEVICE_ARCH_BLACKWELL: "blackwell",
	nvml.DEVICE_ARCH_RUBIN:     "rubin",
}

// question is one thing that the driver can be asked: a C function, and its argument where it takes several.
type question struct {
	symbol  string
	variant int
}

// device is one GPU, and what has to be remembered between its readings.
type device struct {
	*Reader
	handle    nvml.Device
	identity  gpu.Device
	described bool

	// refused holds the questions that this GPU does not support. They are not asked again.
	refused map[question]bool
	// answered counts the calls of the current reading that succeeded.
	answered int
	fatal    *gpu.Failure
	out      gpu.Reading

	mig       bool
	lastFull  time.Time
	gpm       gpmState
	instances map[int]*instanceState
	fields    fieldState
	links     linkState
	samples   sampleState

	subscription subscription
}

func newDevice(r *Reader, uuid string) *device {
	return &device{
		Reader:    r,
		identity:  gpu.Device{UUID: uuid, Driver: r.driver},
		refused:   map[question]bool{},
		instances: map[int]*instanceState{},
	}
}

// ask is the one door to NVML for everything optional. It makes the call if the library has the symbol and the GPU
// has not refused it before, and records a failure. NOT_FOUND is the driver's word for "nothing there".
func (d *device) ask(q question, call func() nvml.Return) nvml.Return {
	if d.fatal != nil {
		return nvml.Return(d.fatal.Code)
	}
	if d.refused[q] || !d.lib.has(q.symbol) {
		return nvml.ERROR_NOT_SUPPORTED
	}
	ret := d.invoke(q.symbol, call)
	switch {
	case ret == nvml.SUCCESS || ret == nvml.ERROR_NOT_FOUND:
		d.answered++
	case unsupported(ret):
		d.refused[q] = true
		return nvml.ERROR_NOT_SUPPORTED
	default:
		d.fail(q.symbol, ret)
	}
	return ret
}

// call is ask for a function without variants, where only success matters.
func (d *device) call(symbol string, call func() nvml.Return) bool {
	return d.ask(question{symbol: symbol}, call) == nvml.SUCCESS
}

// get is call for a function that returns one value.
func get[T any](d *device, symbol string, getter func() (T, nvml.Return)) (value T, ok bool) {
	ok = d.call(symbol, func() (ret nvml.Return) {
		value, ret = getter()
		return ret
	})
	if !ok {
		var unknown T
		return unknown, false
	}
	return value, true
}

// recovering survives go-nvml's list wrappers, which panic when a list grows between the size query and the read.
func recovering(call func() nvml.Return) (ret nvml.Return) {
	defer func() {
		if recover() != nil {
			ret = nvml.ERROR_INSUFFICIENT_SIZE
		}
	}()
	return call()
}

func (d *device) fail(symbol string, ret nvml.Return) {
	f := failure(symbol, ret)
	if f.Fault == gpu.NoFault || f.Fault == gpu.Denied {
		d.out.Failures = append(d.out.Failures, *f)
	} else {
		d.fatal = f
	}
}

func (d *device) takeFatal() *gpu.Failure {
	f := d.fatal
	d.fatal = nil
	return f
}

// gap records something that this GPU cannot report.
func (d *device) gap(what string, severity gpu.Severity, message string) {
	d.out.Gaps = append(d.out.Gaps, gpu.Problem{
		Subject: what + " of " + d.identity.UUID, Severity: severity, Message: fmt.Sprintf("%s %s", d.identity, message),
	})
}

// describe reads what does not change while the library is loaded. It is repeated until no call fails.
func (d *device) describe() {
	d.out = gpu.Reading{}
	id := &d.identity
	for _, text := range []struct {
		into   *string
		symbol string
		getter func() (string, nvml.Return)
	}{
		{&id.Name, "nvmlDeviceGetName", d.handle.GetName},
		{&id.Serial, "nvmlDeviceGetSerial", d.handle.GetSerial},
		{&id.Firmware, "nvmlDeviceGetVbiosVersion", d.handle.GetVbiosVersion},
	} {
		if value, ok := get(d, text.symbol, text.getter); ok {
			*text.into = printable(value)
		}
	}
	if minor, ok := get(d, "nvmlDeviceGetMinorNumber", d.handle.GetMinorNumber); ok {
		id.Minor = gpu.Some(minor)
	}
	if pci, ok := get(d, "nvmlDeviceGetPciInfo_v3", d.handle.GetPciInfo); ok {
		id.BusID = cString(pci.BusId[:])
	}
	if arch, ok := get(d, "nvmlDeviceGetArchitecture", d.handle.GetArchitecture); ok {
		id.Architecture = architectures[arch]
	}
	d.described = d.fatal == nil && len(d.out.Failures) == 0
}

func cString(chars []int8) string {
	text := make([]byte, 0, len(chars))
	for _, c := range chars {
		if c == 0 {
			break
		}
		text = append(text, byte(c))
	}
	return printable(string(text))
}

func (d *device) read(depth gpu.Depth) (gpu.Reading, *gpu.Failure) {
	d.out, d.answered = gpu.Reading{Full: depth == gpu.Full}, 0
	d.subscribe()
	d.readMIGMode()
	if d.out.Full {
		d.readGPM()
		d.readFields()
		d.readGetters()
		d.readFabric()
	}
	if d.mig {
		d.readInstances()
	} else {
		d.readWholeGPUProcesses()
		d.drainUtilization()
	}

	if d.fatal == nil && d.out.Full && d.answered == 0 && len(d.out.Failures) > 0 {
		d.fatal = &d.out.Failures[0]
	}
	if f := d.takeFatal(); f != nil {
		d.forgetWindows()
		return gpu.Reading{}, f
	}
	if d.out.Full {
		now := time.Now()
		if !d.lastFull.IsZero() {
			d.out.Window = now.Sub(d.lastFull).Seconds()
		}
		d.lastFull = now
	}
	return d.out, nil
}

// forgetWindows drops every baseline, so that no window spans a fault or a change of mode.
func (d *device) forgetWindows() {
	d.lastFull, d.samples = time.Time{}, sampleState{}
	d.gpm.window.free()
	d.gpm = gpmState{}
	for id, instance := range d.instances {
		instance.window.free()
		delete(d.instances, id)
	}
}
