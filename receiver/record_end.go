// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"crypto/sha256"
	"fmt"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

func (r eventRecorder) recordEnd(e *decide.Event) details {
	w := e.End
	var figures []metadata.EventAttributeOption
	add := func(with func(float64) metadata.EventAttributeOption, value gpu.Num) {
		if value.OK {
			figures = append(figures, with(value.V))
		}
	}
	add(metadata.WithNvidiaGpuWorkloadAllocationTimeEventAttribute, w.Usage.HeldSeconds)
	add(metadata.WithNvidiaGpuWorkloadComputeTimeEventAttribute, w.Usage.ComputeSeconds)
	add(metadata.WithNvidiaGpuWorkloadUnmeasuredTimeEventAttribute, w.Usage.UnmeasuredSeconds)
	add(metadata.WithNvidiaGpuWorkloadEnergyEventAttribute, w.Usage.Joules)
	add(metadata.WithNvidiaGpuWorkloadSmUtilizationEventAttribute, w.Life.SM.Value())
	add(metadata.WithNvidiaGpuWorkloadTensorPipeUtilizationEventAttribute, w.Life.Tensor.Value())
	add(metadata.WithNvidiaGpuWorkloadFlopUtilizationEventAttribute, w.Life.FLOP.Value())
	if peak := w.Life.MemoryPeak; peak.OK {
		figures = append(figures, metadata.WithNvidiaGpuWorkloadMemoryPeakEventAttribute(whole(peak.V)))
	}
	duration := max(w.Life.Until.Sub(w.Life.Began), 0)
	r.lb.RecordNvidiaGpuWorkloadEndEvent(context.Background(), pcommon.NewTimestampFromTime(e.Time), uidOf(e), duration.Seconds(), figures...)

	body := fmt.Sprintf("The workload %s has ended on %s after %s.", w.Identity, e.Device, duration.Round(time.Second))
	return details{severity: plog.SeverityNumberInfo, body: body, workload: pcommon.NewMap()}
}

// uidOf is the same however often, and by whichever collector, a workload's record is sent.
func uidOf(e *decide.Event) string {
	id := e.End.Identity
	id.User = "" // The name may come later.
	hash := sha256.Sum256(fmt.Append(nil, e.Device.UUID, e.End.Instance, id.Key(), e.End.Start.UnixNano()))
	return fmt.Sprintf("%x", hash[:16])
}
