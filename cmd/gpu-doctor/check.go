// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"go.uber.org/zap"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/health"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
	"github.com/otel-gpu/nvidiagpureceiver/internal/statusfile"
)

// The exit statuses of check. Only evidence of a fault gives failed.
const (
	fit = iota
	failed
	unknown
)

const (
	// checkTimeout leaves time for a stuck GPU to be found, within the minute that Slurm allows.
	checkTimeout = 25 * time.Second
	// A check of the driver looks at least twice, since GPUs are compared, and again while there is no verdict.
	fewestLooks = 2
	mostLooks   = 8
	lookEvery   = 250 * time.Millisecond
)

const checkUsage = `Usage: gpu-doctor check [--strict] [--status-file FILE | --config FILE...]

Prints the node's verdict in one line.
Exits with 0 if the node is fit, 1 if it has failed, and 2 if that is not known.

`

type checkOptions struct {
	configOptions
	statusFile string
	strict     bool
}

// check returns the exit status.
func check(ctx context.Context, arguments []string, out io.Writer) int {
	o, err := parseCheckFlags(arguments, out)
	if errors.Is(err, flag.ErrHelp) {
		return fit
	}
	var status *statusfile.Status
	if err == nil {
		status, err = o.status(ctx)
	}
	if err != nil {
		status = &statusfile.Status{State: gpu.Unknown, Doubt: strings.Join(strings.Fields(err.Error()), " ")}
	}

	counted := []gpu.Health{gpu.Failed}
	if o.strict {
		counted = append(counted, gpu.Degraded)
	}
	exitStatus, line := judge(status, counted)
	fmt.Fprintln(out, harmless(line))
	return exitStatus
}

func parseCheckFlags(arguments []string, out io.Writer) (checkOptions, error) {
	var o checkOptions
	flags := flag.NewFlagSet("gpu-doctor check", flag.ContinueOnError)
	o.addTo(flags)
	flags.Func("status-file", "judge from the collector's health.status_file, and leave the driver alone", func(path string) error {
		o.statusFile = path
		if path == "" {
			return errors.New("it names no file")
		}
		return nil
	})
	flags.BoolVar(&o.strict, "strict", false, "count degraded as failed")
	err := parse(flags, arguments, checkUsage, out)
	return o, err
}

func (o *checkOptions) status(ctx context.Context) (*statusfile.Status, error) {
	if o.statusFile != "" {
		return statusfile.Read(o.statusFile, time.Now())
	}
	cfg, err := loadConfig(ctx, o.configs, o.receiver)
	if err != nil {
		return nil, err
	}
	return statusFromDriver(ctx, cfg), nil
}

func statusFromDriver(ctx context.Context, cfg node.Config) *statusfile.Status {
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	n := node.Start(cfg, node.Options{Interval: checkTimeout, Wanted: gpu.Wanted{Processes: true}, Logger: zap.NewNop()})
	defer n.Close()
	for look := 1; ; look++ {
		snapshot := n.Collect(ctx)
		hasVerdict := look >= fewestLooks && snapshot.Verdict.State.IsVerdict()
		if hasVerdict || look == mostLooks || ctx.Err() != nil {
			return statusfile.Of(snapshot, checkTimeout)
		}
		time.Sleep(lookEvery)
	}
}

// judge fails a node for the counted states. One that is on its way to such a state is not yet known to be fit.
func judge(s *statusfile.Status, counted []gpu.Health) (exitStatus int, line string) {
	var failing, pending, tolerated []string
	for _, f := range s.Faults {
		counts := slices.Contains(counted, f.State)
		switch {
		case counts && f.Pending:
			pending = append(pending, nameFault(f, s))
		case counts:
			failing = append(failing, nameFault(f, s))
		case !f.Pending:
			tolerated = append(tolerated, nameFault(f, s))
		}
	}

	switch {
	case len(failing) > 0 || slices.Contains(counted, s.State):
		return failed, "failed: " + cmp.Or(strings.Join(failing, ", "), "no reason is given")
	case len(pending) > 0:
		return unknown, "unknown: within the grace period for " + strings.Join(pending, ", ")
	case s.State == gpu.Unknown:
		return unknown, "unknown: " + s.Doubt
	case s.State == gpu.Degraded:
		return fit, "degraded: " + strings.Join(tolerated, ", ")
	default:
		return fit, "ok"
	}
}

// nameFault is short, because schedulers cut the line.
func nameFault(f statusfile.Fault, s *statusfile.Status) string {
	switch {
	case f.GPU != nil:
		return fmt.Sprintf("%s on GPU %d (%s)", f.Reason, f.GPU.Index, cmp.Or(f.GPU.Address, f.GPU.UUID))
	case f.Reason == health.GPUMissing && len(s.MissingGPUs) > 0:
		return fmt.Sprintf("%s (%s)", f.Reason, strings.Join(s.MissingGPUs, " "))
	default:
		return string(f.Reason)
	}
}
