// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package smi

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// gpuLostStatus is the exit status with which nvidia-smi says that a GPU has fallen off the bus.
const gpuLostStatus = 15

var (
	errNoDevices = errors.New("nvidia-smi finds no GPU. In a container, set NVIDIA_VISIBLE_DEVICES=all")

	// deadHandle is how nvidia-smi names a GPU that it cannot open: by its index, its bus id, or both.
	deadHandle = regexp.MustCompile(`(?im)^Unable to (?:determine|detect) the device handle for GPU ?` +
		`(?:(\d{1,3}): )?((?:[0-9a-f]{4}){1,2}:[0-9a-f]{2}:[0-9a-f]{2}\.\d)?[^\n]*`)
	driverDown = regexp.MustCompile(`Failed to initialize NVML|NVIDIA-SMI has failed|NVIDIA-SMI couldn't find`)
)

// answer is the outcome of one run of nvidia-smi -q -x.
type answer struct {
	report
	// attached counts all GPUs of the node, if the XML says.
	attached gpu.Opt[int]
	// err says why there are no results.
	err error
	// fault is what that says about the GPU, if only one was asked for. It is empty if no GPU is the cause.
	fault gpu.Fault
}

// query runs the program for some GPUs, each a UUID or an index, or for all.
func (p *program) query(ctx context.Context, ids ...string) answer {
	arguments := []string{"-q", "-x"}
	if len(ids) > 0 {
		arguments = append(arguments, "-i", strings.Join(ids, ","))
	}
	out, err := p.run(ctx, arguments...)
	switch {
	case errors.Is(err, errTimeout):
		return answer{err: err, fault: gpu.Stuck}
	case err != nil:
		return answer{err: err}
	default:
		return out.interpret()
	}
}

func (out output) interpret() answer {
	remarks := out.remarks()
	a := answer{report: report{dead: namedDead(remarks)}}
	doc, err := parse(out.stdout)
	if err == nil && len(doc.GPUs) > 0 {
		a.results = doc.results()
		a.attached = integer(doc.Attached)
		if out.exit == nil && a.attached == gpu.Some(len(a.results)) { // All are there, whatever a process is called.
			a.dead = nil
		}
		if out.exit != nil && len(a.dead) == 0 {
			cause := fmt.Sprintf("nvidia-smi gave its report, but ended with %v and printed %s", out.exit, excerpt(remarks))
			a.problems = append(a.problems, gpu.Problem{Subject: "nvidia-smi's exit", Cause: cause})
		}
		return a
	}

	switch {
	case len(a.dead) == 0 && (strings.Contains(remarks, "No devices were found") || err == nil && out.exit == nil):
		a.err = errNoDevices
		return a
	case out.exit == nil && err != nil:
		a.err = fmt.Errorf("the output of nvidia-smi %w", err)
	case out.exit == nil:
		a.err = fmt.Errorf("nvidia-smi printed %s", excerpt(remarks))
	default:
		a.err = fmt.Errorf("nvidia-smi ended with %w and printed %s", out.exit, excerpt(remarks))
	}
	switch {
	case driverDown.MatchString(remarks):
	case len(a.dead) > 0 || out.exit != nil && out.exit.ExitCode() == gpuLostStatus:
		a.fault = gpu.Lost
	case out.exit != nil || errors.Is(err, errCutOff):
		a.fault = gpu.Unexplained
	}
	return a
}

// remarks returns what the program printed beside its XML. Process names are left out, since tenants choose them.
func (out output) remarks() string {
	var remarks strings.Builder
	remarks.Write(out.stderr)
	remarks.WriteString("\n")
	for line := range strings.Lines(string(withoutProcessNames(out.stdout))) {
		line = strings.TrimLeft(line, " \t")
		if !strings.HasPrefix(line, "<") && remarks.Len() < maxRemarks {
			remarks.WriteString(line)
		}
	}
	return remarks.String()
}

func namedDead(remarks string) []inventory.Unidentified {
	var dead []inventory.Unidentified
	for _, match := range deadHandle.FindAllStringSubmatch(remarks, maxGPUs) {
		at := gpu.Position{Index: integer(match[1]), BusID: gpu.CanonicalBusID(match[2])}
		if !slices.ContainsFunc(dead, func(u inventory.Unidentified) bool { return u.Position == at }) {
			dead = append(dead, inventory.Unidentified{Position: at, Fault: gpu.Lost, Cause: "nvidia-smi printed " + excerpt(match[0])})
		}
	}
	return dead
}
