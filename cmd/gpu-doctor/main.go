// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"iter"
	"os"
	"os/signal"
	"syscall"
	"time"

	"go.uber.org/zap"
	"golang.org/x/term"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
)

// The exit statuses.
const (
	healthy = iota
	unhealthy
	misused
)

// version is set by make.
var version = "(not built by make)"

const usage = `Usage: gpu-doctor [--config FILE]... [--watch] [--output table|json|yaml] [--record FILE [--duration 1m]]
       gpu-doctor check --help
       gpu-doctor job --help

Shows the node's GPUs and workloads, then what is missing and why.
Exits with 0 if every GPU is read and healthy, 1 if not, and 2 for a wrong command or configuration.

`

type options struct {
	configOptions
	version  bool
	watch    bool
	interval time.Duration
	write    func(io.Writer, *report) error
	// record is the file for the driver's answers, and duration how long they are recorded.
	record   string
	duration time.Duration
}

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	status := run(ctx, os.Args[1:], os.Stdout, os.Stderr)
	stop()
	os.Exit(status)
}

// run returns the exit status.
func run(ctx context.Context, arguments []string, out, errs io.Writer) int {
	if len(arguments) > 0 && arguments[0] == "check" {
		return check(ctx, arguments[1:], out)
	}
	if len(arguments) > 0 && arguments[0] == "job" {
		return job(ctx, arguments[1:], out, errs)
	}
	o, err := parseFlags(arguments, out)
	if errors.Is(err, flag.ErrHelp) {
		return healthy
	}
	if err != nil {
		fmt.Fprintln(errs, "gpu-doctor:", err)
		return misused
	}
	if o.version {
		fmt.Fprintln(out, "gpu-doctor version", version)
		return healthy
	}
	cfg, err := loadConfig(ctx, o.configs, o.receiver)
	if err != nil {
		fmt.Fprintln(errs, "gpu-doctor:", err)
		return misused
	}

	var status int
	if o.record != "" {
		status, err = record(ctx, cfg, o, out, errs)
	} else {
		status, err = examine(ctx, cfg, o, out)
	}
	if err != nil {
		fmt.Fprintln(errs, "gpu-doctor:", err)
	}
	return status
}

func parseFlags(arguments []string, out io.Writer) (options, error) {
	var o options
	flags := flag.NewFlagSet("gpu-doctor", flag.ContinueOnError)
	o.addTo(flags)
	flags.BoolVar(&o.version, "version", false, "print the version")
	flags.BoolVar(&o.watch, "watch", false, "refresh until interrupted")
	flags.DurationVar(&o.interval, "interval", time.Second, "how long to measure for")
	flags.StringVar(&o.record, "record", "", "save the driver's raw answers in a `file`, for a bug report")
	flags.DurationVar(&o.duration, "duration", 0, "how long to record for (default 1m)")
	format := flags.String("output", "table", "the `format`: table, json or yaml")

	if err := parse(flags, arguments, usage, out); err != nil {
		return o, err
	}

	o.write = writers[*format]
	if o.write == nil {
		return o, fmt.Errorf("--output: %q is not one of table, json, yaml", *format)
	}
	watchesTable := o.watch && *format == "table"
	if watchesTable && isTerminal(out) {
		o.write = redrawTable
	}
	return o, checkDurations(o)
}

func checkDurations(o options) error {
	switch {
	case o.interval < 200*time.Millisecond:
		return fmt.Errorf("--interval: %q is not a duration of at least 200ms", o.interval)
	case o.duration != 0 && o.record == "":
		return errors.New("--duration needs --record. Without that, --interval says how long to measure for")
	case o.duration != 0 && o.duration < o.interval:
		return fmt.Errorf("--duration: %q is shorter than --interval, which is %s", o.duration, o.interval)
	default:
		return nil
	}
}

func isTerminal(out io.Writer) bool {
	file, ok := out.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

func nodeOptions(o options) node.Options {
	wanted := gpu.Everything()
	// The report has no use for the two calls that sleep.
	wanted.Fields = wanted.Fields.Without(gpu.PCIeTxRate, gpu.PCIeRxRate)
	return node.Options{Interval: max(o.interval, 2*time.Second), Wanted: wanted, Logger: zap.NewNop()}
}

// reports yields a report for each interval, until ctx ends. The first snapshot only begins the first interval.
func reports(ctx context.Context, n *node.Node, interval time.Duration) iter.Seq[*report] {
	return func(yield func(*report) bool) {
		n.Collect(ctx)
		for {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
			snapshot := n.Collect(ctx)
			if ctx.Err() != nil {
				return
			}
			if !yield(newReport(snapshot)) {
				return
			}
		}
	}
}

func statusOf(r *report) int {
	if r != nil && r.Healthy {
		return healthy
	}
	return unhealthy
}

// examine reports on the node once, or until ctx ends.
func examine(ctx context.Context, cfg node.Config, o options, out io.Writer) (int, error) {
	n := node.Start(cfg, nodeOptions(o))
	defer n.Close()
	var last *report
	var err error
	for last = range reports(ctx, n, o.interval) {
		err = o.write(out, last)
		if err != nil || !o.watch {
			break
		}
	}
	return statusOf(last), err
}
