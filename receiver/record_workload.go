// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// emitWorkload emits a workload's resource, and those of its processes.
func (r *recorder) emitWorkload(onGPU resource, g *account.GPU, w *account.Workload) {
	at := onGPU.instance(w.Instance, w.Profile).workload(w.Identity)
	r.recordWorkload(w, w.Identity.JobOn(onGPU.node))
	if w.XGPU && !w.Ended {
		r.recordHuaweiNames(g, w)
	}
	r.emit(at)
	if !wantsProcesses(&r.cfg.Metrics) {
		return
	}
	for _, p := range w.Processes {
		r.integer(r.mb.RecordNvidiaGpuProcessMemoryUsageDataPoint, p.Memory)
		r.double(r.mb.RecordNvidiaGpuProcessComputeUtilizationDataPoint, p.Compute)
		r.emit(at.process(p.Process))
	}
}

func (r *recorder) recordWorkload(w *account.Workload, job workload.Job) {
	r.startAt(w.Start)
	mb := r.mb
	mb.RecordNvidiaGpuWorkloadInfoDataPoint(r.now, 1, known(
		attribute{metadata.WithContainerIDMetricAttribute, w.Identity.ContainerID},
		attribute{metadata.WithNvidiaGpuJobKindMetricAttribute, job.Kind},
		attribute{metadata.WithNvidiaGpuSharingModeMetricAttribute, string(w.Mode)},
		attribute{metadata.WithNvidiaGpuSharingProviderMetricAttribute, w.Provider},
	)...)
	r.integer(mb.RecordNvidiaGpuWorkloadMemoryUsageDataPoint, w.Memory)
	r.integer(mb.RecordNvidiaGpuWorkloadMemoryPeakDataPoint, w.MemoryPeak)
	r.integer(mb.RecordNvidiaGpuWorkloadMemoryLimitDataPoint, w.Limits.Memory)
	r.double(mb.RecordNvidiaGpuWorkloadMemoryLimitUtilizationDataPoint, gpu.Ratio(w.Memory, w.Limits.Memory))
	r.double(mb.RecordNvidiaGpuWorkloadComputeUtilizationDataPoint, w.Compute)
	r.double(mb.RecordNvidiaGpuWorkloadComputeLimitDataPoint, w.Limits.Compute)
	r.double(mb.RecordNvidiaGpuWorkloadComputeLimitUtilizationDataPoint, gpu.Ratio(w.Compute, w.Limits.Compute))
	r.double(mb.RecordNvidiaGpuWorkloadSmUtilizationDataPoint, w.SM)
	r.double(mb.RecordNvidiaGpuWorkloadTensorPipeUtilizationDataPoint, w.Tensor)
	r.double(mb.RecordNvidiaGpuWorkloadFlopUtilizationDataPoint, w.FLOP)
	r.double(mb.RecordNvidiaGpuWorkloadAllocationShareDataPoint, w.Share)
	r.double(mb.RecordNvidiaGpuWorkloadAllocationTimeDataPoint, w.HeldSeconds)
	r.double(mb.RecordNvidiaGpuWorkloadComputeTimeDataPoint, w.ComputeSeconds)
	r.double(mb.RecordNvidiaGpuWorkloadUnmeasuredTimeDataPoint, w.UnmeasuredSeconds)
	r.double(mb.RecordNvidiaGpuWorkloadEnergyDataPoint, w.Joules)
}

func (r *recorder) recordHuaweiNames(g *account.GPU, w *account.Workload) {
	mb := r.mb
	percent := gpu.Some(100.0)
	r.integer(mb.RecordXgpuMemoryTotalDataPoint, w.Limits.Memory)
	r.integer(mb.RecordXgpuMemoryUsedDataPoint, w.Memory)
	r.double(mb.RecordXgpuCorePercentageTotalDataPoint, gpu.Product(w.Limits.Compute, percent))
	r.double(mb.RecordXgpuCorePercentageUsedDataPoint, gpu.Product(w.Compute, percent))
	if g.Health.IsVerdict() {
		mb.RecordXgpuDeviceHealthDataPoint(pcommon.NewTimestampFromTime(g.HealthTime), flag(g.Health == gpu.Failed))
	}
}
