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

// The variables by which a container asks for an xGPU.
const (
	indexVariable  = "GPU_IDX"
	memoryVariable = "GPU_CONTAINER_MEM"
	quotaVariable  = "GPU_CONTAINER_QUOTA_PERCENT"
	policyVariable = "GPU_POLICY"
)

// The driver's scheduling policies run from 0 to 6. They are not the numbers of the xgpu.policy metric.
const (
	nativePolicy  = 0
	averagePolicy = 2
	lastPolicy    = 6
)

const (
	mib      = 1 << 20
	maxIndex = 255
)

// Provider reads the containers of a host that has the driver.
type Provider struct{ scanner environ.Scanner }

// New returns a Provider.
func New(proc workload.Proc) *Provider {
	return &Provider{scanner: environ.Scanner{
		Proc:      proc,
		Kind:      workload.Container,
		Variables: []string{indexVariable, memoryVariable, quotaVariable, policyVariable},
	}}
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "huawei" }

// Origin implements allocation.Provider.
func (p *Provider) Origin() string { return p.scanner.Proc.Dir() }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	// Without the driver, the variables limit nothing.
	if !p.hasDriver() {
		return allocation.Report{}, nil
	}
	processes, problems, err := p.scanner.Scan(ctx)
	report := allocation.Report{Virtualizer: true, Problems: problems}
	if err != nil {
		return report, err
	}
	seen := map[string]bool{}
	for _, process := range processes {
		// A container's oldest process has the environment that the runtime gave it.
		id := process.Cgroup.Identity
		if id.Kind != workload.Container || seen[id.ContainerID] {
			continue
		}
		seen[id.ContainerID] = true
		if process.Variables[memoryVariable] != "" {
			report.Claims = append(report.Claims, claimOf(id, process.Variables))
		}
	}
	return report, nil
}

func (p *Provider) hasDriver() bool {
	_, err := os.Stat(filepath.Join(p.scanner.Proc.Dir(), "xgpu"))
	return err == nil
}

func claimOf(id workload.Identity, variables map[string]string) allocation.Claim {
	claim := allocation.Claim{Workload: id, Authority: allocation.FromFolder, Provider: "huawei", Mode: allocation.XGPU}
	// number reads a variable. One that is set to anything but a number in range is the claim's defect.
	number := func(name string, highest uint64) gpu.Opt[int] {
		n, err := strconv.ParseUint(variables[name], 10, 32)
		valid := err == nil && n <= highest
		if !valid && variables[name] != "" {
			claim.Defect = fmt.Sprintf("its %s is not one number from 0 to %d", name, highest)
		}
		return gpu.When(valid, int(n))
	}
	index := number(indexVariable, maxIndex)
	mebibytes := number(memoryVariable, gpu.MaxMemory/mib)
	percent := number(quotaVariable, 100)
	policy := number(policyVariable, lastPolicy)

	claim.Target.Index = index
	if !index.OK {
		claim.Floating = 1
	}
	claim.Limits = limitsOf(float64(mebibytes.V)*mib, float64(percent.V), policy)
	return claim
}

// limitsOf returns what the driver enforces under a policy. memory is in bytes, and a percent of 0 is no quota.
func limitsOf(memory, percent float64, policy gpu.Opt[int]) allocation.Limits {
	if !policy.OK {
		return allocation.NewLimits(memory, percent)
	}
	if policy.V == nativePolicy { // It ignores the quota.
		return allocation.NewLimits(memory, 0)
	}
	limits := allocation.NewLimits(memory, percent)
	limits.Isolated = true
	// The average policy gives each xGPU one part in a number that only the driver knows.
	if policy.V == averagePolicy || percent == 0 {
		limits.Compute = gpu.Num{}
	}
	return limits
}
