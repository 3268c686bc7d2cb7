// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"regexp"
	"strings"
)

var (
	podSegment       = regexp.MustCompile(`(?:^|-)pod([0-9a-f]{8}(?:[-_][0-9a-f]{4}){3}[-_][0-9a-f]{12}|[0-9a-f]{32})(?:\.slice)?$`)
	containerSegment = regexp.MustCompile(`^(?:(cri-containerd|crio|docker|libpod|nerdctl)-)?([0-9a-f]{64})(?:\.scope)?$`)
	// The Slurm patterns are anchored, because users can make folders of any name inside their own slices.
	slurmV1     = regexp.MustCompile(`^(?:/\.\.)*/slurm(?:_[^/]+)?/uid_(\d+)/job_(\d+)(?:/step_(\w+))?(?:/|$)`)
	slurmV2     = regexp.MustCompile(`^(?:(?:/\.\.)*/system\.slice|(?:/\.\.)+)/(?:[^/]+_)?slurmstepd\.scope/(?:job_(\d+)|(s[0-9A-Z]{13}))(?:/step_(\w+))?(?:/|$)`)
	yarnSegment = regexp.MustCompile(`/(container_(?:e\d+_)?(\d+_\d+)_\d+_\d+)(?:/|$)`)
)

var runtimes = map[string]string{
	"cri-containerd": "containerd", "nerdctl": "containerd", "crio": "cri-o", "docker": "docker", "libpod": "podman",
}

// precedence says which kind wins where hierarchies disagree. A scheduler's job owns the containers that it starts.
var precedence = map[Kind]int{Host: 0, Container: 1, YARN: 2, Slurm: 3, Kubernetes: 4}

// Cgroup is what a process's cgroup paths say about it.
type Cgroup struct {
	Identity
	// UID is the Slurm job's numeric user id, which only cgroup v1 paths hold.
	UID string
	// Step is the Slurm step: a number, or batch, interactive or extern.
	Step string
}

// ParseCgroup reads the text of /proc/PID/cgroup. Every line counts: on hybrid hosts some name the runtime's service.
func ParseCgroup(text string) Cgroup {
	best := Cgroup{Identity: Identity{Kind: Host}}
	for line := range strings.Lines(text) {
		// The path can hold colons too.
		parts := strings.SplitN(strings.TrimSpace(line), ":", 3)
		if len(parts) < 3 {
			continue
		}
		found := parsePath(strings.TrimSuffix(parts[2], " (deleted)"))
		if precedence[found.Kind] > precedence[best.Kind] {
			best = found
		}
	}
	return best
}

func parsePath(path string) Cgroup {
	if m := slurmV1.FindStringSubmatch(path); m != nil {
		return Cgroup{Identity: Identity{Kind: Slurm, JobID: m[2]}, UID: m[1], Step: m[3]}
	}
	if m := slurmV2.FindStringSubmatch(path); m != nil {
		return Cgroup{Identity: Identity{Kind: Slurm, JobID: m[1] + m[2]}, Step: m[3]}
	}
	id := parseContainerPath(path)
	mayBeYARN := id.Kind != Kubernetes && !strings.Contains(path, "/user.slice/")
	if m := yarnSegment.FindStringSubmatch(path); m != nil && mayBeYARN {
		id = Identity{Kind: YARN, YARNContainer: m[1], YARNApplication: "application_" + m[2]}
	}
	return Cgroup{Identity: id}
}

// parseContainerPath takes the first container below the first pod, else the first container. An id above the pod is
// a node that runs in a container; anything below is made by the tenant.
func parseContainerPath(path string) Identity {
	id := Identity{Kind: Host}
	var podUID, previous string
	for segment := range strings.FieldsFuncSeq(path, func(r rune) bool { return r == '/' || r == ':' }) {
		if m := podSegment.FindStringSubmatch(segment); m != nil && podUID == "" {
			podUID = strings.ReplaceAll(m[1], "_", "-")
		} else if m := containerSegment.FindStringSubmatch(segment); m != nil {
			runtime := runtimes[m[1]]
			if runtime == "" {
				runtime = runtimes[previous]
			}
			if podUID != "" {
				return Identity{Kind: Kubernetes, PodUID: podUID, ContainerID: m[2], Runtime: runtime}
			}
			if id.Kind == Host {
				id = Identity{Kind: Container, ContainerID: m[2], Runtime: runtime}
			}
		}
		previous = segment
	}
	return id
}
