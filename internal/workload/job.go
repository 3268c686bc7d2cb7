// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"cmp"
	"fmt"
)

// Job is the workloads of one piece of work, on any number of nodes.
type Job struct {
	Kind string `json:"kind"`
	ID   string `json:"id"`
}

// JobOn returns the job of a workload on a node. One that is part of nothing larger is a job by itself.
func (id Identity) JobOn(node string) Job {
	if id.Job.Kind != "" {
		return id.Job
	}
	switch id.Kind {
	case Kubernetes:
		return Job{"pod", cmp.Or(id.Pod, id.PodUID)}
	case Container:
		return Job{"container", cmp.Or(id.Name, fmt.Sprintf("%.12s", id.ContainerID))}
	case Slurm:
		return Job{"slurm", cmp.Or(id.JobID, id.SLUID)}
	case YARN:
		return Job{"yarn", id.YARNApplication}
	case User:
		return Job{"user", cmp.Or(id.User, id.UserID)}
	case Unit:
		return Job{"unit", id.Name}
	default:
		return Job{"host", node}
	}
}
