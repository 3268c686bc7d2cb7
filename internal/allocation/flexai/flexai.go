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
)

var (
	// Despite their names, both values are limits: MiB, and a percentage.
	limitsForm = regexp.MustCompile(`^UsedMem:(\d{1,7})\s+UsedCores:(100|\d{1,2})\s*$`)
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
	dir := p.Origin()
	pods, err := host.ReadDir(dir, maxEntries)
	if errors.Is(err, fs.ErrNotExist) {
		return allocation.Report{}, nil
	}
	report := allocation.Report{Virtualizer: true}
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
	return report, err
}

func readContainer(dir, pod, container string) (claims []allocation.Claim) {
	claim := allocation.Claim{
		Workload:  workload.Identity{Kind: workload.Kubernetes, PodUID: strings.ToValidUTF8(pod, "?"), ContainerName: strings.ToValidUTF8(container, "?")},
		Authority: allocation.FromFolder, Provider: "flexai", Mode: allocation.XGPU,
	}
	limits, uuids, err := readFiles(filepath.Join(dir, pod, container))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		claim.Defect = err.Error()
	}
	if len(uuids) == 0 {
		return []allocation.Claim{claim}
	}
	for _, uuid := range uuids {
		claim.Target, claim.Limits = allocation.Target{UUID: uuid}, limits
		claims = append(claims, claim)
	}
	return claims
}

func readFiles(dir string) (limits allocation.Limits, uuids []string, err error) {
	path := filepath.Join(dir, "vgpu.config")
	data, err := host.ReadFile(path, maxFile)
	if err != nil {
		return limits, nil, err
	}
	m := limitsForm.FindStringSubmatch(string(data))
	if m == nil {
		return limits, nil, fmt.Errorf("%q does not hold UsedMem:MIB and UsedCores:PERCENT", path)
	}
	memory, _ := strconv.ParseFloat(m[1], 64)
	percent, _ := strconv.ParseFloat(m[2], 64)

	path = filepath.Join(dir, "vgpu-ids.config")
	data, err = host.ReadFile(path, maxFile)
	for line := range strings.FieldsSeq(string(data)) {
		m := xgpuIDForm.FindStringSubmatch(line)
		if m == nil {
			return limits, nil, fmt.Errorf("%q does not hold one UUID-NUMBER a line", path)
		}
		uuids = append(uuids, m[1])
	}
	return allocation.NewLimits(memory*(1<<20), percent), uuids, err
}
