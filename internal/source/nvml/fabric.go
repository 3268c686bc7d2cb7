//go:build linux && cgo

package nvml

import (
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// fabric is what the three versions of the fabric's state have in common, and what the later ones add.
type fabric struct {
	state     uint8
	status    uint32
	unhealthy bool
}

// fabricVersions run from the newest to the oldest.
var fabricVersions = []struct {
	symbol string
	read   func(nvml.Device) (fabric, nvml.Return)
}{
	{"nvmlDeviceGetGpuFabricInfoV", func(d nvml.Device) (fabric, nvml.Return) {
		f, ret := d.GetGpuFabricInfoV().V3()
		return fabric{f.State, f.Status, f.HealthSummary == nvml.GPU_FABRIC_HEALTH_SUMMARY_UNHEALTHY ||
			f.HealthSummary == nvml.GPU_FABRIC_HEALTH_SUMMARY_LIMITED_CAPACITY}, ret
	}},
	{"nvmlDeviceGetGpuFabricInfoV", func(d nvml.Device) (fabric, nvml.Return) {
		f, ret := d.GetGpuFabricInfoV().V2()
		route := f.HealthMask >> nvml.GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY & nvml.GPU_FABRIC_HEALTH_MASK_WIDTH_ROUTE_UNHEALTHY
		bandwidth := f.HealthMask & nvml.GPU_FABRIC_HEALTH_MASK_WIDTH_DEGRADED_BW
		return fabric{f.State, f.Status, route == nvml.GPU_FABRIC_HEALTH_MASK_ROUTE_UNHEALTHY_TRUE ||
			bandwidth == nvml.GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE}, ret
	}},
	{"nvmlDeviceGetGpuFabricInfo", func(d nvml.Device) (fabric, nvml.Return) {
		f, ret := d.GetGpuFabricInfo()
		return fabric{state: f.State, status: f.Status}, ret
	}},
}

func (d *device) readFabric() {
	for variant, version := range fabricVersions {
		var f fabric
		ret := d.ask(question{version.symbol, variant}, func() (ret nvml.Return) {
			if f, ret = version.read(d.handle); ret == nvml.SUCCESS && f.state == nvml.GPU_FABRIC_STATE_NOT_SUPPORTED {
				return nvml.ERROR_NOT_SUPPORTED
			}
			return ret
		})
		// The rest means nothing until the GPU has registered with the fabric.
		if status := nvml.Return(f.status); ret == nvml.SUCCESS && f.state == nvml.GPU_FABRIC_STATE_COMPLETED && !unsupported(status) {
			d.out.Values.Set(gpu.FabricUnhealthy, gpu.Flag(f.unhealthy || status != nvml.SUCCESS))
		}
		if ret != nvml.ERROR_NOT_SUPPORTED {
			return
		}
	}
}
