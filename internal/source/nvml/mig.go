//go:build linux && cgo

package nvml

import (
	"regexp"
	"slices"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// The variants of a question that both kinds of handle take.
const (
	wholeGPU = iota
	migDevice
)

const maxMIGDevices = 64

// profileInName finds the GPU instance's profile in a MIG device's name, past the compute instance's "1c.".
var profileInName = regexp.MustCompile(`MIG (?:\d+c\.)?(\d+g\.\S+)`)

type instanceState struct {
	// devices tell a rebuilt instance from the one that had its id before.
	devices []gpu.MIGDevice
	window  gpmWindow
}

func (d *device) readMIGMode() {
	var current int
	ok := d.call("nvmlDeviceGetMigMode", func() (ret nvml.Return) {
		current, _, ret = d.handle.GetMigMode()
		return ret
	})
	if on := current == nvml.DEVICE_MIG_ENABLE; ok && on != d.mig {
		// What a GPU supports depends on the mode.
		d.mig = on
		clear(d.refused)
		d.forgetWindows()
	}
	d.out.MIG = d.mig
}

// readInstances walks the MIG devices. Their handles go stale, so they are fetched anew each time.
func (d *device) readInstances() {
	slots, whole := get(d, "nvmlDeviceGetMaxMigDeviceCount", d.handle.GetMaxMigDeviceCount)
	listed := d.wanted.Processes
	for slot := range min(slots, maxMIGDevices) {
		var handle nvml.Device
		ret := d.ask(question{symbol: "nvmlDeviceGetMigDeviceHandleByIndex"}, func() (ret nvml.Return) {
			handle, ret = d.handle.GetMigDeviceHandleByIndex(slot)
			return ret
		})
		if ret == nvml.ERROR_NOT_FOUND { // An empty slot; later ones may be in use.
			continue
		}
		id, ok := 0, ret == nvml.SUCCESS
		if ok {
			id, ok = get(d, "nvmlDeviceGetGpuInstanceId", handle.GetGpuInstanceId)
		}
		if !ok {
			whole = false
			continue
		}
		if d.out.Full {
			d.addMIGDevice(handle, id, slots)
		}
		if d.wanted.Processes && !d.listProcesses(handle, gpu.Some(id)) {
			listed = false
		}
	}
	d.out.Listed, d.out.Partitioned = listed && whole, whole
	if d.out.Full {
		d.sampleInstances()
	}
}

// addMIGDevice adds a compute instance to its GPU instance. The memory is the GPU instance's, so it counts once.
func (d *device) addMIGDevice(handle nvml.Device, id, slots int) {
	at := slices.IndexFunc(d.out.Instances, func(in gpu.Instance) bool { return in.ID == id })
	if at < 0 {
		var memory gpu.Values
		d.readMemory(&memory, handle, migDevice)
		in := gpu.Instance{ID: id, MemoryTotal: memory[gpu.MemoryTotal], MemoryUsed: memory[gpu.MemoryUsed], SMCount: gpu.Some(0.0)}
		name, _ := get(d, "nvmlDeviceGetName", handle.GetName)
		if m := profileInName.FindStringSubmatch(printable(name)); m != nil {
			in.Profile = m[1]
		}
		if d.wanted.Processes {
			in.Placement = d.placement(id)
		}
		at, d.out.Instances = len(d.out.Instances), append(d.out.Instances, in)
	}
	in := &d.out.Instances[at]
	uuid, _ := get(d, "nvmlDeviceGetUUID", handle.GetUUID)
	attributes, ok := get(d, "nvmlDeviceGetAttributes_v2", handle.GetAttributes)
	sms := gpu.Num{V: float64(attributes.MultiprocessorCount), OK: ok}
	in.Devices, in.SMCount = append(in.Devices, gpu.MIGDevice{UUID: uuid, SMCount: sms}), gpu.Sum(in.SMCount, sms)
	// A card has as many slices as it can have MIG devices.
	if size := int(attributes.GpuInstanceSliceCount); size > 0 && size <= slots {
		in.Share = gpu.Some(float64(size) / float64(slots))
	}
}

// placement is where a GPU instance begins, which is how the DRA driver names it. Only privileged callers are told.
func (d *device) placement(id int) (start gpu.Opt[int]) {
	if !d.lib.has("nvmlGpuInstanceGetInfo") {
		return start
	}
	d.call("nvmlDeviceGetGpuInstanceById", func() nvml.Return {
		instance, ret := d.handle.GetGpuInstanceById(id)
		if ret == nvml.SUCCESS {
			var info nvml.GpuInstanceInfo
			info, ret = instance.GetInfo()
			start = gpu.Opt[int]{V: int(info.Placement.Start), OK: ret == nvml.SUCCESS}
		}
		if ret == nvml.ERROR_NO_PERMISSION {
			return nvml.ERROR_NOT_SUPPORTED
		}
		return ret
	})
	return start
}

func (d *device) sampleInstances() {
	for id, state := range d.instances {
		if !slices.ContainsFunc(d.out.Instances, func(in gpu.Instance) bool {
			return in.ID == id && slices.Equal(in.Devices, state.devices)
		}) {
			state.window.free()
			delete(d.instances, id)
		}
	}
	if !d.hasGPM() {
		d.gap("MIG compute", gpu.Note, "is split by MIG and has no GPM, so the driver gives no compute figure for it or its instances.")
		return
	}
	for i := range d.out.Instances {
		in := &d.out.Instances[i]
		state := d.instances[in.ID]
		if state == nil {
			state = &instanceState{devices: in.Devices, window: gpmWindow{batches: gpmBatches(d.wanted.InstanceSignals, 0)}}
			d.instances[in.ID] = state
		}
		in.Activity, _ = d.advance(&state.window, func(s nvml.GpmSample) bool {
			return d.ask(question{"nvmlGpmMigSampleGet", in.ID}, func() nvml.Return {
				return d.handle.GpmMigSampleGet(in.ID, s)
			}) == nvml.SUCCESS
		})
	}
}
