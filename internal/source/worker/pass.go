package worker

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// pass is one trip over the GPUs with one worker.
type pass struct {
	*Supervisor
	ctx  context.Context
	emit func(gpu.Result)
	// fresh says that the worker has just started, so its failures do not come from stale state.
	fresh bool

	// silent holds the indexes that gave no identity, and why.
	silent map[int]*gpu.Failure
	// unheard says that the worker has subscribed to Xids that it is not yet waiting for.
	unheard bool
}

func (p *pass) run(depth gpu.Depth) *death {
	if depth == gpu.Check {
		return nil
	}
	if depth == gpu.Full {
		if died := p.discover(); died != nil {
			return died
		}
	}
	requests := make([]request, len(p.polled))
	for i, device := range p.polled {
		requests[i] = request{Op: opRead, UUID: device.UUID, Depth: depth}
	}
	if died := p.main.send(requests...); died != nil {
		return died
	}
	for _, device := range p.polled {
		if died := p.read(device, depth); died != nil {
			return died
		}
	}
	if p.unheard {
		if _, died := p.main.call(p.ctx, request{Op: opListen}, p.cfg.CallTimeout); died != nil {
			return &death{reason: died.reason}
		}
	}
	if depth == gpu.Full {
		p.conclude()
	}
	return nil
}

// discover asks who is at each index, one request each, so that a hang names the index.
func (p *pass) discover() *death {
	r, died := p.main.call(p.ctx, request{Op: opCount}, p.cfg.CallTimeout)
	if died != nil {
		return &death{reason: "while it counted the GPUs, " + died.reason}
	}
	if r.Failure != nil {
		return &death{reason: r.Failure.Error()}
	}
	p.recount(r.Count)
	before, skipped := p.polled, len(p.excluded)
	p.polled, p.silent = nil, map[int]*gpu.Failure{}
	var requests []request
	for index := range r.Count {
		if !p.isExiled(index) && !p.excluded[index] {
			requests = append(requests, request{Op: opIdentify, Index: index})
		}
	}
	if died := p.main.send(requests...); died != nil {
		return died
	}
	for _, req := range requests {
		index := req.Index
		r, died := p.main.await(p.ctx, opIdentify, p.cfg.CallTimeout)
		switch {
		case died != nil:
			p.banish(index, "", died)
			return died
		case r.Failure != nil && r.Failure.Fault == gpu.DriverDown:
			return &death{reason: r.Failure.Error()}
		case r.Failure != nil && r.Failure.Fault == gpu.NoFault && !p.fresh && slices.ContainsFunc(before, func(d gpu.Device) bool { return d.Index == index }):
			// A new worker tells a passing error, or a container that has lost its devices, from a broken GPU.
			return &death{reason: r.Failure.Error()}
		case r.Failure != nil:
			p.silent[index] = r.Failure
		case p.cfg.Selection.Admits(r.Device):
			p.found(r.Device)
		default:
			p.excluded[index] = true
		}
	}
	// An excluded GPU has moved, so a selected one may have its old index.
	if skipped > 0 && len(p.excluded) > skipped {
		p.excluded, p.polled = nil, before
		return p.discover()
	}
	return nil
}

func (p *pass) found(device gpu.Device) {
	if slices.ContainsFunc(p.polled, func(d gpu.Device) bool { return d.UUID == device.UUID }) {
		return // The GPUs were renumbered during the pass.
	}
	p.known[device.UUID] = device
	for _, e := range p.exiles {
		if e.uuid == device.UUID && e.barred {
			e.index = device.Index
			return
		}
	}
	p.polled = append(p.polled, device)
}

func (p *pass) read(device gpu.Device, depth gpu.Depth) *death {
	r, died := p.main.await(p.ctx, opRead, p.cfg.CallTimeout)
	p.unheard = r.Unheard
	switch {
	case died != nil:
		if p.banish(device.Index, device.UUID, died) {
			p.emit(gpu.Result{Device: device, Fault: died.fault, Cause: died.reason})
		}
		return died
	case r.Failure == nil:
		if depth == gpu.Full {
			p.pardon(device.UUID)
		}
		p.emit(gpu.Result{Device: device, Reading: *r.Reading})
	case r.Failure.Fault == gpu.DriverDown, r.Failure.Fault == gpu.NoFault && !p.fresh && !p.isSuspect(device.UUID):
		return &death{reason: r.Failure.Error()}
	default:
		p.failed(device, r.Failure)
	}
	return nil
}

// failed reports a GPU whose calls return an error.
func (p *pass) failed(device gpu.Device, failure *gpu.Failure) {
	fault := failure.Fault
	if fault == gpu.NoFault {
		fault = gpu.Lost
	}
	if fault != gpu.Denied {
		p.suspect(device.Index, device.UUID)
	}
	p.emit(gpu.Result{Device: device, Fault: fault, Cause: failure.Error()})
}

// conclude reports the GPUs that the pass did not reach, and the state of the node.
func (p *pass) conclude() {
	mute := p.muteIndexes()
	present := len(p.polled) + len(mute) + p.barredCount() + len(p.excluded)
	for uuid, device := range p.known {
		if slices.ContainsFunc(p.polled, func(d gpu.Device) bool { return d.UUID == uuid }) {
			continue
		}
		switch e, failure := p.exileOf(uuid), mute[device.Index]; {
		case e != nil && e.barred:
			p.emit(gpu.Result{Device: device, Fault: e.verdict.fault, Cause: e.verdict.reason})
		case failure != nil && p.silent[device.Index] == nil:
			p.emit(gpu.Result{Device: device, Fault: failure.Fault, Cause: failure.Text})
		case failure != nil:
			p.failed(device, failure)
		case p.mayHideOthers() && e == nil:
			continue
		default:
			p.suspect(device.Index, uuid)
			p.emit(gpu.Result{Device: device, Fault: gpu.Lost, Cause: "the driver no longer lists it"})
			continue
		}
		delete(mute, device.Index)
	}

	p.survey = gpu.Survey{State: gpu.NodeOK}
	strangers := 0
	for index, failure := range mute {
		if p.cfg.Selection.MayAdmit(gpu.Position{Index: gpu.Some(index)}) {
			p.stranger(index, failure)
			strangers++
		}
	}
	if p.survey.Problems = append(p.survey.Problems, p.cfg.Selection.Problems()...); present > 0 {
		if p.restart = (retry{}); len(p.known)+strangers == 0 {
			p.survey.State, p.survey.Problems = gpu.NoGPU, append(p.survey.Problems, gpu.NoneSelected())
		}
		return
	}
	p.survey.State = gpu.NoGPU
	p.survey.Problems = append(p.survey.Problems, gpu.Warn("GPUs", "The NVIDIA driver is loaded but has no GPU. "+
		"In a container, set NVIDIA_VISIBLE_DEVICES=all. The receiver keeps looking."))
	// The library lists the GPUs once, when it starts.
	p.restart.failed(longestStartDelay)
	p.replace("there is no GPU")
}

// muteIndexes returns the indexes that failed or hung when they were asked who they are.
func (p *pass) muteIndexes() map[int]*gpu.Failure {
	mute := maps.Clone(p.silent)
	for _, e := range p.exiles {
		if e.barred && e.uuid == "" {
			mute[e.index] = &gpu.Failure{Fault: e.verdict.fault, Text: e.verdict.reason}
		}
	}
	return mute
}

// stranger reports a GPU that has never given its identity.
func (p *pass) stranger(index int, failure *gpu.Failure) {
	problem := gpu.Problem{Subject: fmt.Sprintf("GPU %d", index), Severity: gpu.Error}
	if failure.Fault == gpu.Denied {
		p.survey.Forbidden++
		problem.Severity = gpu.Warning
		problem.Message = fmt.Sprintf("GPU %d may not be opened: %s. Give the collector access to its /dev/nvidia* file.", index, failure.Text)
	} else {
		p.survey.Unidentified++
		p.suspect(index, "")
		problem.Message = fmt.Sprintf("GPU %d cannot be identified: %s. Look for Xid errors in the kernel log.", index, failure.Text)
	}
	p.survey.Problems = append(p.survey.Problems, problem)
}
