// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package slurm learns which GPUs each Slurm job holds, from its environment or from a prolog's files.
package slurm
