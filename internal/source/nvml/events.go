//go:build linux && cgo

package nvml

import (
	"slices"
	"time"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	waitMilliseconds = 30_000
	// maxBurst bounds the events that are gathered before they are passed on.
	maxBurst = 1000
	// A wait fails at once for as long as a GPU is lost, and is then not repeated faster than this.
	afterFailedWait = 250 * time.Millisecond
)

// eventSet is a set of GPUs whose Xids the driver queues. None is added once it is waited on, because the wait is the
// one call that runs beside others.
type eventSet struct {
	handle nvml.EventSet
	uuids  map[nvml.Device]string
}

// subscription is whether a GPU's Xids are heard.
type subscription uint8

const (
	unasked subscription = iota
	subscribed
	declined
)

// subscribe adds the GPU to the set that Listen will wait on.
func (d *device) subscribe() {
	if !d.wanted.Xids {
		return
	}
	if d.subscription == unasked {
		d.subscription = d.register()
	}
	if d.out.Listening = d.subscription == subscribed; !d.out.Listening && d.out.Full {
		d.gap("Xids", gpu.Note, "does not report Xid errors through NVML. Look for them in the kernel log.")
	}
}

func (d *device) register() subscription {
	const symbol = "nvmlDeviceRegisterEvents"
	if !d.lib.has(symbol) || !d.lib.has("nvmlEventSetFree") || !d.lib.has("nvmlEventSetWait_v2") && !d.lib.has("nvmlEventSetWait") {
		return declined
	}
	if d.unheard == nil {
		handle, ok := get(d, "nvmlEventSetCreate", d.lib.EventSetCreate)
		if !ok {
			return unasked
		}
		d.unheard = &eventSet{handle, map[nvml.Device]string{}}
	}
	set := d.unheard
	switch d.ask(question{symbol: symbol}, func() nvml.Return { return d.handle.RegisterEvents(nvml.EventTypeXidCriticalError, set.handle) }) {
	case nvml.SUCCESS:
		set.uuids[d.handle] = d.identity.UUID
		return subscribed
	case nvml.ERROR_NOT_SUPPORTED:
		return declined
	case nvml.ERROR_UNKNOWN:
		// The set is now in an undefined state. The others join a new one, without this GPU.
		_, d.unheard = set.handle.Free(), nil
		for _, uuid := range set.uuids {
			d.devices[uuid].subscription = unasked
		}
		return declined
	default:
		return unasked
	}
}

// Unheard reports whether GPUs have been subscribed since the last call of Listen.
func (r *Reader) Unheard() bool { return r.unheard != nil && len(r.unheard.uuids) > 0 }

// Listen passes on the Xids of the GPUs that have been read so far, from another goroutine and for ever.
func (r *Reader) Listen(deliver func([]gpu.Xid)) {
	if r.Unheard() {
		go r.unheard.listen(deliver)
		r.unheard = nil
	}
}

func (s *eventSet) listen(deliver func([]gpu.Xid)) {
	for {
		began := time.Now()
		if xids := s.gather(); len(xids) > 0 {
			deliver(xids)
		} else {
			time.Sleep(afterFailedWait - time.Since(began))
		}
	}
}

// gather waits for one event, and adds those that are queued behind it.
func (s *eventSet) gather() (xids []gpu.Xid) {
	for n, timeout := 0, uint32(waitMilliseconds); n < maxBurst; n, timeout = n+1, 0 {
		event, ret := s.handle.Wait(timeout)
		if ret != nvml.SUCCESS {
			break
		}
		x := gpu.Xid{UUID: s.uuids[event.Device], Code: int(min(event.EventData, gpu.UnknownXid))}
		if x.UUID == "" || event.EventType != nvml.EventTypeXidCriticalError {
			continue
		}
		if event.GpuInstanceId < maxMIGDevices {
			x.Instance = gpu.Some(int(event.GpuInstanceId))
		}
		at := slices.IndexFunc(xids, func(have gpu.Xid) bool {
			return have.UUID == x.UUID && have.Code == x.Code && have.Instance == x.Instance
		})
		// The latest stays last.
		if x.Count = 1; at >= 0 {
			x.Count += xids[at].Count
			xids = slices.Delete(xids, at, at+1)
		}
		xids = append(xids, x)
	}
	return xids
}
