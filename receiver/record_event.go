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
	otelreceiver "go.opentelemetry.io/collector/receiver"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

var healthSeverities = map[gpu.Health]plog.SeverityNumber{
	gpu.Healthy:  plog.SeverityNumberInfo,
	gpu.Degraded: plog.SeverityNumberWarn,
	gpu.Failed:   plog.SeverityNumberError,
}

// eventRecorder turns events into logs.
type eventRecorder struct {
	cfg *Config
	lb  *metadata.LogsBuilder
}

func newEventRecorder(cfg *Config, settings otelreceiver.Settings) eventRecorder {
	builderConfig := metadata.LogsBuilderConfig{Events: cfg.Events, ResourceAttributes: cfg.ResourceAttributes}
	return eventRecorder{cfg: cfg, lb: metadata.NewLogsBuilder(builderConfig, settings)}
}

// details are the parts of a record that the generated code does not set.
type details struct {
	severity plog.SeverityNumber
	body     string
	// workload has the attributes of the workload that the event concerns, if any.
	workload pcommon.Map
}

func (d details) addTo(record plog.LogRecord) {
	record.SetSeverityNumber(d.severity)
	record.SetSeverityText(strings.ToUpper(d.severity.String()))
	record.Body().SetStr(d.body)
	for name, value := range d.workload.All() {
		value.CopyTo(record.Attributes().PutEmpty(name))
	}
}

func (r eventRecorder) record(node decide.Identity, events []decide.Event) plog.Logs {
	out := plog.NewLogs()
	now := pcommon.NewTimestampFromTime(time.Now())
	onNode := resourceOf(r.cfg, node)
	for i := range events {
		e := &events[i]
		d := r.recordEvent(e, node.Name)
		subject := onNode
		if e.Device.UUID != "" {
			subject = onNode.gpu(e.Device)
		}
		if e.End != nil {
			subject = subject.instance(e.End.Instance, e.End.Profile).workload(e.End.Identity)
		}
		resource := subject.build(r.lb.NewResourceBuilder())
		emitted := r.lb.Emit(metadata.WithLogsResource(resource)).ResourceLogs()
		if emitted.Len() == 0 { // The event is turned off.
			continue
		}
		record := emitted.At(0).ScopeLogs().At(0).LogRecords().At(0)
		record.SetObservedTimestamp(now)
		d.addTo(record)
		emitted.MoveAndAppendTo(out.ResourceLogs())
	}
	return out
}

func (r eventRecorder) recordEvent(e *decide.Event, node string) details {
	switch {
	case e.Xid != nil:
		return r.recordXid(e, node)
	case e.End != nil:
		return r.recordEnd(e)
	case e.SXid != nil:
		return r.recordSXid(e)
	default:
		return r.recordChange(e)
	}
}

func (r eventRecorder) recordSXid(e *decide.Event) details {
	x := e.SXid
	address := gpu.KernelAddress(x.BusID)
	r.lb.RecordNvidiaGpuSxidEvent(context.Background(), pcommon.NewTimestampFromTime(e.Time), address, int64(x.Code), int64(x.Count))

	d := details{severity: plog.SeverityNumberInfo, workload: pcommon.NewMap()}
	advice := health.NoAction.Advice()
	switch {
	case health.SXidIsFatal(x.Code):
		d.severity = plog.SeverityNumberError
		advice = "It takes down the whole fabric. " + health.RebootNode.Advice()
	case x.SaysFatal:
		d.severity = plog.SeverityNumberWarn
		advice = "It may have cost a GPU an NVLink. " + health.Investigate.Advice()
	}
	d.body = fmt.Sprintf("SXid %d on the NVSwitch at %s. %s%s", x.Code, address, advice, foldedNote(x.Count))
	return d
}

func foldedNote(count int) string {
	if count == 1 {
		return ""
	}
	return fmt.Sprintf(" %d more were folded into this record.", count-1)
}

func (r eventRecorder) recordXid(e *decide.Event, node string) details {
	x := e.Xid
	var options []metadata.EventAttributeOption
	where := e.Device.String()
	if x.Instance.OK {
		options = append(options, metadata.WithNvidiaGpuMigInstanceIDEventAttribute(int64(x.Instance.V)))
		where += fmt.Sprint(", MIG instance ", x.Instance.V)
	}
	r.lb.RecordNvidiaGpuXidEvent(context.Background(), pcommon.NewTimestampFromTime(e.Time),
		metadata.MapAttributeNvidiaGpuXidAction[string(x.Action)], int64(x.Code), int64(x.Count), options...)

	d := details{severity: severityOfXid(x.Xid), workload: pcommon.NewMap()}
	d.body = fmt.Sprintf("Xid %d on %s: %s. %s", x.Code, where, x.Meaning, x.Action.Advice())
	if x.Workload.OK {
		d.body += fmt.Sprintf(" The only workload there was %s.", x.Workload.V)
		d.workload = buildWorkload(r.lb.NewResourceBuilder(), x.Workload.V, node).Attributes()
	}
	d.body += foldedNote(x.Count)
	return d
}

func severityOfXid(x health.Xid) plog.SeverityNumber {
	switch {
	case x.Fatal():
		return plog.SeverityNumberError
	case x.Action == health.NoAction:
		return plog.SeverityNumberInfo
	default:
		return plog.SeverityNumberWarn
	}
}

func headlineOf(e *decide.Event) string {
	switch {
	case e.Device.UUID != "":
		return fmt.Sprintf("%s is %s", e.Device, e.Change.State)
	case e.Change.State == gpu.Failed:
		return "The node has failed"
	default:
		return "The node no longer has a fault of its own"
	}
}

func (r eventRecorder) recordChange(e *decide.Event) details {
	c := e.Change
	active := c.Active()
	var options []metadata.EventAttributeOption
	if c.Previous != "" {
		options = append(options, metadata.WithNvidiaGpuHealthPreviousStateEventAttribute(string(c.Previous)))
	}
	if len(active) > 0 {
		options = append(options, metadata.WithNvidiaGpuHealthReasonEventAttribute(string(active[0].Reason)))
	}
	r.lb.RecordNvidiaGpuHealthChangeEvent(context.Background(), pcommon.NewTimestampFromTime(e.Time),
		metadata.MapAttributeHwState[string(c.State)], options...)

	body := headlineOf(e)
	if len(active) > 0 {
		body += ": " + health.Describe(active)
	}
	if c.Cause != "" {
		body += " (" + c.Cause + ")"
	}
	body += "."
	if len(active) > 0 {
		body += " " + active[0].Remedy + "."
	}
	return details{severity: healthSeverities[c.State], body: body, workload: pcommon.NewMap()}
}
