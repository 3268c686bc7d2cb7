// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package receiver

import (
	"strconv"

	"go.opentelemetry.io/collector/pdata/pcommon"

	"github.com/otel-gpu/nvidiagpureceiver/internal/decide"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

// podLabelPrefix begins the attributes whose names the configuration chooses, which metadata.yaml cannot list.
const podLabelPrefix = "k8s.pod.label."

// resource describes a node, or something within it. Each level keeps the attributes of the levels it sits in.
type resource struct {
	// id is its service.instance.id.
	id string

	node, cluster string
	kubernetes    bool
	// addresses are strings, in the form that pdata takes.
	addresses []any

	device gpu.Device

	migInstance gpu.Opt[int]
	migProfile  string

	owner workload.Identity
	proc  workload.Process
}

func resourceOf(cfg *Config, s decide.Identity) resource {
	r := resource{id: s.Name, node: s.Name, cluster: cfg.ClusterName, kubernetes: s.Kubernetes}
	for _, address := range s.Addresses {
		r.addresses = append(r.addresses, address)
	}
	return r
}

// part is the part of a node that one of several receivers reads. Without a name it is r itself.
func (r resource) part(name string) resource {
	if name != "" {
		r.id += "/" + name
	}
	return r
}

func (r resource) gpu(d gpu.Device) resource {
	r.id = d.UUID
	r.device = d
	return r
}

// instance returns r itself where id is unknown.
func (r resource) instance(id gpu.Opt[int], profile string) resource {
	if id.OK {
		r.id += "/gi" + strconv.Itoa(id.V)
		r.migInstance = id
		r.migProfile = profile
	}
	return r
}

func (r resource) workload(id workload.Identity) resource {
	r.id += "/" + id.Key()
	r.owner = id
	return r
}

func (r resource) process(p workload.Process) resource {
	r.id += "/" + strconv.Itoa(p.PID)
	r.proc = p
	return r
}

func setKnown(set func(string), value string) {
	if value != "" {
		set(value)
	}
}

func (r resource) build(rb *metadata.ResourceBuilder) pcommon.Resource {
	rb.SetServiceName(metadata.Type.String())
	rb.SetServiceInstanceID(r.id)
	setKnown(rb.SetServiceNamespace, r.cluster)
	rb.SetHostName(r.node)
	if r.addresses != nil {
		rb.SetHostIP(r.addresses)
	}
	if r.kubernetes {
		rb.SetK8sNodeName(r.node)
		setKnown(rb.SetK8sClusterName, r.cluster)
	}
	if r.device.UUID != "" {
		r.describeDevice(rb)
	}
	if r.proc.PID != 0 {
		rb.SetProcessPid(int64(r.proc.PID))
		setKnown(rb.SetProcessExecutableName, r.proc.Name)
		setKnown(rb.SetProcessOwner, r.proc.Owner)
		setKnown(rb.SetContainerID, r.proc.Workload.ContainerID)
	}
	if r.owner.Kind != "" {
		return buildWorkload(rb, r.owner, r.node)
	}
	return rb.Emit()
}

func (r resource) describeDevice(rb *metadata.ResourceBuilder) {
	d := r.device
	rb.SetNvidiaGpuUUID(d.UUID)
	rb.SetNvidiaGpuIndex(int64(d.Index))
	if d.Minor.OK {
		rb.SetNvidiaGpuMinor(int64(d.Minor.V))
	}
	setKnown(rb.SetNvidiaGpuPciBusID, d.BusID)
	setKnown(rb.SetNvidiaGpuProduct, d.Product)
	setKnown(rb.SetNvidiaGpuModel, d.Model)
	setKnown(rb.SetNvidiaGpuArchitecture, d.Architecture)
	setKnown(rb.SetHwModel, d.Name)
	rb.SetHwVendor("NVIDIA")
	setKnown(rb.SetHwSerialNumber, d.Serial)
	if r.migInstance.OK {
		rb.SetNvidiaGpuMigInstanceID(int64(r.migInstance.V))
		setKnown(rb.SetNvidiaGpuMigProfile, r.migProfile)
	}
}

// nameOwner sets the attribute of one of a pod's owners, if the conventions have one for its kind.
func nameOwner(rb *metadata.ResourceBuilder, owner workload.Job) {
	switch owner.Kind {
	case "cronjob":
		rb.SetK8sCronjobName(owner.ID)
	case "daemonset":
		rb.SetK8sDaemonsetName(owner.ID)
	case "deployment":
		rb.SetK8sDeploymentName(owner.ID)
	case "job":
		rb.SetK8sJobName(owner.ID)
	case "replicaset":
		rb.SetK8sReplicasetName(owner.ID)
	case "statefulset":
		rb.SetK8sStatefulsetName(owner.ID)
	}
}

// buildWorkload adds a workload's attributes to those in rb, and emits them.
func buildWorkload(rb *metadata.ResourceBuilder, id workload.Identity, node string) pcommon.Resource {
	rb.SetNvidiaGpuWorkloadKind(string(id.Kind))
	job := id.JobOn(node)
	rb.SetNvidiaGpuJobKind(job.Kind)
	setKnown(rb.SetNvidiaGpuJobID, job.ID)
	nameOwner(rb, id.Job)
	nameOwner(rb, id.Controller)
	setKnown(rb.SetK8sNamespaceName, id.Namespace)
	setKnown(rb.SetK8sPodName, id.Pod)
	setKnown(rb.SetK8sPodUID, id.PodUID)
	setKnown(rb.SetK8sContainerName, id.ContainerName)
	// A named container keeps its resource when it restarts under a new id.
	if id.ContainerName == "" {
		setKnown(rb.SetContainerID, id.ContainerID)
	}
	if id.Kind == workload.Container {
		setKnown(rb.SetContainerRuntimeName, id.Runtime)
		setKnown(rb.SetContainerName, id.Name)
	}
	setKnown(rb.SetSlurmJobID, id.JobID)
	setKnown(rb.SetUserName, id.User)
	setKnown(rb.SetSlurmAccount, id.Account)
	setKnown(rb.SetSlurmPartition, id.Partition)
	setKnown(rb.SetYarnApplicationID, id.YARNApplication)
	setKnown(rb.SetYarnContainerID, id.YARNContainer)
	built := rb.Emit()
	for _, label := range id.Labels {
		built.Attributes().PutStr(podLabelPrefix+label.Key, label.Value)
	}
	return built
}
