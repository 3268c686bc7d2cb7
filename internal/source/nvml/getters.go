//go:build linux && cgo

package nvml

import (
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// unit converts one of the driver's units to a base unit. Dividing keeps 35% at exactly 0.35.
type unit struct{ times, per float64 }

func (u unit) of(v float64) float64 { return v * u.times / u.per }

var (
	plain   = unit{1, 1}
	percent = unit{1, 100}
	milli   = unit{1, 1e3}
	nano    = unit{1, 1e9}
	mega    = unit{1e6, 1}
	kibi    = unit{1 << 10, 1}
	mebi    = unit{1 << 20, 1}
)

// getter is a value that has a C function of its own.
type getter struct {
	field  gpu.Field
	symbol string
	unit   unit
	read   func(nvml.Device) (float64, nvml.Return)
}

func number[T int | uint32 | uint64](v T, ret nvml.Return) (float64, nvml.Return) {
	return float64(v), ret
}

func withoutPeriod(v, _ uint32, ret nvml.Return) (float64, nvml.Return) { return float64(v), ret }

// getters are asked in order, and only for a value that is still unknown, so a row can stand in for a field or for
// the row before it.
var getters = []getter{
	{gpu.Power, "nvmlDeviceGetPowerUsage", milli, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetPowerUsage())
	}},
	{gpu.PowerLimit, "nvmlDeviceGetEnforcedPowerLimit", milli, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetEnforcedPowerLimit())
	}},
	{gpu.EnergyTotal, "nvmlDeviceGetTotalEnergyConsumption", milli, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetTotalEnergyConsumption())
	}},
	{gpu.PCIeReplays, "nvmlDeviceGetPcieReplayCounter", plain, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetPcieReplayCounter())
	}},
	{gpu.Temperature, "nvmlDeviceGetTemperature", plain, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetTemperature(nvml.TEMPERATURE_GPU))
	}},
	{gpu.Temperature, "nvmlDeviceGetTemperatureV", plain, func(d nvml.Device) (float64, nvml.Return) {
		t, ret := d.GetTemperatureV().V1()
		return float64(t.Temperature), ret
	}},
	{gpu.TemperatureHeadroom, "nvmlDeviceGetMarginTemperature", plain, func(d nvml.Device) (float64, nvml.Return) {
		t, ret := d.GetMarginTemperature()
		return float64(t.MarginTemperature), ret
	}},
	{gpu.FanSpeed, "nvmlDeviceGetFanSpeed", percent, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetFanSpeed())
	}},
	{gpu.SMClock, "nvmlDeviceGetClockInfo", mega, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetClockInfo(nvml.CLOCK_SM))
	}},
	{gpu.MemoryClock, "nvmlDeviceGetClockInfo", mega, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetClockInfo(nvml.CLOCK_MEM))
	}},
	{gpu.EncoderBusy, "nvmlDeviceGetEncoderUtilization", percent, func(d nvml.Device) (float64, nvml.Return) {
		return withoutPeriod(d.GetEncoderUtilization())
	}},
	{gpu.DecoderBusy, "nvmlDeviceGetDecoderUtilization", percent, func(d nvml.Device) (float64, nvml.Return) {
		return withoutPeriod(d.GetDecoderUtilization())
	}},
	{gpu.PCIeGeneration, "nvmlDeviceGetCurrPcieLinkGeneration", plain, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetCurrPcieLinkGeneration())
	}},
	{gpu.PCIeWidth, "nvmlDeviceGetCurrPcieLinkWidth", plain, func(d nvml.Device) (float64, nvml.Return) {
		return number(d.GetCurrPcieLinkWidth())
	}},
}

var throttleBits = []struct {
	field gpu.Field
	bit   uint64
}{
	{gpu.ThrottledPowerCap, nvml.ClocksEventReasonSwPowerCap},
	{gpu.ThrottledSWThermal, nvml.ClocksEventReasonSwThermalSlowdown},
	{gpu.ThrottledHWThermal, nvml.ClocksThrottleReasonHwThermalSlowdown},
	{gpu.ThrottledPowerBrake, nvml.ClocksThrottleReasonHwPowerBrakeSlowdown},
	{gpu.ThrottledHWSlowdown, nvml.ClocksThrottleReasonHwSlowdown},
}

func (d *device) readGetters() {
	values := &d.out.Values
	for _, g := range getters {
		if !d.wanted.Fields.Has(g.field) || values[g.field].OK {
			continue
		}
		_ = d.ask(question{g.symbol, int(g.field)}, func() nvml.Return {
			value, ret := g.read(d.handle)
			if ret == nvml.SUCCESS {
				values.Set(g.field, g.unit.of(value))
			}
			return ret
		})
	}
	d.readMemory(values, d.handle, wholeGPU)
	d.readThrottling()
	if d.wanted.Fields.Has(gpu.LatestBusy) || d.wanted.Fields.Has(gpu.MemoryCopyBusy) {
		if rates, ok := get(d, "nvmlDeviceGetUtilizationRates", d.handle.GetUtilizationRates); ok {
			values.Set(gpu.LatestBusy, percent.of(float64(rates.Gpu)))
			values.Set(gpu.MemoryCopyBusy, percent.of(float64(rates.Memory)))
		}
	}
}

// readMemory reads the memory of a GPU or a MIG device.
func (d *device) readMemory(values *gpu.Values, handle nvml.Device, variant int) {
	var m nvml.Memory_v2
	ret := d.ask(question{"nvmlDeviceGetMemoryInfo_v2", variant}, func() (ret nvml.Return) {
		m, ret = handle.GetMemoryInfo_v2()
		return ret
	})
	if ret == nvml.SUCCESS {
		values.Set(gpu.MemoryReserved, float64(m.Reserved))
	}
	if ret == nvml.ERROR_NOT_SUPPORTED {
		// The first version counts the reserved part as used, so it serves only where there is no second.
		ret = d.ask(question{"nvmlDeviceGetMemoryInfo", variant}, func() nvml.Return {
			old, ret := handle.GetMemoryInfo()
			m = nvml.Memory_v2{Total: old.Total, Used: old.Used, Free: old.Free}
			return ret
		})
	}
	if ret == nvml.SUCCESS {
		values.Set(gpu.MemoryTotal, float64(m.Total))
		values.Set(gpu.MemoryUsed, float64(m.Used))
		values.Set(gpu.MemoryFree, float64(m.Free))
		values.CheckMemory()
	}
}

func (d *device) readThrottling() {
	symbol, read := "nvmlDeviceGetCurrentClocksEventReasons", d.handle.GetCurrentClocksEventReasons
	if !d.lib.has(symbol) {
		symbol, read = "nvmlDeviceGetCurrentClocksThrottleReasons", d.handle.GetCurrentClocksThrottleReasons
	}
	// The reasons fit in far fewer bits, so high ones mark garbage.
	if mask, ok := get(d, symbol, read); ok && mask < 1<<24 {
		for _, reason := range throttleBits {
			d.out.Values.Set(reason.field, gpu.Flag(mask&reason.bit != 0))
		}
	}
}
