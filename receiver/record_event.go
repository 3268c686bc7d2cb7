// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"context"
	"fmt"
	"strings"
	"time"

	"go.opentelemetry.io/collector/pdata/pcommon"
	"go.opentelemetry.io/collector/pdata/plog"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

var healthSeverities = map[gpu.Health]plog.SeverityNumber{
	gpu.Healthy: plog.SeverityNumberInfo, gpu.Degraded: plog.SeverityNumberWarn, gpu.Failed: plog.SeverityNumberError,
}

// eventRecorder turns events into logs.
type eventRecorder struct {
	cfg *Config
	lb  *metadata.LogsBuilder
}

// details are the parts of a record that the generated code does not set.
type details struct {
	severity plog.SeverityNumber
	body     string
	workload pcommon.Map
}

func (r eventRecorder) record(id decide.Identity, events []decide.Event) plog.Logs {
	out, now := plog.NewLogs(), pcommon.NewTimestampFromTime(time.Now())
	for i := range events {
		e := &events[i]
		var d details
		if e.Xid != nil {
			d = r.recordXid(e)
		} else {
			d = r.recordChange(e)
		}
		emitted := r.lb.Emit(metadata.WithLogsResource(resourceOf(r.cfg, id).gpu(e.Device).build(r.lb.NewResourceBuilder()))).ResourceLogs()
		if emitted.Len() == 0 { // The event is turned off.
			continue
		}
		record := emitted.At(0).ScopeLogs().At(0).LogRecords().At(0)
		record.SetObservedTimestamp(now)
		record.SetSeverityNumber(d.severity)
		record.SetSeverityText(strings.ToUpper(d.severity.String()))
		record.Body().SetStr(d.body)
		for name, value := range d.workload.All() {
			value.CopyTo(record.Attributes().PutEmpty(name))
		}
		emitted.MoveAndAppendTo(out.ResourceLogs())
	}
	return out
}

func (r eventRecorder) recordXid(e *decide.Event) details {
	x, d := e.Xid, details{severity: plog.SeverityNumberWarn, workload: pcommon.NewMap()}
	if x.Fatal() {
		d.severity = plog.SeverityNumberError
	} else if x.Action == health.NoAction {
		d.severity = plog.SeverityNumberInfo
	}
	var options []metadata.EventAttributeOption
	where := e.Device.String()
	if x.Instance.OK {
		options = append(options, metadata.WithNvidiaGpuMigInstanceIDEventAttribute(int64(x.Instance.V)))
		where += fmt.Sprint(", MIG instance ", x.Instance.V)
	}
	d.body = fmt.Sprintf("Xid %d on %s: %s. %s", x.Code, where, x.Meaning, x.Action.Advice())
	if x.Workload.OK {
		d.body += fmt.Sprintf(" The only workload there was %s.", x.Workload.V)
		d.workload = buildWorkload(r.lb.NewResourceBuilder(), x.Workload.V).Attributes()
	}
	if x.Count > 1 {
		d.body += fmt.Sprintf(" %d more were folded into this record.", x.Count-1)
	}
	r.lb.RecordNvidiaGpuXidEvent(context.Background(), pcommon.NewTimestampFromTime(e.Time),
		metadata.MapAttributeNvidiaGpuXidAction[string(x.Action)], int64(x.Code), int64(x.Count), options...)
	return d
}

func (r eventRecorder) recordChange(e *decide.Event) details {
	c := e.Change
	var options []metadata.EventAttributeOption
	if c.Previous != "" {
		options = append(options, metadata.WithNvidiaGpuHealthPreviousStateEventAttribute(string(c.Previous)))
	}
	body := fmt.Sprintf("%s is %s", e.Device, c.State)
	remedy := ""
	if active := c.Active(); len(active) > 0 {
		remedy = " " + active[0].Remedy + "."
		options, body = append(options, metadata.WithNvidiaGpuHealthReasonEventAttribute(string(active[0].Reason))), body+": "+health.Describe(active)
	}
	if c.Cause != "" {
		body += " (" + c.Cause + ")"
	}
	r.lb.RecordNvidiaGpuHealthChangeEvent(context.Background(), pcommon.NewTimestampFromTime(e.Time), metadata.MapAttributeHwState[string(c.State)], options...)
	return details{healthSeverities[c.State], body + "." + remedy, pcommon.NewMap()}
}
