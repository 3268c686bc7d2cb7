// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"strings"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// shortestID is how much of a container id must be left in a log name that was cut to 255 characters.
const shortestID = 12

// Pod is a pod of this node.
type Pod struct {
	Namespace, Name, UID string
	// Created orders pods that have had the same name.
	Created time.Time
}

// Directory names the node's workloads. Nothing in it changes once it is made.
type Directory struct {
	Logs  Listing
	Known Known
}

// Listing is what the kubelet's log folders say.
type Listing struct {
	pods       podIndex
	containers containerIndex
	// Complete says that the pods could be listed, so that one that is not there is known to be gone.
	Complete bool
	// HasKubelet says that the host has such folders.
	HasKubelet bool
	// Err says why a folder could not be listed.
	Err error
}

// Known is what the providers say about workloads, whether or not those hold anything.
type Known struct {
	pods       podIndex
	containers containerIndex
	byKey      map[string]Identity
}

// NewKnown indexes workloads.
func NewKnown(workloads []Identity) Known {
	k := Known{pods: newPodIndex(), containers: containerIndex{}, byKey: map[string]Identity{}}
	for _, id := range workloads {
		k.byKey[id.Key()] = id
		if id.Kind != Kubernetes {
			continue
		}
		k.pods.add(Pod{Namespace: id.Namespace, Name: id.Pod, UID: id.PodUID})
		if id.ContainerID != "" {
			k.containers.add(namedContainer{id: id.ContainerID, pod: id.PodName(), name: id.ContainerName})
		}
	}
	return k
}

// Pod returns the pod of a Kubernetes workload, by UID if it has one, else by name, and whether it is there.
// That is unknown where pods cannot be listed.
func (d *Directory) Pod(id Identity) (Pod, gpu.Opt[bool]) {
	pod, found := d.Known.pods.find(id)
	if !found {
		pod, found = d.Logs.pods.find(id)
	}
	return pod, gpu.When(found || d.Logs.Complete, found)
}

// Name completes a workload's identity with all that is known of it.
func (d *Directory) Name(id Identity) Identity {
	if id.InnerJob != "" {
		if job, known := d.Known.byKey[id.AsInnerJob().Key()]; known {
			return job
		}
	}
	// A private cgroup namespace can hide the pod, so a bare container may turn out to be in one, unless it is a user's.
	if id.ContainerID != "" && id.ContainerName == "" && id.UserID == "" {
		id = d.nameContainer(id)
	}
	if id.Kind == Kubernetes {
		id = d.namePod(id)
	}
	if len(d.Known.byKey) > 0 {
		id = id.Complete(d.Known.byKey[id.Key()])
	}
	return id
}

func (d *Directory) nameContainer(id Identity) Identity {
	container, found := d.Logs.containers.find(id.ContainerID)
	if !found {
		container, found = d.Known.containers.find(id.ContainerID)
	}
	if found {
		id.Kind = Kubernetes
		id.Namespace = container.pod.Namespace
		id.Pod = container.pod.Name
		id.ContainerName = container.name
	}
	return id
}

func (d *Directory) namePod(id Identity) Identity {
	if pod, there := d.Pod(id); there.V {
		id.Namespace = pod.Namespace
		id.Pod = pod.Name
		id.PodUID = pod.UID
	}
	return id
}

type podIndex struct {
	byUID  map[string]Pod
	byName map[PodName]Pod
}

func newPodIndex() podIndex { return podIndex{byUID: map[string]Pod{}, byName: map[PodName]Pod{}} }

func (x podIndex) add(pod Pod) {
	x.byUID[pod.UID] = pod
	// A StatefulSet's pod comes back under its old name while the old logs are still there.
	name := PodName{Namespace: pod.Namespace, Name: pod.Name}
	if !pod.Created.Before(x.byName[name].Created) {
		x.byName[name] = pod
	}
}

func (x podIndex) find(id Identity) (Pod, bool) {
	if id.PodUID != "" {
		pod, ok := x.byUID[id.PodUID]
		return pod, ok
	}
	pod, ok := x.byName[id.PodName()]
	return pod, ok
}

type namedContainer struct {
	// id may be cut short.
	id   string
	pod  PodName
	name string
}

// containerIndex goes by the start of the id.
type containerIndex map[string][]namedContainer

func startOf(id string) string { return id[:min(len(id), shortestID)] }

func (x containerIndex) add(c namedContainer) { x[startOf(c.id)] = append(x[startOf(c.id)], c) }

func (x containerIndex) find(id string) (namedContainer, bool) {
	for _, c := range x[startOf(id)] {
		if strings.HasPrefix(id, c.id) {
			return c, true
		}
	}
	return namedContainer{}, false
}
