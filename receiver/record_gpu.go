package receiver

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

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
	mb.RecordNvidiaGpuInfoDataPoint(r.scraped, 1, known(
		attribute{metadata.WithHwDriverVersionMetricAttribute, g.Device.Driver},
		attribute{metadata.WithHwFirmwareVersionMetricAttribute, g.Device.Firmware},
	)...)
	for code, count := range g.Xids {
		mb.RecordNvidiaGpuXidErrorsDataPoint(r.scraped, int64(count), int64(code))
	}
	if g.LastXid.OK {
		mb.RecordNvidiaGpuXidLastDataPoint(r.scraped, whole(g.LastXid.V))
	}
	if g.Health.IsVerdict() {
		r.recordHealth(g)
	}
	doubleBy(r, mb.RecordHwGpuUtilizationDataPoint, g.Busy, metadata.AttributeHwGpuTaskGeneral)
	r.double(mb.RecordNvidiaGpuAllocationShareDataPoint, g.Held)
	r.recordValues(&g.Values)
	r.recordErrors(&g.Values)
	r.recordThroughput(g)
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

func (r *recorder) recordHealth(g *account.GPU) {
	mb, at := r.mb, pcommon.NewTimestampFromTime(g.HealthTime)
	for _, state := range healthStates {
		mb.RecordHwStatusDataPoint(at, flag(g.Health == state), metadata.MapAttributeHwState[string(state)], typeGPU)
	}
	for _, issue := range g.Issues {
		mb.RecordNvidiaGpuHealthIssueDataPoint(at, flag(issue.Active), metadata.WithNvidiaGpuHealthReasonMetricAttribute(string(issue.Reason)))
	}
	if g.XGPU.OK {
		count := int64(g.XGPU.V.Count)
		unhealthy := count * flag(g.Health == gpu.Failed)
		mb.RecordNvidiaGpuXgpuCountDataPoint(at, count-unhealthy, metadata.AttributeNvidiaGpuXgpuHealthHealthy)
		mb.RecordNvidiaGpuXgpuCountDataPoint(at, unhealthy, metadata.AttributeNvidiaGpuXgpuHealthUnhealthy)
	}
}

// recordThroughput prefers GPM's mean over the interval to the driver's look at 20 ms.
func (r *recorder) recordThroughput(g *account.GPU) {
	record := r.mb.RecordNvidiaGpuPcieThroughputDataPoint
	doubleBy(r, record, g.Activity.Mean(gpu.PCIeTx).Or(g.Values[gpu.PCIeTxRate]), metadata.AttributeNetworkIoDirectionTransmit)
	doubleBy(r, record, g.Activity.Mean(gpu.PCIeRx).Or(g.Values[gpu.PCIeRxRate]), metadata.AttributeNetworkIoDirectionReceive)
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
	r.integer(mb.RecordNvidiaGpuBar1UsageDataPoint, v[gpu.BAR1Used])
	r.integer(mb.RecordNvidiaGpuBar1LimitDataPoint, v[gpu.BAR1Total])

	doubleBy(r, mb.RecordHwPowerDataPoint, v[gpu.Power], typeGPU)
	r.double(mb.RecordNvidiaGpuPowerLimitDataPoint, v[gpu.PowerLimit])
	r.double(mb.RecordNvidiaGpuModulePowerDataPoint, v[gpu.ModulePower])
	doubleBy(r, mb.RecordHwTemperatureDataPoint, v[gpu.Temperature], metadata.AttributeHwSensorLocationGpu)
	doubleBy(r, mb.RecordHwTemperatureDataPoint, v[gpu.MemoryTemperature], metadata.AttributeHwSensorLocationMemory)
	r.double(mb.RecordNvidiaGpuTemperatureHeadroomDataPoint, v[gpu.TemperatureHeadroom])
	r.double(mb.RecordHwFanSpeedRatioDataPoint, v[gpu.FanSpeed])
	r.double(mb.RecordNvidiaGpuSmClockDataPoint, v[gpu.SMClock])
	r.double(mb.RecordNvidiaGpuMemoryClockDataPoint, v[gpu.MemoryClock])
	r.double(mb.RecordNvidiaGpuSmClockLimitDataPoint, v[gpu.SMClockLimit])
	r.integer(mb.RecordNvidiaGpuPerformanceStateDataPoint, v[gpu.PerformanceState])
	r.integer(mb.RecordNvidiaGpuThrottleMaskDataPoint, v[gpu.ThrottleMask])
	for _, t := range throttleFlags {
		integerBy(r, mb.RecordNvidiaGpuThrottleActiveDataPoint, v[t.field], t.reason)
	}

	r.integer(mb.RecordNvidiaGpuPcieLinkGenerationDataPoint, v[gpu.PCIeGeneration])
	r.integer(mb.RecordNvidiaGpuPcieLinkWidthDataPoint, v[gpu.PCIeWidth])
	r.integer(mb.RecordNvidiaGpuPcieLinkMaxGenerationDataPoint, v[gpu.PCIeMaxGeneration])
	r.integer(mb.RecordNvidiaGpuPcieLinkMaxWidthDataPoint, v[gpu.PCIeMaxWidth])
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
	r.integer(mb.RecordNvidiaGpuXgpuMemoryUsageDataPoint, x.Memory)
	r.integer(mb.RecordNvidiaGpuXgpuMemoryLimitDataPoint, x.MemoryLimit)
	r.double(mb.RecordNvidiaGpuXgpuMemoryUtilizationDataPoint, gpu.Ratio(x.Memory, memory))
	r.double(mb.RecordNvidiaGpuXgpuMemoryAllocationDataPoint, gpu.Ratio(x.MemoryLimit, memory))
	r.double(mb.RecordNvidiaGpuXgpuComputeUtilizationDataPoint, x.Compute)
	r.double(mb.RecordNvidiaGpuXgpuComputeLimitDataPoint, x.ComputeLimit)
	mb.RecordNvidiaGpuXgpuPolicyDataPoint(r.now, int64(x.Policy))
	mb.RecordGpuSchedulePolicyDataPoint(r.now, int64(x.Policy))
}
