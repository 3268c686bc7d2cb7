// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// Subjects that the gathering uses too.
const (
	ProcessesSubject = "process visibility"
	PodNamesSubject  = "pod names"
	KernelLogSubject = "kernel log"
)

// NoKernelLog is what follows from a problem with the kernel log.
const NoKernelLog = "The worst Xids, and the errors of NVSwitches, are missed without the kernel log"

var tooManyTenants = gpu.Problem{
	Subject: "tenants",
	Cause:   fmt.Sprintf("New tenants are counted without their names, because the node has had the limit of %d within an hour", account.MaxTenants),
}

func problemOfFault(device gpu.Device, fault gpu.Fault, cause string) gpu.Problem {
	switch fault {
	case gpu.Denied:
		return gpu.Problem{
			Subject: "access to " + device.UUID,
			Cause:   fmt.Sprintf("%s may not be read: %s", device, cause),
			Remedy:  "Give the collector access to its /dev/nvidia* file",
		}
	case gpu.Suspended:
		return gpu.Problem{
			Subject:  "sleep of " + device.UUID,
			Severity: gpu.Note,
			Cause:    device.String() + " is asleep, and is left alone until something else wakes it",
		}
	case gpu.Unexplained:
		return gpu.Problem{
			Subject: "quarantine of " + device.UUID,
			Cause:   fmt.Sprintf("%s is left out and probed apart, because %s", device, cause),
			Remedy:  "Nothing shows yet that the GPU is at fault",
		}
	default:
		return gpu.Problem{
			Subject:  "reading of " + device.UUID,
			Severity: gpu.Error,
			Cause:    fmt.Sprintf("%s has failed: %s", device, cause),
			Remedy:   "Look for Xid errors in the kernel log; it may need a reset",
		}
	}
}

func problemsOfReading(device gpu.Device, r *gpu.Reading) []gpu.Problem {
	problems := slices.Clone(r.Gaps)
	if !r.Values.HasCoreReading() && !r.CoreFailed {
		problems = append(problems, gpu.Problem{
			Subject: "core readings of " + device.UUID,
			Cause:   device.String() + " gives none of memory, power, temperature and utilization, so its health is not known",
			Remedy:  "See what nvidia-smi shows for it",
		})
	}
	for _, call := range r.Failures {
		problem := gpu.Problem{
			Subject: call.Call + " of " + device.UUID,
			Cause:   fmt.Sprintf("%s lacks a value: %s", device, call),
			Remedy:  "Its other values are not affected",
		}
		if call.Fault == gpu.Denied {
			problem.Remedy = "On a GPU split by MIG that takes the MIG monitor capability (NVIDIA_MIG_MONITOR_DEVICES=all)"
		}
		if !hasSubject(problems, problem.Subject) {
			problems = append(problems, problem)
		}
	}
	return problems
}

func hasSubject(problems []gpu.Problem, subject string) bool {
	return slices.ContainsFunc(problems, func(p gpu.Problem) bool { return p.Subject == subject })
}

// driverProblems returns those of the driver as a whole, then those of each GPU.
func (d *Decider) driverProblems() []gpu.Problem {
	var ofGPUs []gpu.Problem
	if d.State.Status.State != gpu.Paused {
		for _, g := range d.State.GPUs {
			ofGPUs = append(ofGPUs, g.Problems...)
		}
	}
	slices.SortFunc(ofGPUs, func(a, b gpu.Problem) int { return cmp.Compare(a.Subject, b.Subject) })
	return slices.Concat(d.State.Status.Problems, ofGPUs)
}

// workloadProblems says what keeps the GPUs' workloads from being known.
func (d *Decider) workloadProblems(gpus []account.GPU, scrape *Scrape) []gpu.Problem {
	if d.Settings.ProcDir == "" || len(gpus) == 0 {
		return nil
	}
	problems := slices.Clone(scrape.WorkloadProblems)
	if d.State.Accounts.HasHiddenProcesses() && !hasSubject(problems, ProcessesSubject) {
		problems = append(problems, gpu.Problem{
			Subject: ProcessesSubject,
			Cause:   fmt.Sprintf("The driver lists processes that are not under %s, so their use goes to nobody", d.Settings.ProcDir),
			Remedy:  "Mount the host's /proc there; if it has hidepid, add the collector to its gid",
		})
	}

	lacksNames := false
	for i := range gpus {
		for j := range gpus[i].Workloads {
			w := &gpus[i].Workloads[j]
			lacksNames = lacksNames || lacksPodNames(w.Identity)
			if w.Disputed {
				problems = append(problems, gpu.Problem{
					Subject: "memory of " + w.Identity.Key(),
					Cause:   fmt.Sprintf("The memory of %s is left out: the file that it keeps for %s holds more than the GPU does", w.Identity, w.Provider),
				})
			}
		}
	}
	if err := scrape.Names.Logs.Err; err != nil && lacksNames {
		problems = append(problems, gpu.Problem{
			Subject: PodNamesSubject,
			Cause:   "Pods and containers have no names: " + err.Error(),
			Remedy:  "Mount /var/log/pods and /var/log/containers under root_path, read-only",
		})
	}
	return problems
}

func lacksPodNames(id workload.Identity) bool {
	return id.Kind == workload.Kubernetes && (id.Pod == "" || id.PodUID == "" || id.ContainerName == "")
}
