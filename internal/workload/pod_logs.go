// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"errors"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

const maxLogEntries = 100_000

// PodLogs learns the names of pods and containers from the listings of the kubelet's log folders. It reads no log.
type PodLogs struct {
	podDir, containerDir watchedFolder
	listing              Listing
}

// NewPodLogs returns a PodLogs for the host that is mounted at root.
func NewPodLogs(root string) *PodLogs {
	return &PodLogs{
		podDir:       watchedFolder{path: host.Path{Root: root, Name: "/var/log/pods"}},
		containerDir: watchedFolder{path: host.Path{Root: root, Name: "/var/log/containers"}},
	}
}

// Paths returns the two folders.
func (p *PodLogs) Paths() []string {
	return []string{p.podDir.path.String(), p.containerDir.path.String()}
}

// Read lists the folders again if they have changed. If one cannot be read, its last listing stays in use.
func (p *PodLogs) Read() Listing {
	if entries, changed := p.podDir.list(); changed {
		p.listing.pods = indexPods(entries, p.listing.pods)
	}
	if entries, changed := p.containerDir.list(); changed {
		p.listing.containers = indexContainers(entries)
	}
	p.listing.Complete = p.podDir.err == nil
	p.listing.HasKubelet = !errors.Is(p.podDir.err, fs.ErrNotExist)
	p.listing.Err = errors.Join(p.podDir.err, p.containerDir.err)
	return p.listing
}

// watchedFolder is a folder that is listed again only when it has changed.
type watchedFolder struct {
	path host.Path
	// modified is its time at the last listing, or zero if it must be listed again.
	modified time.Time
	err      error
}

func (f *watchedFolder) list() (entries []fs.DirEntry, changed bool) {
	path := f.path.Resolve()
	info, err := os.Stat(path)
	if err == nil && info.ModTime().Equal(f.modified) {
		return nil, false
	}
	if err == nil {
		entries, err = host.ReadDir(path, maxLogEntries)
	}
	f.err = err
	f.modified = time.Time{}
	// File times are coarse, so a folder that has just changed can change again under the same time.
	if err == nil && time.Since(info.ModTime()) > time.Second {
		f.modified = info.ModTime()
	}
	return entries, err == nil
}

// indexPods reads names of the form NAMESPACE_POD_UID.
func indexPods(entries []fs.DirEntry, before podIndex) podIndex {
	index := newPodIndex()
	for _, entry := range entries {
		parts := strings.Split(strings.ToValidUTF8(entry.Name(), "?"), "_")
		if len(parts) != 3 {
			continue
		}
		pod, known := before.byUID[parts[2]]
		if !known {
			pod = Pod{Namespace: parts[0], Name: parts[1], UID: parts[2]}
			if info, err := entry.Info(); err == nil {
				pod.Created = info.ModTime()
			}
		}
		index.add(pod)
	}
	return index
}

// indexContainers reads names of the form POD_NAMESPACE_CONTAINER-ID.log.
func indexContainers(entries []fs.DirEntry) containerIndex {
	index := make(containerIndex, len(entries))
	for _, entry := range entries {
		name := strings.TrimSuffix(entry.Name(), ".log")
		parts := strings.Split(strings.ToValidUTF8(name, "?"), "_")
		if len(parts) != 3 {
			continue
		}
		dash := strings.LastIndexByte(parts[2], '-')
		id := parts[2][dash+1:]
		isID := len(id) >= shortestID && strings.Trim(id, "0123456789abcdef") == ""
		if dash > 0 && isID {
			index.add(namedContainer{id: id, pod: PodName{Namespace: parts[1], Name: parts[0]}, name: parts[2][:dash]})
		}
	}
	return index
}
