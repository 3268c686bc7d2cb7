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
	fixedPolicy   = 1
	averagePolicy = 2
	hybridPolicy  = 5
	lastPolicy    = 6
)

const (
	mib      = 1 << 20
	maxIndex = 255
)

// Provider reads the containers of a host that has the driver.
type Provider struct {
	scanner      environ.Scanner
	environments environ.Reader
	// containers goes by id.
	containers map[string]container
}

// container is what was read of a container's oldest process, which has the environment that the runtime gave it.
type container struct {
	oldest *environ.Process
	claim  gpu.Opt[allocation.Claim]
}

// New returns a Provider.
func New(proc workload.Proc) *Provider {
	return &Provider{
		scanner:      environ.Scanner{Proc: proc, Follows: func(c *workload.Cgroup) bool { return c.Kind == workload.Container }},
		environments: environ.Reader{Proc: proc, Variables: []string{indexVariable, memoryVariable, quotaVariable, policyVariable}},
	}
}

// Name implements allocation.Provider.
func (*Provider) Name() string { return "huawei" }

// Origin implements allocation.Provider.
func (p *Provider) Origin() string { return p.scanner.Proc.Dir() }

// Read implements allocation.Provider.
func (p *Provider) Read(ctx context.Context) (allocation.Report, error) {
	// Without the driver, the variables limit nothing.
	if !HasDriver(p.scanner.Proc) {
		return allocation.Report{}, nil
	}
	report := allocation.Report{Virtualizer: true}
	processes, err := p.scanner.Scan(ctx)
	if err != nil {
		return report, err
	}
	before := p.containers
	p.containers = map[string]container{}
	for _, process := range processes {
		id := process.Cgroup.Identity
		if _, seen := p.containers[id.ContainerID]; seen || id.Kind != workload.Container || id.ContainerID == "" {
			continue
		}
		c := before[id.ContainerID]
		if c.oldest != process { // The scanner keeps a process that has settled.
			variables := p.environments.Read(process.PID)
			c = container{oldest: process, claim: gpu.When(variables[memoryVariable] != "", claimOf(id, variables))}
		}
		p.containers[id.ContainerID] = c
		if c.claim.OK {
			report.Claims = append(report.Claims, c.claim.V)
		}
	}
	report.Problems = p.environments.Problems()
	return report, nil
}

// HasDriver reports whether the host has Huawei's xGPU driver.
func HasDriver(proc workload.Proc) bool {
	_, err := os.Stat(filepath.Join(proc.Dir(), "xgpu"))
	return err == nil
}

func claimOf(id workload.Identity, variables map[string]string) allocation.Claim {
	claim := allocation.Claim{Workload: id, Authority: allocation.FromFolder, Provider: "huawei", Mode: allocation.XGPU, SelfDeclared: true}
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
	limits := allocation.NewLimits(memory, 0)
	limits.Isolated = policy.V != nativePolicy
	// Under the other policies the quota is a weight or is unused, and one xGPU can get the whole GPU.
	switch policy.V {
	case fixedPolicy, hybridPolicy:
		limits.Compute = gpu.When(percent > 0, percent/100)
	case averagePolicy: // Each xGPU gets one part in a number that only the driver knows.
		limits.Compute = gpu.Num{}
	}
	return limits
}
