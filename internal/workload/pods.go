package workload

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

const (
	maxLogEntries = 100_000
	// shortestID is how much of a container id must be left in a log name that was cut to 255 characters.
	shortestID = 12
)

// Pod is a pod of this node.
type Pod struct {
	Namespace, Name, UID string
	// Created orders pods that have had the same name or device.
	Created time.Time
}

type containerName struct {
	PodName
	container string
}

// Pods names the node's pods and containers from the listings of the kubelet's log folders, and from what it is told.
// It reads no log.
type Pods struct {
	podDir, containerDir listing

	// names are from the listings, and told from the API server.
	names
	told     names
	cutShort []string
}

type names struct {
	byUID       map[string]Pod
	byName      map[PodName]Pod
	byContainer map[string]containerName
}

// NewPods returns the directory of the host that is mounted at root. It is empty until Refresh is called.
func NewPods(root string) *Pods {
	return &Pods{
		podDir:       listing{path: filepath.Join(root, "var/log/pods")},
		containerDir: listing{path: filepath.Join(root, "var/log/containers")},
	}
}

// listing is a folder that is listed again only when it has changed.
type listing struct {
	path     string
	modified time.Time
	err      error
}

func (l *listing) changed() ([]fs.DirEntry, bool) {
	info, err := os.Stat(l.path)
	if err == nil && l.err == nil && info.ModTime().Equal(l.modified) {
		return nil, false
	}
	var entries []fs.DirEntry
	if err == nil {
		entries, err = host.ReadDir(l.path, maxLogEntries)
	}
	l.err, l.modified = err, time.Time{}
	// File times are coarse, so a folder that has just changed can change again under the same time.
	if err == nil && time.Since(info.ModTime()) > time.Second {
		l.modified = info.ModTime()
	}
	return entries, err == nil
}

// Refresh lists the folders again if they have changed. If one cannot be read, its last listing stays in use.
func (p *Pods) Refresh() {
	if entries, ok := p.podDir.changed(); ok {
		p.listPods(entries)
	}
	if entries, ok := p.containerDir.changed(); ok {
		p.listContainers(entries)
	}
}

// listPods reads names of the form NAMESPACE_POD_UID.
func (p *Pods) listPods(entries []fs.DirEntry) {
	before := p.byUID
	p.byUID, p.byName = make(map[string]Pod, len(entries)), make(map[PodName]Pod, len(entries))
	for _, entry := range entries {
		parts := strings.Split(strings.ToValidUTF8(entry.Name(), "?"), "_")
		if len(parts) != 3 {
			continue
		}
		pod, known := before[parts[2]]
		if !known {
			pod = Pod{Namespace: parts[0], Name: parts[1], UID: parts[2]}
			if info, err := entry.Info(); err == nil {
				pod.Created = info.ModTime()
			}
		}
		p.byUID[pod.UID] = pod
		// A StatefulSet's pod comes back under its old name while the old logs are still there.
		name := PodName{pod.Namespace, pod.Name}
		if other, taken := p.byName[name]; !taken || pod.Created.After(other.Created) {
			p.byName[name] = pod
		}
	}
}

// listContainers reads names of the form POD_NAMESPACE_CONTAINER-ID.log.
func (p *Pods) listContainers(entries []fs.DirEntry) {
	p.byContainer, p.cutShort = make(map[string]containerName, len(entries)), nil
	for _, entry := range entries {
		parts := strings.Split(strings.ToValidUTF8(strings.TrimSuffix(entry.Name(), ".log"), "?"), "_")
		if len(parts) != 3 {
			continue
		}
		dash := strings.LastIndexByte(parts[2], '-')
		id := parts[2][dash+1:]
		if dash < 1 || len(id) < shortestID || strings.Trim(id, "0123456789abcdef") != "" {
			continue
		}
		p.byContainer[id] = containerName{PodName{parts[1], parts[0]}, parts[2][:dash]}
		if len(id) < 64 {
			p.cutShort = append(p.cutShort, id)
		}
	}
}

// Listed reports whether the pods could be listed, so that one that is not there is known to be gone.
func (p *Pods) Listed() bool { return p.byUID != nil && p.podDir.err == nil }

// Exist reports whether the host has a kubelet's log folder.
func (p *Pods) Exist() bool { return !errors.Is(p.podDir.err, fs.ErrNotExist) }

// Err says why a folder could not be listed.
func (p *Pods) Err() error { return errors.Join(p.podDir.err, p.containerDir.err) }

// Learn replaces what was told before with the Kubernetes workloads among known.
func (p *Pods) Learn(known []Identity) {
	p.told = names{map[string]Pod{}, map[PodName]Pod{}, map[string]containerName{}}
	for _, id := range known {
		if id.Kind != Kubernetes {
			continue
		}
		pod := Pod{Namespace: id.Namespace, Name: id.Pod, UID: id.PodUID}
		p.told.byUID[pod.UID], p.told.byName[id.PodName()] = pod, pod
		if id.ContainerID != "" {
			p.told.byContainer[id.ContainerID] = containerName{id.PodName(), id.ContainerName}
		}
	}
}

// Find returns the pod of a Kubernetes workload, by UID if it has one, else by name.
func (p *Pods) Find(id Identity) (Pod, bool) {
	if pod, ok := p.told.find(id); ok {
		return pod, true
	}
	return p.find(id)
}

func (n *names) find(id Identity) (Pod, bool) {
	if id.PodUID != "" {
		pod, ok := n.byUID[id.PodUID]
		return pod, ok
	}
	pod, ok := n.byName[id.PodName()]
	return pod, ok
}

// Name fills in the pod and container names, and the pod's UID, as far as they are known.
func (p *Pods) Name(id Identity) Identity {
	if id.Kind != Kubernetes && id.Kind != Container {
		return id
	}
	// A private cgroup namespace can hide the pod, so a bare container may turn out to be in one.
	if name, ok := p.container(id.ContainerID); ok && id.ContainerName == "" {
		id.Kind, id.Namespace, id.Pod, id.ContainerName = Kubernetes, name.Namespace, name.Name, name.container
	}
	if pod, ok := p.Find(id); ok && id.Kind == Kubernetes {
		id.Namespace, id.Pod, id.PodUID = pod.Namespace, pod.Name, pod.UID
	}
	return id
}

func (p *Pods) container(id string) (containerName, bool) {
	if name, ok := p.byContainer[id]; ok {
		return name, true
	}
	if name, ok := p.told.byContainer[id]; ok {
		return name, true
	}
	for _, prefix := range p.cutShort {
		if strings.HasPrefix(id, prefix) {
			return p.byContainer[prefix], true
		}
	}
	return containerName{}, false
}
