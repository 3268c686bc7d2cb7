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
	busy := compute || m.HwGpuUtilization.Enabled || m.NvidiaGpuBusyTime.Enabled || m.NvidiaGpuNodeUtilization.Enabled ||
		m.NvidiaGpuThrottleTime.Enabled
	flops := m.NvidiaGpuFlopUtilization.Enabled
	pipes := []gpu.Signal{
		gpu.IntegerActive, gpu.DFMAActive, gpu.HMMAActive, gpu.DMMAActive, gpu.IMMAActive, gpu.FP64Active, gpu.FP32Active, gpu.FP16Active,
	}
	sm, tensor := m.NvidiaGpuWorkloadSmUtilization.Enabled, m.NvidiaGpuWorkloadTensorPipeUtilization.Enabled

	w := gpu.Wanted{Fields: wantedFields(m, busy), Processes: compute || wantsWorkloads(m)}
	want(&w.Signals, busy, gpu.GraphicsActive, gpu.SampledBusy)
	want(&w.Signals, m.NvidiaGpuGraphicsEngineUtilization.Enabled, gpu.GraphicsActive)
	want(&w.Signals, sm || m.NvidiaGpuSmUtilization.Enabled || m.NvidiaGpuSmTime.Enabled, gpu.SMActive)
	want(&w.Signals, m.NvidiaGpuSmOccupancy.Enabled, gpu.SMOccupancy)
	want(&w.Signals, tensor || flops || m.NvidiaGpuTensorPipeUtilization.Enabled || m.NvidiaGpuTensorPipeTime.Enabled, gpu.TensorActive)
	want(&w.Signals, m.NvidiaGpuPipeUtilization.Enabled, pipes...)
	want(&w.Signals, m.NvidiaGpuMemoryInterfaceUtilization.Enabled, gpu.MemoryActive)
	want(&w.Signals, m.HwGpuIo.Enabled || m.NvidiaGpuPcieThroughput.Enabled, gpu.PCIeTx, gpu.PCIeRx)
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

func wantedFields(m *metadata.MetricsConfig, busy bool) gpu.Set[gpu.Field] {
	var fields gpu.Set[gpu.Field]
	want(&fields, busy, gpu.LatestBusy)
	want(&fields, m.HwGpuUtilization.Enabled, gpu.EncoderBusy, gpu.DecoderBusy)
	want(&fields, m.NvidiaGpuMemoryCopyUtilization.Enabled, gpu.MemoryCopyBusy)
	want(&fields, m.HwPower.Enabled, gpu.Power, gpu.PowerLimit, gpu.HighestPowerLimit)
	want(&fields, m.NvidiaGpuModulePower.Enabled, gpu.ModulePower)
	want(&fields, m.NvidiaGpuBar1Usage.Enabled || m.NvidiaGpuBar1Limit.Enabled, gpu.BAR1Total, gpu.BAR1Used)
	want(&fields, m.NvidiaGpuPowerLimit.Enabled, gpu.PowerLimit)
	want(&fields, m.HwEnergy.Enabled || m.NvidiaGpuWorkloadEnergy.Enabled, gpu.EnergyTotal)
	want(&fields, m.HwTemperature.Enabled, gpu.Temperature, gpu.MemoryTemperature)
	want(&fields, m.NvidiaGpuTemperatureHeadroom.Enabled, gpu.TemperatureHeadroom)
	want(&fields, m.HwFanSpeedRatio.Enabled, gpu.FanSpeed)
	want(&fields, m.NvidiaGpuFlopUtilization.Enabled || m.NvidiaGpuSmClock.Enabled, gpu.SMClock)
	want(&fields, m.NvidiaGpuFlopUtilization.Enabled || m.NvidiaGpuSmClockLimit.Enabled, gpu.SMClockLimit)
	want(&fields, m.NvidiaGpuPerformanceState.Enabled, gpu.PerformanceState)
	want(&fields, m.NvidiaGpuMemoryClock.Enabled, gpu.MemoryClock)
	want(&fields, m.NvidiaGpuThrottleTime.Enabled, gpu.PowerCapTotal, gpu.SWThermalTotal, gpu.HWThermalTotal, gpu.PowerBrakeTotal)
	want(&fields, m.HwErrors.Enabled, gpu.ECCCorrected)
	want(&fields, m.NvidiaGpuMemoryRemappedRows.Enabled, gpu.RowsCorrected, gpu.RowsUncorrected)
	want(&fields, m.NvidiaGpuMemoryRetiredPages.Enabled, gpu.PagesCorrected, gpu.PagesUncorrected)
	want(&fields, m.NvidiaGpuPcieReplay.Enabled, gpu.PCIeReplays)
	want(&fields, m.NvidiaGpuPcieLinkGeneration.Enabled, gpu.PCIeGeneration)
	want(&fields, m.NvidiaGpuPcieLinkWidth.Enabled, gpu.PCIeWidth)
	want(&fields, m.NvidiaGpuPcieLinkMaxGeneration.Enabled, gpu.PCIeMaxGeneration)
	want(&fields, m.NvidiaGpuPcieLinkMaxWidth.Enabled, gpu.PCIeMaxWidth)
	want(&fields, m.NvidiaGpuPcieThroughput.Enabled, gpu.PCIeTxRate, gpu.PCIeRxRate)
	want(&fields, m.NvidiaGpuNvlinkErrors.Enabled, gpu.NVLinkErrors)
	want(&fields, m.NvidiaGpuNvlinkIo.Enabled, gpu.NVLinkTxTotal, gpu.NVLinkRxTotal)
	return fields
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
