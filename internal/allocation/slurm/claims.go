// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package slurm

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/allocation"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// claim returns the job's claim on one GPU.
func (j *job) claim(t allocation.Target, cfg *config) allocation.Claim {
	c := allocation.Claim{Workload: j.id, Target: t, Provider: "slurm", Mode: allocation.Exclusive, Share: gpu.Some(1.0)}
	switch {
	case j.sharded:
		c.Mode = allocation.TimeSlicing
		// Nothing says how the shards are spread over several GPUs.
		share := gpu.Ratio(j.shards, cfg.shardsOf(t))
		c.Share = gpu.When(share.OK && share.V <= 1 && len(j.numbers) == 1, share.V)
	case j.mpsPercent.OK && (cfg.hasMPS || !cfg.complete): // A job that has a whole GPU can set that variable too.
		c.Mode = allocation.MPS
		c.Share = gpu.Some(j.mpsPercent.V / 100)
	}
	return c
}

// claims returns what the job's environment says that it holds.
func (j *job) claims(cfg *config) []allocation.Claim {
	var claims []allocation.Claim
	for _, t := range j.targets(cfg) {
		c := j.claim(t, cfg)
		c.SelfDeclared = true
		claims = append(claims, c)
	}
	if j.defect != "" {
		claims = append(claims, allocation.Claim{Workload: j.id, Provider: "slurm", Defect: j.defect})
	}
	return claims
}

func (j *job) targets(cfg *config) []allocation.Target {
	var targets []allocation.Target
	for _, uuid := range j.uuids {
		targets = append(targets, allocation.Target{UUID: uuid})
	}
	if targets != nil {
		return targets
	}
	for _, number := range j.numbers {
		targets = append(targets, cfg.targetOf(number))
	}
	return targets
}

// claimsWithinPod is claims for a job whose slurmd has numbers and a configuration of its own.
func (j *job) claimsWithinPod() []allocation.Claim {
	var unknown config
	if j.uuids != nil {
		return j.claims(&unknown)
	}
	c := j.claim(allocation.Target{}, &unknown)
	c.Floating = len(j.numbers)
	return []allocation.Claim{c}
}

// mappedClaim is claim for a job that a mapping file names. That does not say whether it has the whole GPU.
func (j *job) mappedClaim(t allocation.Target, cfg *config) allocation.Claim {
	c := j.claim(t, cfg)
	environmentSays := len(j.numbers) > 0
	if cfg.sharesGPUs() && !environmentSays {
		c.Mode = allocation.TimeSlicing
		c.Share = gpu.Num{}
	}
	return c
}
