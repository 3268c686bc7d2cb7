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
	// A job can set these variables itself, so they count only where the node may have such a resource.
	case j.sharded && (cfg.hasShards() || !cfg.complete):
		c.Mode = allocation.TimeSlicing
		// Nothing says how the shards are spread over several GPUs.
		share := gpu.Ratio(j.shards, cfg.shardsOf(t))
		c.Share = gpu.When(share.OK && share.V <= 1 && len(j.numbers) == 1, share.V)
	case j.mpsPercent.OK && (cfg.hasMPS || !cfg.complete):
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
	switch {
	case (cfg.hasMPS || cfg.hasShards()) && !environmentSays:
		c.Mode = allocation.TimeSlicing
		c.Share = gpu.Num{}
	case c.Mode == allocation.MPS && !cfg.hasMPS: // A variable alone does not outrank the prolog.
		c.Mode = allocation.Exclusive
		c.Share = gpu.Some(1.0)
	}
	return c
}
