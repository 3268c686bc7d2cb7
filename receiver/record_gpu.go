package receiver

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

const (
	corrected   = metadata.AttributeErrorTypeCorrected
	uncorrected = metadata.AttributeErrorTypeUncorrected
	typeGPU     = metadata.AttributeHwTypeGpu
)

var throttleFlags = []struct {
	field  gpu.Field
	reason metadata.AttributeNvidiaGpuThrottleReason
}{
	{gpu.ThrottledPowerCap, metadata.AttributeNvidiaGpuThrottleReasonPowerCap},
	{gpu.ThrottledSWThermal, metadata.AttributeNvidiaGpuThrottleReasonSwThermal},
	{gpu.ThrottledHWThermal, metadata.AttributeNvidiaGpuThrottleReasonHwThermal},
	{gpu.ThrottledPowerBrake, metadata.AttributeNvidiaGpuThrottleReasonPowerBrake},
	{gpu.ThrottledHWSlowdown, metadata.AttributeNvidiaGpuThrottleReasonHwSlowdown},
}

func (r *recorder) recordGPU(g *account.GPU) {
	mb := r.mb
	mb.RecordNvidiaGpuInfoDataPoint(r.now, 1, known(
		attribute{metadata.WithHwDriverVersionMetricAttribute, g.Device.Driver},
		attribute{metadata.WithHwFirmwareVersionMetricAttribute, g.Device.Firmware},
	)...)
	for _, state := range healthStates {
		mb.RecordHwStatusDataPoint(r.now, flag(g.Health == state), metadata.MapAttributeHwState[string(state)], typeGPU)
	}
	for _, issue := range g.Issues {
		mb.RecordNvidiaGpuHealthIssueDataPoint(r.now, flag(issue.Active), metadata.WithNvidiaGpuHealthReasonMetricAttribute(string(issue.Reason)))
	}
	for code, count := range g.Xids {
		mb.RecordNvidiaGpuXidErrorsDataPoint(r.now, int64(count), int64(code))
	}
	r.integer(mb.RecordNvidiaGpuXidLastDataPoint, g.LastXid)
	doubleBy(r, mb.RecordHwGpuUtilizationDataPoint, g.Busy, metadata.AttributeHwGpuTaskGeneral)
	r.double(mb.RecordNvidiaGpuAllocationShareDataPoint, g.Held)
	r.recordValues(&g.Values)
	r.recordErrors(&g.Values)
	for _, m := range g.Activity {
		r.recordShare(m)
	}
	for _, m := range g.Totals {
		r.recordTotal(m)
	}
	if g.XGPU.OK {
		r.recordXGPUs(g)
	}
}

func (r *recorder) recordValues(v *gpu.Values) {
	mb := r.mb
	doubleBy(r, mb.RecordHwGpuUtilizationDataPoint, v[gpu.EncoderBusy], metadata.AttributeHwGpuTaskEncoder)
	doubleBy(r, mb.RecordHwGpuUtilizationDataPoint, v[gpu.DecoderBusy], metadata.AttributeHwGpuTaskDecoder)
	r.double(mb.RecordNvidiaGpuMemoryCopyUtilizationDataPoint, v[gpu.MemoryCopyBusy])

	r.integer(mb.RecordHwGpuMemoryUsageDataPoint, v[gpu.MemoryUsed])
	r.integer(mb.RecordHwGpuMemoryLimitDataPoint, v[gpu.MemoryTotal])
	r.double(mb.RecordHwGpuMemoryUtilizationDataPoint, gpu.Ratio(v[gpu.MemoryUsed], v[gpu.MemoryTotal]))
	r.integer(mb.RecordNvidiaGpuMemoryFreeDataPoint, v[gpu.MemoryFree])
	r.integer(mb.RecordNvidiaGpuMemoryReservedDataPoint, v[gpu.MemoryReserved])

	doubleBy(r, mb.RecordHwPowerDataPoint, v[gpu.Power], typeGPU)
	r.double(mb.RecordNvidiaGpuPowerLimitDataPoint, v[gpu.PowerLimit])
	doubleBy(r, mb.RecordHwTemperatureDataPoint, v[gpu.Temperature], metadata.AttributeHwSensorLocationGpu)
	doubleBy(r, mb.RecordHwTemperatureDataPoint, v[gpu.MemoryTemperature], metadata.AttributeHwSensorLocationMemory)
	r.double(mb.RecordNvidiaGpuTemperatureHeadroomDataPoint, v[gpu.TemperatureHeadroom])
	r.double(mb.RecordHwFanSpeedRatioDataPoint, v[gpu.FanSpeed])
	r.double(mb.RecordNvidiaGpuSmClockDataPoint, v[gpu.SMClock])
	r.double(mb.RecordNvidiaGpuMemoryClockDataPoint, v[gpu.MemoryClock])
	for _, t := range throttleFlags {
		integerBy(r, mb.RecordNvidiaGpuThrottleActiveDataPoint, v[t.field], t.reason)
	}

	r.integer(mb.RecordNvidiaGpuPcieLinkGenerationDataPoint, v[gpu.PCIeGeneration])
	r.integer(mb.RecordNvidiaGpuPcieLinkWidthDataPoint, v[gpu.PCIeWidth])
	r.integer(mb.RecordNvidiaGpuNvlinkCountDataPoint, v[gpu.NVLinksUp])
}

func (r *recorder) recordErrors(v *gpu.Values) {
	mb := r.mb
	if count := v[gpu.ECCCorrected]; count.OK {
		mb.RecordHwErrorsDataPoint(r.now, whole(count.V), corrected, typeGPU)
	}
	if count := v[gpu.ECCUncorrected]; count.OK {
		mb.RecordHwErrorsDataPoint(r.now, whole(count.V), uncorrected, typeGPU)
	}
	integerBy(r, mb.RecordNvidiaGpuMemoryRemappedRowsDataPoint, v[gpu.RowsCorrected], corrected)
	integerBy(r, mb.RecordNvidiaGpuMemoryRemappedRowsDataPoint, v[gpu.RowsUncorrected], uncorrected)
	integerBy(r, mb.RecordNvidiaGpuMemoryRetiredPagesDataPoint, v[gpu.PagesCorrected], corrected)
	integerBy(r, mb.RecordNvidiaGpuMemoryRetiredPagesDataPoint, v[gpu.PagesUncorrected], uncorrected)
	r.integer(mb.RecordNvidiaGpuPcieReplayDataPoint, v[gpu.PCIeReplays])
	r.integer(mb.RecordNvidiaGpuNvlinkErrorsDataPoint, v[gpu.NVLinkErrors])
}

func (r *recorder) recordXGPUs(g *account.GPU) {
	mb, x, memory := r.mb, g.XGPU.V, g.Values[gpu.MemoryTotal]
	unhealthy := int64(x.Count) * flag(g.Health == gpu.Failed)
	mb.RecordNvidiaGpuXgpuCountDataPoint(r.now, int64(x.Count)-unhealthy, metadata.AttributeNvidiaGpuXgpuHealthHealthy)
	mb.RecordNvidiaGpuXgpuCountDataPoint(r.now, unhealthy, metadata.AttributeNvidiaGpuXgpuHealthUnhealthy)
	r.integer(mb.RecordNvidiaGpuXgpuMemoryUsageDataPoint, x.Memory)
	r.integer(mb.RecordNvidiaGpuXgpuMemoryLimitDataPoint, x.MemoryLimit)
	r.double(mb.RecordNvidiaGpuXgpuMemoryUtilizationDataPoint, gpu.Ratio(x.Memory, memory))
	r.double(mb.RecordNvidiaGpuXgpuMemoryAllocationDataPoint, gpu.Ratio(x.MemoryLimit, memory))
	r.double(mb.RecordNvidiaGpuXgpuComputeUtilizationDataPoint, x.Compute)
	r.double(mb.RecordNvidiaGpuXgpuComputeLimitDataPoint, x.ComputeLimit)
	mb.RecordNvidiaGpuXgpuPolicyDataPoint(r.now, int64(x.Policy))
	mb.RecordGpuSchedulePolicyDataPoint(r.now, int64(x.Policy))
}
