// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import "cmp"

// Kind is the kind of a workload.
type Kind string

// The kinds.
const (
	Kubernetes Kind = "kubernetes"
	Container  Kind = "container"
	Slurm      Kind = "slurm"
	YARN       Kind = "yarn"
	Host       Kind = "host"
)

// Identity names a workload. What is not known is empty.
type Identity struct {
	Kind Kind

	Namespace, Pod, PodUID, ContainerName string
	// ContainerID changes when a pod's container restarts.
	ContainerID, Runtime string
	// Labels are the chosen labels of its pod. They are nil until they are known.
	Labels []Label

	JobID, Account, Partition string
	// UserID is a job's numeric user id. User is that user's name, which only a snapshot or an event has.
	UserID, User string

	YARNApplication, YARNContainer string
}

// Label is one of a pod's labels.
type Label struct{ Key, Value string }

// PodName is a pod's name. A pod that is replaced may pass it on.
type PodName struct{ Namespace, Name string }

// PodName returns the name of the workload's pod.
func (id Identity) PodName() PodName { return PodName{id.Namespace, id.Pod} }

// Key tells the workloads of a node apart, and stays the same when a pod's container restarts.
func (id Identity) Key() string {
	switch id.Kind {
	case Kubernetes:
		pod := id.PodUID
		if pod == "" {
			pod = id.Namespace + "_" + id.Pod
		}
		return "pod/" + pod + "/" + cmp.Or(id.ContainerName, id.ContainerID)
	case Container:
		return "container/" + id.ContainerID
	case Slurm:
		return "slurm/" + id.JobID
	case YARN:
		return "yarn/" + id.YARNContainer
	default:
		return "host"
	}
}

// Nameless reports whether the workload is a pod's container whose name could not be read.
func (id Identity) Nameless() bool { return id.Kind == Kubernetes && id.ContainerName == "" }

// String names the workload in messages.
func (id Identity) String() string {
	if id.Pod != "" && id.ContainerName != "" {
		return "container " + id.ContainerName + " of " + id.Namespace + "/" + id.Pod
	}
	return id.Key()
}

// Complete fills in what id does not know from another view of the same workload.
func (id Identity) Complete(other Identity) Identity {
	id.Namespace = cmp.Or(id.Namespace, other.Namespace)
	id.Pod = cmp.Or(id.Pod, other.Pod)
	id.ContainerID = cmp.Or(id.ContainerID, other.ContainerID)
	id.Runtime = cmp.Or(id.Runtime, other.Runtime)
	id.UserID = cmp.Or(id.UserID, other.UserID)
	id.Account = cmp.Or(id.Account, other.Account)
	id.Partition = cmp.Or(id.Partition, other.Partition)
	if id.Labels == nil {
		id.Labels = other.Labels
	}
	return id
}
