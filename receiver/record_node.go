// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

var (
	nodeStates   = []gpu.NodeState{gpu.NodeOK, gpu.Paused, gpu.NoDriver, gpu.NoGPU, gpu.Stalled}
	healthStates = []gpu.Health{gpu.Healthy, gpu.Degraded, gpu.Failed}
	// countedStates include those in which a GPU has no hw.status.
	countedStates = []gpu.Health{gpu.Healthy, gpu.Degraded, gpu.Failed, gpu.Unknown, gpu.Asleep}
)

func (r *recorder) recordNode(s *decide.Snapshot) {
	r.startAt(s.Start)
	mb := r.mb
	sum := &s.Summary
	for _, state := range nodeStates {
		mb.RecordNvidiaGpuNodeStatusDataPoint(r.now, flag(s.State == state), metadata.MapAttributeNvidiaGpuNodeState[string(state)])
	}
	r.recordVerdict(&s.Verdict)
	for _, count := range sum.Counts {
		model := known(attribute{metadata.WithNvidiaGpuModelMetricAttribute, count.Model})
		for _, state := range countedStates {
			mb.RecordNvidiaGpuNodeDeviceCountDataPoint(r.now, int64(count.ByState[state]), metadata.MapAttributeHwState[string(state)], model...)
		}
	}
	if sum.Model != "" {
		mb.RecordNvidiaGpuNodeInfoDataPoint(r.now, 1, metadata.WithNvidiaGpuModelMetricAttribute(sum.Model))
	}
	r.double(mb.RecordNvidiaGpuNodeUtilizationDataPoint, sum.Busy)
	r.integer(mb.RecordNvidiaGpuNodeMemoryLimitDataPoint, sum.MemoryTotal)
	r.integer(mb.RecordNvidiaGpuNodeMemoryUsageDataPoint, sum.MemoryUsed)
	r.integer(mb.RecordNvidiaGpuNodeMemoryFreeDataPoint, sum.MemoryFree)

	for user, count := range sum.Users {
		mb.RecordNvidiaGpuNodeUserDeviceCountDataPoint(r.now, int64(count), metadata.WithUserNameMetricAttribute(user))
	}
	r.recordSystem(&s.System)

	if sum.XGPU.OK {
		x := sum.XGPU.V
		mb.RecordNvidiaGpuNodeXgpuCountDataPoint(r.now, int64(x.Count))
		mb.RecordNvidiaGpuNodeXgpuPendingDataPoint(r.now, int64(x.Pending))
		r.integer(mb.RecordNvidiaGpuNodeXgpuMemoryUsageDataPoint, x.Memory)
		r.integer(mb.RecordNvidiaGpuNodeXgpuMemoryLimitDataPoint, x.MemoryLimit)
		r.double(mb.RecordNvidiaGpuNodeXgpuMemoryUtilizationDataPoint, x.MemoryShare)
		r.double(mb.RecordNvidiaGpuNodeXgpuComputeUtilizationDataPoint, x.ComputeShare)
	}
}

func (r *recorder) recordVerdict(v *decide.Verdict) {
	for _, issue := range v.Issues {
		r.mb.RecordNvidiaGpuNodeHealthIssueDataPoint(r.now, flag(issue.Active), metadata.WithNvidiaGpuHealthReasonMetricAttribute(string(issue.Reason)))
	}
	if !v.State.IsVerdict() {
		return
	}
	for _, state := range healthStates {
		r.mb.RecordNvidiaGpuNodeHealthStatusDataPoint(r.now, flag(v.State == state), metadata.MapAttributeHwState[string(state)])
	}
}

func (r *recorder) recordSystem(u *host.Usage) {
	r.integer(r.mb.RecordSystemCPULogicalCountDataPoint, u.CPUs)
	r.integer(r.mb.RecordSystemMemoryLimitDataPoint, u.Memory)
	for _, mode := range u.Modes {
		r.mb.RecordSystemCPUUtilizationDataPoint(r.now, mode.Value, metadata.MapAttributeCPUMode[mode.Name])
	}
	for _, state := range u.States {
		r.mb.RecordSystemMemoryUsageDataPoint(r.now, whole(state.Value), metadata.MapAttributeSystemMemoryState[state.Name])
	}
}
