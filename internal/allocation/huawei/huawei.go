// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package huawei

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"

	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation/environ"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const (
	indexVariable = "GPU_IDX"
	memory        = "GPU_CONTAINER_MEM"
	quota         = "GPU_CONTAINER_QUOTA_PERCENT"
	policy        = "GPU_POLICY"

	// The driver's policies run from 0 to 6. They are not the numbers of the xgpu.policy metric.
	nativePolicy  = 0
	averagePolicy = 2
	lastPolicy    = 6
)

// Provider reads the containers of a host that has the driver.
type Provider struct{ scanner environ.Scanner }

// New returns a Provider.
func New(proc workload.Proc) *Provider {
	return &Provider{environ.Scanner{Proc: proc, Kind: workload.Container, Variables: []string{indexVariable, memory, quota, policy}}}
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "huawei" }

// Origin implements allocation.Provider.
func (p *Provider) Origin() string { return p.scanner.Proc.Dir() }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (report allocation.Report, err error) {
	// Without the driver, the variables limit nothing.
	_, missing := os.Stat(filepath.Join(p.scanner.Proc.Dir(), "xgpu"))
	if report.Virtualizer = missing == nil; !report.Virtualizer {
		return report, nil
	}
	processes, problems, err := p.scanner.Scan(ctx)
	report.Problems = problems
	seen := map[string]bool{}
	for _, process := range processes {
		// A container's oldest process has the environment that the runtime gave it.
		id := process.Cgroup.Identity
		if id.Kind != workload.Container || seen[id.ContainerID] {
			continue
		}
		if seen[id.ContainerID] = true; process.Variables[memory] != "" {
			report.Claims = append(report.Claims, claimOf(id, process.Variables))
		}
	}
	return report, err
}

func claimOf(id workload.Identity, variables map[string]string) allocation.Claim {
	c := allocation.Claim{Workload: id, Authority: allocation.FromFolder, Provider: "huawei", Mode: allocation.XGPU}
	number := func(name string, highest uint64) gpu.Opt[int] {
		n, err := strconv.ParseUint(variables[name], 10, 32)
		if variables[name] != "" && (err != nil || n > highest) {
			c.Defect = fmt.Sprintf("its %s is not one number from 0 to %d", name, highest)
		}
		return gpu.Opt[int]{V: int(n), OK: err == nil}
	}
	index, mebibytes, percent, scheduling := number(indexVariable, 255), number(memory, gpu.MaxMemory>>20), number(quota, 100), number(policy, lastPolicy)
	if c.Target.Index = index; !index.OK {
		c.Floating = 1
	}
	if scheduling == gpu.Some(nativePolicy) {
		percent.V = 0
	}
	c.Limits = allocation.NewLimits(float64(mebibytes.V)*(1<<20), float64(percent.V))
	if scheduling.V != nativePolicy {
		// The average policy gives each xGPU one part in a number that only the driver knows.
		if c.Limits.Isolated = true; scheduling.V == averagePolicy || percent.V == 0 {
			c.Limits.Compute = gpu.Num{}
		}
	}
	return c
}
