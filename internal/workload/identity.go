// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"cmp"
	"path"
)

// Kind is the kind of a workload.
type Kind string

// The kinds. Batch is a job of another batch system than Slurm. User and Unit are parts of what is otherwise Host.
const (
	Kubernetes Kind = "kubernetes"
	Container  Kind = "container"
	Slurm      Kind = "slurm"
	Batch      Kind = "batch"
	YARN       Kind = "yarn"
	User       Kind = "user"
	Unit       Kind = "unit"
	Host       Kind = "host"
)

// Identity names a workload. What is not known is empty. It is part of the stored format.
type Identity struct {
	Kind Kind `json:"kind"`
	// Job is the piece of work that it is part of, where its other fields do not say.
	Job Job `json:"job,omitzero"`
	// Controller is the object that has made its pod. That may be the job itself.
	Controller Job `json:"controller,omitzero"`
	// Name is a plain container's, or a systemd unit's.
	Name string `json:"name,omitzero"`

	Namespace     string `json:"namespace,omitzero"`
	Pod           string `json:"pod,omitzero"`
	PodUID        string `json:"pod_uid,omitzero"`
	ContainerName string `json:"container,omitzero"`
	// ContainerID changes when a pod's container restarts.
	ContainerID string `json:"container_id,omitzero"`
	Runtime     string `json:"runtime,omitzero"`
	// Labels are the chosen labels of its pod. They are nil until they are known.
	Labels []Label `json:"labels,omitzero"`
	// InnerJob is the id or the SLUID of a Slurm job whose cgroup is within the pod's. Any pod may have made that up.
	InnerJob string `json:"-"`

	// JobID is Slurm's. A SLUID is what newer releases write in the cgroup's path instead.
	JobID     string `json:"slurm_job,omitzero"`
	SLUID     string `json:"sluid,omitzero"`
	Account   string `json:"account,omitzero"`
	Partition string `json:"partition,omitzero"`
	// SlurmPod is the UID of the pod whose slurmd runs the job, if that is not the host's.
	SlurmPod string `json:"slurm_pod,omitzero"`
	// UserID is numeric. User is that user's name, which only a snapshot or an event has.
	UserID string `json:"user_id,omitzero"`
	User   string `json:"-"`

	YARNApplication string `json:"yarn_application,omitzero"`
	YARNContainer   string `json:"yarn_container,omitzero"`
}

// Label is one of a pod's labels.
type Label struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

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
		if id.ContainerID == "" {
			return id.Runtime + "/" + id.Name
		}
		return "container/" + id.ContainerID
	case Slurm: // A pod chooses its jobs' ids, so they must not meet anybody else's.
		return path.Join("slurm", cmp.Or(id.SLUID, id.JobID), id.SlurmPod)
	case Batch:
		if id.Job.Kind == htcondor { // Its cgroup is a slot, which one user's job can take over from another's.
			return path.Join(id.Job.Kind, id.Job.ID, id.UserID)
		}
		return id.Job.Kind + "/" + id.Job.ID
	case YARN:
		return "yarn/" + id.YARNContainer
	case User:
		return "user/" + cmp.Or(id.User, id.UserID)
	case Unit:
		return "unit/" + id.Name
	default:
		return "host"
	}
}

// Nameless reports whether the workload is a pod's container whose name could not be read.
func (id Identity) Nameless() bool { return id.Kind == Kubernetes && id.ContainerName == "" }

// AsInnerJob is the workload, if its pod turns out to run Slurm.
func (id Identity) AsInnerJob() Identity {
	job := slurmJob(id.InnerJob)
	job.SlurmPod = id.PodUID
	return job
}

// String names the workload in messages.
func (id Identity) String() string {
	if id.Pod != "" && id.ContainerName != "" {
		return "container " + id.ContainerName + " of " + id.Namespace + "/" + id.Pod
	}
	return id.Key()
}

// Complete fills in what id does not know from another view of the same workload.
func (id Identity) Complete(other Identity) Identity {
	id.Job = cmp.Or(id.Job, other.Job)
	id.Controller = cmp.Or(id.Controller, other.Controller)
	id.Name = cmp.Or(id.Name, other.Name)
	id.Namespace = cmp.Or(id.Namespace, other.Namespace)
	id.Pod = cmp.Or(id.Pod, other.Pod)
	id.ContainerID = cmp.Or(id.ContainerID, other.ContainerID)
	id.Runtime = cmp.Or(id.Runtime, other.Runtime)
	id.JobID = cmp.Or(id.JobID, other.JobID)
	id.UserID = cmp.Or(id.UserID, other.UserID)
	id.Account = cmp.Or(id.Account, other.Account)
	id.Partition = cmp.Or(id.Partition, other.Partition)
	if id.Labels == nil {
		id.Labels = other.Labels
	}
	return id
}
