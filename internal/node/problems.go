// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package node

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const checkMount = "Check the mount that it is on"

// stuck is the problem of an input that hangs.
func stuck(subject, consequence, path string) gpu.Problem {
	return gpu.Problem{Subject: subject, Cause: consequence + ": " + path + " does not answer", Remedy: checkMount}
}

// problems names the inputs that fail or hang. The providers name theirs in their reports.
func (g *gatherer) problems(ctx context.Context) []gpu.Problem {
	var problems []gpu.Problem
	if g.pods.Stuck() {
		problems = append(problems, stuck(decide.PodNamesSubject, "New pods and containers have no names", strings.Join(g.podPaths, " or ")))
	}
	if g.suspended.Stuck() {
		paths := filepath.Join(g.cfg.RootPath, "sys") + " or " + g.proc.Dir()
		problems = append(problems, stuck("sleeping GPUs", "GPUs that are asleep may be woken", paths))
	}
	const noBus = "GPUs that the driver lacks are not noticed"
	if g.bus.Stuck() {
		problems = append(problems, stuck("PCI bus", noBus, filepath.Join(g.cfg.RootPath, "sys/bus/pci")))
	} else if err := g.bus.Await(ctx).Err; err != nil {
		problem := gpu.Explain("PCI bus", noBus, err).WithRemedy("Mount the host's /sys under root_path, or set health.expected_gpus")
		problem.Severity = gpu.Note
		problems = append(problems, problem)
	}
	if g.pauseFile.Stuck() {
		problems = append(problems, stuck("pause file", "A pause cannot begin or end", g.cfg.NVML.PauseFile))
	}
	if g.clearFile.Stuck() {
		problems = append(problems, stuck("clear file", "Faults cannot be cleared", g.cfg.Health.ClearFile))
	}
	if g.users.Stuck() {
		problems = append(problems, gpu.Problem{
			Subject: "user names",
			Cause:   "New users are shown by their numbers: the name service is slow",
			Remedy:  "Their names follow when it answers",
		})
	}

	const noSystem = "The node's CPUs or memory cannot be read"
	if g.system.Stuck() {
		problems = append(problems, stuck("system metrics", noSystem, g.proc.Dir()))
	} else if err := g.system.Await(ctx).Value.err; err != nil {
		problems = append(problems, gpu.Explain("system metrics", noSystem, err).WithRemedy("Mount the host's /proc under root_path"))
	}
	return problems
}

// workloadProblems names what in the collector's set-up keeps workloads from being seen.
func (g *gatherer) workloadProblems(ctx context.Context, node decide.Identity) []gpu.Problem {
	const noProcesses = "GPU processes are not visible"
	var problems []gpu.Problem
	if g.facts.Stuck() || g.processes.Stuck() {
		problems = append(problems, stuck(decide.ProcessesSubject, noProcesses, g.proc.Dir()))
	} else if err := g.facts.Await(ctx).Value.noPIDs; err != nil {
		problems = append(problems, gpu.Explain(decide.ProcessesSubject, noProcesses, err))
	}
	if node.Kubernetes && g.kubeletFolder.Await(ctx).Value {
		problems = append(problems, gpu.Problem{
			Subject: "kubelet socket",
			Cause:   "Pods that hold a GPU without using it are not seen, and nor is free capacity: " + g.cfg.kubeletSocket().String() + " is not there",
			Remedy:  "Mount its folder under root_path, or set kubernetes.pod_resources_socket",
		})
	}
	return problems
}
