// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build linux && cgo

package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/source/smi"
)

// runSMI returns what nvidia-smi printed, with its error if it failed.
func (c *check) runSMI(ctx context.Context, arguments ...string) string {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	path, err := smi.Locate(c.smi)
	var out []byte
	if err == nil {
		out, err = exec.CommandContext(ctx, path, arguments...).CombinedOutput()
	}
	if path == "" {
		return "nvidia-smi was not found. Name it with --nvidia-smi"
	}
	if err != nil {
		return fmt.Sprint(string(out), "\n", err)
	}
	return string(out)
}

// query returns nvidia-smi's XML of the chosen GPU, and what that says. Asking for all could outlast a load.
func (c *check) query(ctx context.Context) (xml string, result gpu.Result, err error) {
	xml = c.runSMI(ctx, "-q", "-x", "-i", strconv.Itoa(c.index))
	file, err := os.CreateTemp("", "gpu-check")
	if err != nil {
		return xml, result, err
	}
	defer os.Remove(file.Name())
	_, err = file.WriteString(xml)
	err = errors.Join(err, file.Close())
	if err != nil {
		return xml, result, err
	}
	results, err := smi.ReadFile(file.Name())
	shown := err == nil && len(results) > 0 && results[0].Device.UUID != ""
	if !shown {
		return xml, result, fmt.Errorf("nvidia-smi shows no GPU %d: %.300s", c.index, strings.TrimSpace(xml))
	}
	return xml, results[0], nil
}

// dmonMeans returns the mean of each column of nvidia-smi dmon, by its heading. The first rows of GPM columns are "-".
func dmonMeans(output string) map[string]float64 {
	var headings []string
	means := map[string]float64{}
	counts := map[string]float64{}
	for line := range strings.Lines(output) {
		fields := strings.Fields(strings.TrimPrefix(line, "#"))
		if strings.HasPrefix(line, "#") && slices.Contains(fields, "gpu") {
			headings = fields
		}
		if len(fields) != len(headings) {
			continue
		}
		for i, heading := range headings {
			if value, err := strconv.ParseFloat(fields[i], 64); err == nil {
				counts[heading]++
				means[heading] += (value - means[heading]) / counts[heading]
			}
		}
	}
	return means
}
