// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

func (r *recorder) recordTenant(t *account.Tenant) {
	who := known(
		attribute{metadata.WithNvidiaGpuModelMetricAttribute, t.Model},
		attribute{metadata.WithK8sNamespaceNameMetricAttribute, t.Namespace},
		attribute{metadata.WithSlurmAccountMetricAttribute, t.Account},
		attribute{metadata.WithUserNameMetricAttribute, t.User},
	)
	counter := func(record func(pcommon.Timestamp, float64, ...metadata.MetricAttributeOption), c account.Counter) {
		if c.Total.OK {
			r.startAt(c.Start)
			record(r.now, c.Total.V, who...)
		}
	}
	counter(r.mb.RecordNvidiaGpuTenantAllocationTimeDataPoint, t.Held)
	counter(r.mb.RecordNvidiaGpuTenantComputeTimeDataPoint, t.Compute)
	counter(r.mb.RecordNvidiaGpuTenantUnmeasuredTimeDataPoint, t.Unmeasured)
	counter(r.mb.RecordNvidiaGpuTenantEnergyDataPoint, t.Energy)
}
