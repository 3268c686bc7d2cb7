// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"syscall"
	"time"
)

// limit keeps the whole check within five minutes.
const limit = 280 * time.Second

func main() {
	answerIfAsked()
	self, _ := os.Executable() // Without it, --collector must be given.
	c := check{root: "/", interval: 2 * time.Second}
	flag.StringVar(&c.collector, "collector", filepath.Join(filepath.Dir(self), "otelcol-gpu"), "the collector")
	flag.StringVar(&c.library, "library", "", "libnvidia-ml.so.1, where the loader does not find it")
	flag.StringVar(&c.smi, "nvidia-smi", "", "nvidia-smi, where it is not in the usual places")
	flag.IntVar(&c.index, "gpu", 0, "the index of an idle GPU that is not split by MIG")
	python := flag.String("python", "python3", "a Python that has PyTorch with CUDA")
	out := flag.String("out", "gpu-check.json", "where to save the raw answers")
	flag.Parse()
	if mayNotOwnFirstGPU() {
		fmt.Fprintln(os.Stderr, "gpu-check: CUDA_VISIBLE_DEVICES is set, so GPU 0 may not be yours. Name one by nvidia-smi's index with --gpu")
		os.Exit(2)
	}
	c.startLoader = func(ctx context.Context, uuid string) (loader, error) { return startPython(ctx, *python, uuid) }

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithTimeout(ctx, limit)
	passed, err := c.run(ctx, *out)
	cancel()
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "gpu-check:", err)
		os.Exit(2)
	}
	if !passed {
		os.Exit(1)
	}
}

// mayNotOwnFirstGPU reports whether GPU 0 would be used by default, although the environment points at another.
func mayNotOwnFirstGPU() bool {
	chosen := false
	flag.Visit(func(f *flag.Flag) {
		if f.Name == "gpu" {
			chosen = true
		}
	})
	visible := os.Getenv("CUDA_VISIBLE_DEVICES")
	return !chosen && visible != "" && visible != "0"
}

// run gathers, saves and judges. What was gathered before an error is still saved and judged.
func (c *check) run(ctx context.Context, out string) (passed bool, err error) {
	e, err := c.gather(ctx)
	if len(e.Phases) == 0 {
		return false, err
	}
	rows := judge(e)
	printRows(os.Stdout, e, rows)
	printAnswers(os.Stdout, e)
	saveErr := save(e, out)
	failed := slices.ContainsFunc(rows, func(r row) bool { return r.verdict == fail })
	return !failed, errors.Join(err, saveErr)
}

func save(e *evidence, path string) error {
	raw, err := json.MarshalIndent(e, "", " ")
	if err != nil {
		return err
	}
	if err := os.WriteFile(path, raw, 0o644); err != nil {
		return err
	}
	fmt.Println("\nThe raw answers are in", path)
	return nil
}
