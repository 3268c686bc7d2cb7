// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import (
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// The types of event. The worst faults come only as the last two, which drivers have from 565.
const (
	xidEvent         = 0x8
	unavailableEvent = 0x4000
	recoveryEvent    = 0x8000
)

const (
	waitMilliseconds = 30_000
	// maxBurst bounds the events that are gathered before they are passed on.
	maxBurst = 1000
)

// EventSet is a set of GPUs whose events the driver queues.
type EventSet struct {
	driver Driver
	object Object
	uuids  map[Handle]string
}

// Subscribe has a GPU's events queued for the next EventSet. After a failure it is worth trying again.
func (r *Reader) Subscribe(uuid string) *gpu.FailedCall {
	d := r.devices[uuid]
	if d == nil {
		return failure(GetHandleByIndex, GPUNotFound)
	}
	d.begin()
	if r.driver.Has(EventSetFree) && r.driver.Has(EventSetWait) {
		d.subscribe()
	}
	if d.fatal == nil && len(d.out.Failures) > 0 && !d.subscribed {
		return &d.out.Failures[0]
	}
	return d.fatal
}

func (d *device) subscribe() {
	if d.unheard == nil {
		created, ok := d.get(EventSetCreate)
		if !ok {
			return
		}
		d.unheard = &EventSet{driver: d.driver, object: created.Made, uuids: map[Handle]string{}}
	}
	// One type that the GPU lacks would fail the registration for all.
	types := uint64(xidEvent)
	if supported, ok := d.get(GetSupportedEventTypes); ok {
		types |= uint64(supported.Value) & (unavailableEvent | recoveryEvent)
	}
	call := Call{Function: RegisterEvents, Argument: types, Object: d.unheard.object}
	switch ret := d.try(call).Return; ret {
	case Success:
		d.subscribed = true
		d.unheard.uuids[d.handle] = d.identity.UUID
	case Unknown:
		d.refuse(call)
		d.rebuildEventSet()
	default:
		d.check(RegisterEvents, ret)
	}
}

// rebuildEventSet replaces a set that a failed registration has left in an undefined state.
func (r *Reader) rebuildEventSet() {
	spoilt := r.unheard
	r.unheard = nil
	r.driver.Call(Call{Function: EventSetFree, Object: spoilt.object})
	for _, uuid := range spoilt.uuids {
		d := r.devices[uuid]
		d.subscribed = false
		d.begin()
		d.subscribe()
	}
}

// TakeEventSet returns the GPUs that were subscribed since the last call, or nil. None is added to the set afterwards,
// because the wait is the one call that runs beside others.
func (r *Reader) TakeEventSet() *EventSet {
	set := r.unheard
	if set == nil || len(set.uuids) == 0 {
		return nil
	}
	r.unheard = nil
	return set
}

// reportListening says whether the GPU's events are heard. It must follow the reading of its memory.
func (d *device) reportListening() {
	if !d.wanted.Xids {
		return
	}
	// Under MIG, the driver sends events only to those whom it tells about the whole GPU's memory.
	excluded := d.mig && slices.ContainsFunc(d.out.Failures, func(f gpu.FailedCall) bool {
		return f.Fault == gpu.Denied && f.Call == string(GetMemoryInfoV2)
	})
	d.out.Listening = d.subscribed && !excluded
	if !d.out.Listening {
		d.gap(gpu.Problem{Subject: "Xids", Severity: gpu.Note, Cause: "does not report Xid errors through NVML", Remedy: "Only those of the kernel log are counted"})
	}
}

// UUIDs lists the GPUs in the set.
func (s *EventSet) UUIDs() []string {
	var uuids []string
	for _, uuid := range s.uuids {
		uuids = append(uuids, uuid)
	}
	return uuids
}

// Next waits for one event, and adds those that are queued behind it. It returns none after a while, and at once for
// as long as a GPU is lost. It may be called beside the Reader's methods.
func (s *EventSet) Next() []gpu.Event {
	var events []gpu.Event
	wait := Call{Function: EventSetWait, Object: s.object, Argument: waitMilliseconds}
	for range maxBurst {
		answer := s.driver.Call(wait)
		if answer.Return != Success {
			break
		}
		if event, ok := s.translate(answer.Event); ok {
			events = fold(events, event)
		}
		wait.Argument = 0
	}
	return events
}

func (s *EventSet) translate(e Event) (gpu.Event, bool) {
	event := gpu.Event{UUID: s.uuids[e.Handle], Count: 1}
	if e.Instance < maxMIGDevices {
		event.Instance = gpu.Some(int(e.Instance))
	}
	switch e.Type {
	case xidEvent:
		event.Kind = gpu.XidEvent
		event.Xid = int(min(e.Data, gpu.UnknownXid))
	case unavailableEvent:
		event.Kind = gpu.UnavailableEvent
		event.Xid = int(min(e.Data, gpu.UnknownXid))
	case recoveryEvent:
		event.Kind = gpu.RecoveryEvent
		event.Recovery = gpu.RecoveryOfAction(e.Data).Or(gpu.Some(gpu.OtherRecovery)).V
	default:
		return event, false
	}
	return event, event.UUID != ""
}

// fold adds an event to the count of its like. The latest stays last.
func fold(events []gpu.Event, event gpu.Event) []gpu.Event {
	at := slices.IndexFunc(events, func(have gpu.Event) bool {
		have.Count = event.Count
		return have == event
	})
	if at >= 0 {
		event.Count += events[at].Count
		events = slices.Delete(events, at, at+1)
	}
	return append(events, event)
}
