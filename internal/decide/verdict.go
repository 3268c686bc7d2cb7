// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// Verdict is the health of the node as a whole: the worst of its own reasons and of its GPUs.
type Verdict struct {
	// State is Unknown where nothing has failed and something has not been looked at. Doubt then says what.
	State gpu.Health
	Doubt string
	// Issues are the node's own, active or not.
	Issues []health.Issue
	// Faults are the active and pending issues of the node and of its GPUs.
	Faults []Fault
	// Missing holds the addresses of the GPUs that the driver lacks.
	Missing []string
}

// Fault is an issue, and the GPU that has it, if that is known.
type Fault struct {
	health.Issue
	Device gpu.Opt[gpu.Device]
}

// unidentifiedGPU is the issue of a GPU that has failed before it could say who it is.
var unidentifiedGPU = health.Issue{
	Reason:  health.Lost,
	State:   gpu.Failed,
	Active:  true,
	Meaning: "one of its GPUs does not say who it is",
	Remedy:  "Drain the node and reboot it",
}

// AddCensus takes in what the PCI bus shows.
func (d *Decider) AddCensus(census inventory.Census) { d.State.Census = census }

// wasGivenAway reports whether a GPU that the driver no longer lists is in other hands, and so no loss.
// A container is not given a GPU that has failed either, so only a sound one can have been withheld.
func (d *Decider) wasGivenAway(device gpu.Device) bool {
	onBus := d.State.Census.On(device.BusID)
	g := d.State.GPUs[device.UUID]
	hadFailed := g != nil && g.Announced.State == gpu.Failed
	return onBus.Foreign || onBus.Withheld && !hadFailed
}

func (d *Decider) judgeNode(now time.Time) []Event {
	o := &health.NodeObservation{Status: d.State.Status, Census: &d.State.Census}
	for _, g := range d.State.GPUs {
		if g.Fault == gpu.Lost {
			o.Lost = append(o.Lost, g.Device)
		} else {
			o.Present = append(o.Present, g.Device)
		}
	}
	d.State.Node.AddPoll(now, o, &d.Settings.Health)
	return d.announceNode(now)
}

// announceNode returns an event if the node's own reasons have changed.
func (d *Decider) announceNode(now time.Time) []Event {
	before := d.State.NodeAnnounced
	status := d.State.Node.Status(&d.Settings.Health, d.State.KernelLog.Following)
	d.State.NodeAnnounced = status
	if slices.Equal(before.Active(), status.Active()) {
		return nil
	}
	status.State = cmp.Or(status.State, gpu.Healthy)
	return []Event{{Time: now, Change: &HealthChange{Status: status, Previous: before.State}}}
}

// verdict counts no answer from before since.
func (d *Decider) verdict(now, since time.Time) Verdict {
	v := Verdict{Issues: d.State.NodeAnnounced.Issues, Doubt: d.doubtAboutNode(now)}
	for _, issue := range v.Issues {
		v.add(Fault{Issue: issue})
		if issue.Reason == health.GPUMissing {
			v.Missing = d.State.Node.Addresses()
		}
	}
	if slices.Contains(d.State.Status.Unidentified, gpu.Failed) && !d.Settings.Health.Ignores(health.Lost) {
		v.add(Fault{Issue: unidentifiedGPU})
	}
	for _, g := range d.gpusByIndex() {
		if state := g.healthSince(since); !state.IsVerdict() {
			v.Doubt = cmp.Or(v.Doubt, fmt.Sprintf("%s is %s", g.Device, state))
			continue
		}
		for _, issue := range g.Announced.Issues {
			v.add(Fault{Issue: issue, Device: gpu.Some(g.Device)})
		}
	}

	switch {
	case v.has(gpu.Failed):
		v.State = gpu.Failed
	case v.Doubt != "":
		v.State = gpu.Unknown
	case v.has(gpu.Degraded):
		v.State = gpu.Degraded
	default:
		v.State = gpu.Healthy
	}
	return v
}

func (d *Decider) gpusByIndex() []*GPUState {
	return slices.SortedFunc(maps.Values(d.State.GPUs), func(a, b *GPUState) int { return gpu.ByIndex(a.Device, b.Device) })
}

// doubtAboutNode says why the node cannot be called fit, whatever its known GPUs say.
func (d *Decider) doubtAboutNode(now time.Time) string {
	status := &d.State.Status
	switch {
	case status.State == "":
		return "the GPUs have not been read yet"
	case status.State != gpu.NodeOK:
		return "the node's state is " + string(status.State)
	case len(status.Unidentified) > 0:
		return "a GPU has not said who it is"
	case len(d.State.GPUs) == 0:
		return "no GPU is read"
	case d.awaitsKernelLog(now):
		return "the kernel log has not been read yet"
	default:
		return ""
	}
}

func (v *Verdict) add(f Fault) {
	if f.Active || f.Pending {
		v.Faults = append(v.Faults, f)
	}
}

func (v *Verdict) has(state gpu.Health) bool {
	return slices.ContainsFunc(v.Faults, func(f Fault) bool { return f.Active && f.State == state })
}

// nodeProblems has the node's own faults for the log. A GPU that was never listed is named at once, since nothing else
// would say why it has no data.
func (d *Decider) nodeProblems() []gpu.Problem {
	lacksSome := d.State.Status.State == gpu.NodeOK && (len(d.State.Census.Unlisted) > 0 || d.State.Node.Shortfall > 0)
	var problems []gpu.Problem
	for _, issue := range d.State.NodeAnnounced.Issues {
		p := gpu.Problem{Subject: string(issue.Reason), Remedy: issue.Remedy}
		switch {
		case issue.Active:
			p.Severity = gpu.Error
			p.Cause = "The node has failed: " + issue.Meaning
		case issue.Pending && issue.Reason == health.GPUMissing && lacksSome:
			p.Cause = "The node fails if this lasts for health.grace_period: " + issue.Meaning
		default:
			continue
		}
		problems = append(problems, p)
	}
	return problems
}
