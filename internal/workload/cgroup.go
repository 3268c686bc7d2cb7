// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"cmp"
	"regexp"
	"strings"
)

// maxPath bounds what is kept of a path.
const maxPath = 512

// StepDaemonTask is the Task of slurmstepd's own cgroup.
const StepDaemonTask = "slurm"

var (
	podSegment       = regexp.MustCompile(`(?:^|-)pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|[0-9a-f]{32})(?:\.slice)?$`)
	containerSegment = regexp.MustCompile(`^(?:(cri-containerd|crio|docker|libpod|libpod-payload|nerdctl)-)?([0-9a-f]{64})(?:\.scope)?$`)
	yarnSegment      = regexp.MustCompile(`/(container_(?:e\d+_)?(\d+_\d+)_\d+_\d+)(?:/|$)`)
	slurmInPod       = regexp.MustCompile(slurmTail + `(?:/|$)`)
	userSlice        = anchored(`(?:/user\.slice)?/user-(\d+)\.slice`)
	// The first unit is the system's. Those below it are its own business.
	firstUnit = anchored(`(?:/[^/]+\.slice)*/([\w@:.\\-]+\.(?:service|scope))`)
)

var runtimes = map[string]string{
	"cri-containerd": "containerd", "nerdctl": "containerd", "crio": "cri-o", "docker": "docker", "libpod": "podman", "libpod-payload": "podman",
}

// precedence says which kind wins where hierarchies disagree. A scheduler's job owns the containers that it starts.
var precedence = map[Kind]int{Host: 0, Container: 1, YARN: 2, Batch: 3, Slurm: 4, Kubernetes: 5}

// Cgroup is what a process's cgroup paths say about it.
type Cgroup struct {
	Identity
	// UID is a numeric user id, where the path has one.
	UID string
	// Step is the Slurm step: a number, or batch, interactive or extern. Task is a task's number, or StepDaemonTask.
	Step, Task string
	// Path is systemd's, for a process that is the host's.
	Path string
}

// Unit returns the systemd unit of a process that is the host's, or nothing.
func (c *Cgroup) Unit() string {
	if match := firstUnit.FindStringSubmatch(c.Path); match != nil {
		return match[1]
	}
	return ""
}

// ParseCgroup reads the text of /proc/PID/cgroup. Every line counts: on hybrid hosts some name the runtime's service.
func ParseCgroup(text string) Cgroup {
	best := Cgroup{Identity: Identity{Kind: Host}}
	var unified, systemd string
	for line := range strings.Lines(text) {
		// The path can hold colons too.
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 {
			continue
		}
		path := strings.TrimSuffix(parts[2], " (deleted)")
		switch parts[1] {
		case "":
			unified = path
		case "name=systemd":
			systemd = path
		}
		found := parsePath(path)
		// Under cgroup v1, only some of Slurm's hierarchies go down to the task.
		saysMore := found.Kind == best.Kind && len(found.Step+found.Task) > len(best.Step+best.Task)
		if precedence[found.Kind] > precedence[best.Kind] || saysMore {
			best = found
		}
	}
	if best.Kind == Host {
		path := cmp.Or(systemd, unified)
		best = parsePath(path)
		best.Path = strings.Clone(path[:min(len(path), maxPath)])
	}
	return best
}

func parsePath(path string) Cgroup {
	id := parseContainerPath(path)
	if match := userSlice.FindStringSubmatch(path); match != nil {
		return ownedByUser(id, match[1])
	}
	if match := slurmInPod.FindStringSubmatch(path); match != nil && id.PodUID != "" {
		job := slurmV2(match[1:])
		id.Kind = Kubernetes
		id.InnerJob = cmp.Or(job.JobID, job.SLUID)
		return Cgroup{Identity: id, Step: job.Step, Task: job.Task}
	}
	if found, ok := matchLayout(path); ok {
		return found
	}
	if id.Kind == Kubernetes {
		return Cgroup{Identity: id}
	}
	id.PodUID = ""
	if match := yarnSegment.FindStringSubmatch(path); match != nil {
		id = Identity{Kind: YARN, YARNContainer: match[1], YARNApplication: "application_" + match[2]}
	}
	return Cgroup{Identity: id}
}

// ownedByUser believes no more of a path in a user's slice than that the user runs a container.
func ownedByUser(id Identity, uid string) Cgroup {
	if id.ContainerID == "" {
		return Cgroup{Identity: Identity{Kind: Host}, UID: uid}
	}
	return Cgroup{Identity: Identity{Kind: Container, ContainerID: id.ContainerID, Runtime: id.Runtime, UserID: uid}, UID: uid}
}

// parseContainerPath takes the first container below the first pod, else the first container. An id above the pod is
// a node that runs in a container; anything below is made by the tenant.
func parseContainerPath(path string) Identity {
	id := Identity{Kind: Host}
	var previous string
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == ':' }) {
		if m := podSegment.FindStringSubmatch(segment); m != nil && id.PodUID == "" {
			id.PodUID = strings.ReplaceAll(m[1], "_", "-")
		} else if m := containerSegment.FindStringSubmatch(segment); m != nil {
			runtime := cmp.Or(runtimes[m[1]], runtimes[previous])
			if id.PodUID != "" {
				return Identity{Kind: Kubernetes, PodUID: id.PodUID, ContainerID: m[2], Runtime: runtime}
			}
			if id.Kind == Host {
				id = Identity{Kind: Container, ContainerID: m[2], Runtime: runtime}
			}
		}
		previous = segment
	}
	return id
}
