// Package workload says who a process belongs to: a container, a pod, a Slurm job, a YARN container or the host.
package workload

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

	JobID, User, Account, Partition string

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
		pod, container := id.PodUID, id.ContainerName
		if pod == "" {
			pod = id.Namespace + "_" + id.Pod
		}
		if container == "" {
			container = id.ContainerID
		}
		return "pod/" + pod + "/" + container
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

// String names the workload in messages.
func (id Identity) String() string {
	if id.Pod != "" && id.ContainerName != "" {
		return "container " + id.ContainerName + " of " + id.Namespace + "/" + id.Pod
	}
	return id.Key()
}

// Complete fills in what id does not know from another view of the same workload.
func (id Identity) Complete(other Identity) Identity {
	for _, field := range [][2]*string{
		{&id.Namespace, &other.Namespace},
		{&id.Pod, &other.Pod},
		{&id.ContainerID, &other.ContainerID},
		{&id.Runtime, &other.Runtime},
		{&id.User, &other.User},
		{&id.Account, &other.Account},
		{&id.Partition, &other.Partition},
	} {
		if *field[0] == "" {
			*field[0] = *field[1]
		}
	}
	if id.Labels == nil {
		id.Labels = other.Labels
	}
	return id
}
