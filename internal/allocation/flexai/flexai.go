// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package flexai

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	maxEntries = 100_000
	maxFile    = 64 << 10
	mib        = 1 << 20
)

var (
	// Despite their names, both values are limits: MiB, and a percentage.
	limitsForm = regexp.MustCompile(`^UsedMem:(\d{1,7})\s+UsedCores:(100|\d{1,2})\s*$`)
	// An xGPU's id is its GPU's UUID and a number.
	xgpuIDForm = regexp.MustCompile(`^(GPU-[0-9A-Za-z-]{1,80})-\d+$`)
)

// Provider reads /etc/xpu/PODUID/CONTAINER of the host that is mounted at Root.
type Provider struct{ Root string }

// Name implements allocation.Provider.
func (Provider) Name() string { return "flexai" }

// Origin implements allocation.Provider.
func (p Provider) Origin() string { return filepath.Join(p.Root, "etc/xpu") }

// Read implements allocation.Provider.
func (p Provider) Read(ctx context.Context) (allocation.Report, error) {
	dir := host.Path{Root: p.Root, Name: "/etc/xpu"}.Resolve()
	pods, err := host.ReadDir(dir, maxEntries)
	if errors.Is(err, fs.ErrNotExist) {
		return allocation.Report{}, nil
	}
	report := allocation.Report{Virtualizer: true}
	if err != nil {
		return report, err
	}
	for _, pod := range pods {
		if ctx.Err() != nil {
			return report, ctx.Err()
		}
		if !pod.IsDir() {
			continue
		}
		containers, err := host.ReadDir(filepath.Join(dir, pod.Name()), maxEntries)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return report, err
		}
		for _, container := range containers {
			if container.IsDir() {
				report.Claims = append(report.Claims, readContainer(dir, pod.Name(), container.Name())...)
			}
		}
	}
	return report, nil
}

// readContainer returns a claim for each of a container's xGPUs, or one without a target if they are not known.
func readContainer(dir, podUID, container string) []allocation.Claim {
	claim := allocation.Claim{
		Workload: workload.Identity{
			Kind:          workload.Kubernetes,
			PodUID:        strings.ToValidUTF8(podUID, "?"),
			ContainerName: strings.ToValidUTF8(container, "?"),
		},
		Authority: allocation.FromFolder,
		Provider:  "flexai",
		Mode:      allocation.XGPU,
	}
	limits, uuids, err := readFolder(filepath.Join(dir, podUID, container))
	// A file that is missing may not have been written yet.
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		claim.Defect = err.Error()
	}
	if len(uuids) == 0 {
		return []allocation.Claim{claim}
	}

	claim.Limits = limits
	var claims []allocation.Claim
	for _, uuid := range uuids {
		claim.Target = allocation.Target{UUID: uuid}
		claims = append(claims, claim)
	}
	return claims
}

// readFolder returns the limits and the GPUs of a container's xGPUs.
func readFolder(folder string) (allocation.Limits, []string, error) {
	limits, err := readLimits(filepath.Join(folder, "vgpu.config"))
	if err != nil {
		return allocation.Limits{}, nil, err
	}
	uuids, err := readUUIDs(filepath.Join(folder, "vgpu-ids.config"))
	return limits, uuids, err
}

// readLimits returns the limits of each of a container's xGPUs.
func readLimits(path string) (allocation.Limits, error) {
	data, err := host.ReadFile(path, maxFile)
	if err != nil {
		return allocation.Limits{}, err
	}
	match := limitsForm.FindStringSubmatch(string(data))
	if match == nil {
		return allocation.Limits{}, fmt.Errorf("%q does not hold UsedMem:MIB and UsedCores:PERCENT", path)
	}
	// The pattern admits only digits.
	mebibytes, _ := strconv.ParseFloat(match[1], 64)
	percent, _ := strconv.ParseFloat(match[2], 64)
	return allocation.NewLimits(mebibytes*mib, percent), nil
}

// readUUIDs returns the GPU of each of a container's xGPUs.
func readUUIDs(path string) ([]string, error) {
	data, err := host.ReadFile(path, maxFile)
	if err != nil {
		return nil, err
	}
	var uuids []string
	for id := range strings.FieldsSeq(string(data)) {
		match := xgpuIDForm.FindStringSubmatch(id)
		if match == nil {
			return nil, fmt.Errorf("%q does not hold one UUID-NUMBER a line", path)
		}
		uuids = append(uuids, match[1])
	}
	return uuids, nil
}
