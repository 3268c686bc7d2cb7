// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/node"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/recording"
)

const defaultDuration = time.Minute

// record saves the driver's answers until the time is up or ctx ends, and then reports on the node.
func record(ctx context.Context, cfg node.Config, o options, out, errs io.Writer) (int, error) {
	if cfg.Source == node.SMI || cfg.SMI.File != "" {
		return misused, errors.New("--record needs NVML, and the configuration reads nvidia-smi. Save that with: nvidia-smi -q -x > FILE")
	}
	cfg.Source = node.NVML
	file, err := os.Create(o.record)
	if err != nil {
		return misused, fmt.Errorf("--record: %w", err)
	}
	buffer := bufio.NewWriter(file)
	recorder := recording.NewWriter(buffer)

	duration := cmp.Or(o.duration, defaultDuration)
	fmt.Fprintf(errs, "Recording for %s. Ctrl-C ends it early, and keeps the file.\n", duration)
	last, watchErr := watchWhileRecording(ctx, cfg, o, recorder, duration, out)

	summary, err := recorder.Close()
	err = cmp.Or(err, buffer.Flush(), file.Close())
	switch {
	case err != nil:
		return unhealthy, fmt.Errorf("--record: %w", err)
	case summary.Calls == 0:
		return unhealthy, errors.Join(watchErr, fmt.Errorf("--record: the driver was never called, so %q holds nothing", o.record))
	case summary.Full:
		fmt.Fprintln(errs, "The recording ended early, at the largest size that a file may have. Raise --interval for a longer one.")
	}
	fmt.Fprintf(errs, "Saved %d calls over %s in %q.\n", summary.Calls, summary.Duration.Round(time.Second), o.record)
	return statusOf(last), watchErr
}

// watchWhileRecording polls the node, and returns the last report. It prints that one, or with --watch each.
func watchWhileRecording(ctx context.Context, cfg node.Config, o options, recorder *recording.Writer, duration time.Duration, out io.Writer) (*report, error) {
	options := nodeOptions(o)
	options.Wanted = gpu.Everything()
	options.Recorder = recorder
	n := node.Start(cfg, options)
	defer n.Close()

	var last *report
	var err error
	for last = range reports(ctx, n, o.interval) {
		if o.watch {
			err = o.write(out, last)
		}
		// Without a library there is nothing to wait for.
		noLibrary := last.State == gpu.NoDriver && recorder.Calls() == 0
		timeIsUp := recorder.Elapsed() >= duration
		if err != nil || noLibrary || timeIsUp {
			break
		}
	}
	if last != nil && !o.watch {
		err = o.write(out, last)
	}
	return last, err
}
