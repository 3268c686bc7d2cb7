package receiver

import (
	"iter"
	"reflect"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

// wanted works out what has to be read for the metrics that are enabled.
func wanted(m *metadata.MetricsConfig) gpu.Wanted {
	compute := m.NvidiaGpuWorkloadComputeUtilization.Enabled || m.NvidiaGpuWorkloadComputeLimitUtilization.Enabled ||
		m.NvidiaGpuWorkloadComputeTime.Enabled || m.NvidiaGpuWorkloadEnergy.Enabled ||
		m.NvidiaGpuProcessComputeUtilization.Enabled || m.NvidiaGpuXgpuComputeUtilization.Enabled ||
		m.NvidiaGpuNodeXgpuComputeUtilization.Enabled || m.XgpuCorePercentageUsed.Enabled
	busy := compute || m.HwGpuUtilization.Enabled || m.NvidiaGpuBusyTime.Enabled || m.NvidiaGpuNodeUtilization.Enabled
	pipes := []gpu.Signal{
		gpu.IntegerActive, gpu.DFMAActive, gpu.HMMAActive, gpu.DMMAActive, gpu.IMMAActive, gpu.FP64Active, gpu.FP32Active, gpu.FP16Active,
	}
	sm, tensor := m.NvidiaGpuWorkloadSmUtilization.Enabled, m.NvidiaGpuWorkloadTensorPipeUtilization.Enabled

	w := gpu.Wanted{Processes: compute || wantsWorkloads(m)}
	want(&w.Fields, busy, gpu.LatestBusy)
	want(&w.Fields, m.HwGpuUtilization.Enabled, gpu.EncoderBusy, gpu.DecoderBusy)
	want(&w.Fields, m.NvidiaGpuMemoryCopyUtilization.Enabled, gpu.MemoryCopyBusy)
	want(&w.Fields, m.HwPower.Enabled, gpu.Power)
	want(&w.Fields, m.NvidiaGpuPowerLimit.Enabled, gpu.PowerLimit)
	want(&w.Fields, m.HwEnergy.Enabled || m.NvidiaGpuWorkloadEnergy.Enabled, gpu.EnergyTotal)
	want(&w.Fields, m.HwTemperature.Enabled, gpu.Temperature, gpu.MemoryTemperature)
	want(&w.Fields, m.NvidiaGpuTemperatureHeadroom.Enabled, gpu.TemperatureHeadroom)
	want(&w.Fields, m.HwFanSpeedRatio.Enabled, gpu.FanSpeed)
	want(&w.Fields, m.NvidiaGpuSmClock.Enabled, gpu.SMClock)
	want(&w.Fields, m.NvidiaGpuMemoryClock.Enabled, gpu.MemoryClock)
	want(&w.Fields, m.NvidiaGpuThrottleTime.Enabled, gpu.PowerCapTotal, gpu.SWThermalTotal, gpu.HWThermalTotal, gpu.PowerBrakeTotal)
	want(&w.Fields, m.HwErrors.Enabled, gpu.ECCCorrected)
	want(&w.Fields, m.NvidiaGpuMemoryRemappedRows.Enabled, gpu.RowsCorrected, gpu.RowsUncorrected)
	want(&w.Fields, m.NvidiaGpuMemoryRetiredPages.Enabled, gpu.PagesCorrected, gpu.PagesUncorrected)
	want(&w.Fields, m.NvidiaGpuPcieReplay.Enabled, gpu.PCIeReplays)
	want(&w.Fields, m.NvidiaGpuPcieLinkGeneration.Enabled, gpu.PCIeGeneration)
	want(&w.Fields, m.NvidiaGpuPcieLinkWidth.Enabled, gpu.PCIeWidth)
	want(&w.Fields, m.NvidiaGpuNvlinkErrors.Enabled, gpu.NVLinkErrors)
	want(&w.Fields, m.NvidiaGpuNvlinkIo.Enabled, gpu.NVLinkTxTotal, gpu.NVLinkRxTotal)

	want(&w.Signals, busy, gpu.GraphicsActive, gpu.SampledBusy)
	want(&w.Signals, m.NvidiaGpuGraphicsEngineUtilization.Enabled, gpu.GraphicsActive)
	want(&w.Signals, sm || m.NvidiaGpuSmUtilization.Enabled || m.NvidiaGpuSmTime.Enabled, gpu.SMActive)
	want(&w.Signals, m.NvidiaGpuSmOccupancy.Enabled, gpu.SMOccupancy)
	want(&w.Signals, tensor || m.NvidiaGpuTensorPipeUtilization.Enabled || m.NvidiaGpuTensorPipeTime.Enabled, gpu.TensorActive)
	want(&w.Signals, m.NvidiaGpuPipeUtilization.Enabled, pipes...)
	want(&w.Signals, m.NvidiaGpuMemoryInterfaceUtilization.Enabled, gpu.MemoryActive)
	want(&w.Signals, m.HwGpuIo.Enabled, gpu.PCIeTx, gpu.PCIeRx)
	want(&w.Signals, m.NvidiaGpuNvlinkIo.Enabled, gpu.NVLinkTx, gpu.NVLinkRx)
	want(&w.Signals, m.NvidiaGpuEngineUtilization.Enabled, gpu.DecoderActive, gpu.EncoderActive, gpu.JPEGActive, gpu.OpticalFlowActive)
	want(&w.Signals, m.NvidiaGpuNvlinkLinkIo.Enabled, gpu.LinkTx, gpu.LinkRx)
	want(&w.Signals, m.NvidiaGpuC2cIo.Enabled, gpu.C2CTx, gpu.C2CRx)
	want(&w.Signals, m.NvidiaGpuCacheHitRatio.Enabled, gpu.HostCacheHits, gpu.PeerCacheHits, gpu.DRAMCacheHits)

	want(&w.InstanceSignals, busy || sm || m.NvidiaGpuMigSmUtilization.Enabled, gpu.SMActive)
	want(&w.InstanceSignals, m.NvidiaGpuMigSmOccupancy.Enabled, gpu.SMOccupancy)
	want(&w.InstanceSignals, tensor || m.NvidiaGpuMigTensorPipeUtilization.Enabled, gpu.TensorActive)
	want(&w.InstanceSignals, m.NvidiaGpuMigPipeUtilization.Enabled, pipes...)
	want(&w.InstanceSignals, m.NvidiaGpuMigMemoryInterfaceUtilization.Enabled, gpu.MemoryActive)
	return w
}

func want[T ~uint8](set *gpu.Set[T], enabled bool, values ...T) {
	if enabled {
		*set = set.With(values...)
	}
}

// wantsProcesses reports whether any metric of the process resource is enabled.
func wantsProcesses(m *metadata.MetricsConfig) bool {
	return m.NvidiaGpuProcessMemoryUsage.Enabled || m.NvidiaGpuProcessComputeUtilization.Enabled
}

// wantsWorkloads reports whether any metric needs to know who is on a GPU.
func wantsWorkloads(m *metadata.MetricsConfig) bool {
	for name := range enabledMetrics(m) {
		for _, part := range []string{".workload.", ".process.", ".allocation.", ".user.", "xgpu", "gpu_schedule_policy"} {
			if strings.Contains(name, part) {
				return true
			}
		}
	}
	return false
}

// enabledMetrics yields the names of the metrics that are enabled.
func enabledMetrics(m *metadata.MetricsConfig) iter.Seq[string] {
	return func(yield func(string) bool) {
		for field, value := range reflect.ValueOf(m).Elem().Fields() {
			if value.FieldByName("Enabled").Bool() && !yield(field.Tag.Get("mapstructure")) {
				return
			}
		}
	}
}
