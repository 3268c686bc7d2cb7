// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload

import (
	"cmp"
	"regexp"
	"strconv"
	"strings"
)

const (
	htcondor = "htcondor"

	uuidForm = `[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}`
	// pbsID is a number, an array index if it has one, and the server.
	pbsID = `(\d+(?:\[\d+\])?\.[\w.-]+)`
	// slurmTail is what Slurm makes below its scope under cgroup v2: a job, a step, then a task or slurmstepd's own place.
	slurmTail = `/(?:[^/]+_)?slurmstepd\.scope/(?:job_(\d+)|(s[0-9A-Z]{13}))(?:/step_(\w+)(?:/user/task_(\w+)|/(slurm))?)?`
)

// layout is how one manager names its cgroups.
type layout struct {
	pattern *regexp.Regexp
	// read takes the pattern's groups, from the first on.
	read func(groups []string) Cgroup
}

// anchored matches whole segments from the root on, because users name whatever lies below a cgroup that is theirs.
// Seen from a cgroup namespace, the root is some steps up.
func anchored(pattern string) *regexp.Regexp {
	return regexp.MustCompile(`^(?:/\.\.)*` + pattern + `(?:/|$)`)
}

// layouts are tried in order. Each owns the containers that are started within it.
var layouts = []layout{
	{anchored(`/slurm(?:_[^/]+)?/uid_(\d+)/job_(\d+)(?:/step_(\w+)(?:/task_(\w+))?)?`), slurmV1},
	{anchored(`(?:(?:/[^/]+\.slice)+|/\.\.)` + slurmTail), slurmV2},
	{anchored(`/[^/]+\.service/jobid/` + pbsID), batchJob("pbs")},
	{anchored(`/[^/]+\.service/jobs/(\d+)(?:\.\d+)?`), batchJob("pbs")},
	{anchored(`/pbspro\.slice/pbspro-` + pbsID + `\.slice`), batchJob("pbs")},
	{anchored(`/pbspro/` + pbsID), batchJob("pbs")},
	{anchored(`/torque/` + pbsID), batchJob("torque")},
	{anchored(`/lsf/[^/]+/job\.(\d+(?:\[\d+\])?)\.\d+\.\d+`), batchJob("lsf")},
	{anchored(`(?:/system\.slice(?:/[^/]+\.service)?)?/htcondor/[^/]*?_(slot\d[\w@.-]*?)(?:\.slice)?`), batchJob(htcondor)},
	{anchored(`/[^/]+\.slice/[^/]+-jobs\.slice(?:/[^/]+\.slice)?/[^/.]+\.(\d+(?:\.\d+)?)(?:[._-][^/]+)?\.scope`), batchJob("gridengine")},
	{anchored(`/UGE/(\d+\.\d+)`), batchJob("gridengine")},
	{anchored(`/nomad\.slice/(?:share|reserve)\.slice/((` + uuidForm + `)\.[\w.-]+)\.scope`), nomadTask},
	{anchored(`/nomad/((` + uuidForm + `)\.[\w.-]+)`), nomadTask},
	{anchored(`/ecs/([0-9a-f-]{32,36})/([0-9a-f]{64})`), ecsContainer("")},
	{anchored(`/ecstasks\.slice/ecstasks-([0-9a-f]{32})\.slice/docker-([0-9a-f]{64})\.scope`), ecsContainer("docker")},
	{anchored(`/lxc\.payload\.([\w.-]+)`), lxcGuest},
}

var unitEscape = regexp.MustCompile(`\\x(2d|5b|5d)`)

// matchLayout undoes systemd's escapes of the dash and the brackets, which job ids can have.
func matchLayout(path string) (Cgroup, bool) {
	path = unitEscape.ReplaceAllStringFunc(path, func(escape string) string {
		character, _ := strconv.Unquote(`"` + escape + `"`) // The pattern admits only valid ones.
		return character
	})
	for _, l := range layouts {
		if match := l.pattern.FindStringSubmatch(path); match != nil {
			return l.read(match[1:]), true
		}
	}
	return Cgroup{}, false
}

func slurmJob(idOrSLUID string) Identity {
	if strings.HasPrefix(idOrSLUID, "s") {
		return Identity{Kind: Slurm, SLUID: idOrSLUID}
	}
	return Identity{Kind: Slurm, JobID: idOrSLUID}
}

func slurmV1(groups []string) Cgroup {
	return Cgroup{UID: groups[0], Identity: slurmJob(groups[1]), Step: groups[2], Task: groups[3]}
}

func slurmV2(groups []string) Cgroup {
	return Cgroup{Identity: slurmJob(cmp.Or(groups[0], groups[1])), Step: groups[2], Task: cmp.Or(groups[3], groups[4])}
}

func batchJob(system string) func([]string) Cgroup {
	return func(groups []string) Cgroup {
		return Cgroup{Identity: Identity{Kind: Batch, Job: Job{Kind: system, ID: groups[0]}}}
	}
}

func nomadTask(groups []string) Cgroup {
	return Cgroup{Identity: Identity{Kind: Container, Runtime: "nomad", Name: groups[0], Job: Job{Kind: "nomad", ID: groups[1]}}}
}

func ecsContainer(runtime string) func([]string) Cgroup {
	return func(groups []string) Cgroup {
		return Cgroup{Identity: Identity{Kind: Container, Runtime: runtime, Job: Job{Kind: "ecs", ID: groups[0]}, ContainerID: groups[1]}}
	}
}

func lxcGuest(groups []string) Cgroup {
	return Cgroup{Identity: Identity{Kind: Container, Runtime: "lxc", Name: groups[0]}}
}
