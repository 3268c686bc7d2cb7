// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package slurm runs the shipped health check under a real slurmctld and slurmd. Run it with make test-slurm.
package slurm
