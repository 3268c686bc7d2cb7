// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const podUID = "0a1b2c3d-0000-4000-8000-00000000000a"

const usersOwn = "/user.slice/user-1000.slice/user@1000.service"

var idA, idB = strings.Repeat("a", 64), strings.Repeat("b", 64)

func TestCgroupsOfRealHosts(t *testing.T) {
	file := fixture.ReadJSON[struct {
		Cases []struct {
			Name, Content string
			Want          struct {
				Kind, Runtime, UID, SLUID string
				PodUID                    string `json:"pod_uid"`
				ContainerID               string `json:"container_id"`
				JobID                     string `json:"job_id"`
				YARNContainer             string `json:"yarn_container_id"`
				YARNApplication           string `json:"yarn_application_id"`
			}
		}
	}](t, fixture.External(t, "cgroups.json"))
	require.NotEmpty(t, file.Cases)
	for _, c := range file.Cases {
		w := c.Want
		got := workload.ParseCgroup(c.Content)
		assert.Equal(t, w.Kind == "slurm" && strings.Contains(c.Content, "/step_"), got.Step != "", c.Name)
		if w.Kind == "slurm" {
			assert.Equal(t, w.UID, got.UID, c.Name)
		}
		assert.Equal(t, workload.Identity{
			Kind: workload.Kind(strings.Replace(w.Kind, "none", "host", 1)), Runtime: w.Runtime, PodUID: w.PodUID, ContainerID: w.ContainerID,
			JobID: w.JobID, SLUID: w.SLUID, YARNContainer: w.YARNContainer, YARNApplication: w.YARNApplication,
			Job: got.Job, UserID: got.UserID, // The file has neither.
		}, got.Identity, c.Name)
	}
}

var cgroupKeys = map[string]string{
	"0::/kubepods/pod" + podUID + "/" + idA: "pod/" + podUID + "/" + idA,
	// A tenant cannot pass for another by making cgroups inside its own.
	"0::/kubepods/pod" + podUID + "/" + idA + "/docker/" + idB:                       "pod/" + podUID + "/" + idA,
	"0::/kubepods/pod" + podUID + "/" + idA + "/system.slice/slurmstepd.scope/job_1": "pod/" + podUID + "/" + idA,
	"0::/user.slice/user-7.slice/container_1_2_03_000004":                            "host",
	"0::/system.slice/crio-conmon-" + idA + ".scope":                                 "host",
	"0::/system.slice/docker-" + idA + ".scope (deleted)":                            "container/" + idA,
	"4:cpu:/docker/" + idA + "\n3:devices:/slurm_n1/uid_5/job_9/step_0":              "slurm/9",
	"0::/../../slurmstepd.scope/job_12/step_batch":                                   "slurm/12",
	"2:cpu:/yarn/container_e17_1410901177871_0001_01_000005/" + idA:                  "yarn/container_e17_1410901177871_0001_01_000005",
	"garbage": "host",

	"0::/hpc.slice/slurmstepd.scope/job_42/step_0/user/task_0":                                       "slurm/42",
	"0::" + usersOwn + "/hpc.slice/slurmstepd.scope/job_42/step_0/user/task_0":                       "host",
	"0::" + usersOwn + "/kubepods/pod" + podUID + "/" + idA:                                          "container/" + idA,
	"0::" + usersOwn + "/pbs_jobs.service/jobid/1.a":                                                 "host",
	"0::/docker/" + idA + "/lsf/c/job.42.1.2":                                                        "container/" + idA,
	"3:cpu:/pbs_jobs.service/jobid/123.pbs-a.example":                                                "pbs/123.pbs-a.example",
	"3:cpu:/site.service/jobid/123[4].head/docker/" + idA:                                            "pbs/123[4].head",
	`3:cpu:/pbspro.slice/pbspro-123\x5b4\x5d.head\x2da.slice`:                                        "pbs/123[4].head-a",
	"3:cpu:/pbspro/123.head":                                                                         "pbs/123.head",
	"0::/pbs_jobs.service/jobs/123.1/3":                                                              "pbs/123",
	"3:cpu:/torque/77.head/R0.t0":                                                                    "torque/77.head",
	"0::/lsf/cluster1/job.42[2].3107.1700000000/leaf":                                                "lsf/42[2]",
	"3:cpu:/htcondor/condor_var_lib_condor_execute_slot1_10@gpu133\n0::/system.slice/condor.service": "htcondor/slot1_10@gpu133",
	"0::/system.slice/htcondor/_scratch_slot1_2@n1.example.slice/_scratch_slot1_2@n1.example.scope":  "htcondor/slot1_2@n1.example",
	"0::/ocs8012.slice/ocs8012-jobs.slice/ocs8012.15.scope":                                          "gridengine/15",
	"0::/ocs8012.slice/ocs8012-jobs.slice/ocs8012.15.3.scope":                                        "gridengine/15.3",
	"0::/ocs8012.slice/ocs8012-jobs.slice/ocs8012-jobs-15.slice/ocs8012.15.master.scope":             "gridengine/15",
	"3:cpu:/UGE/15.1":                                                    "gridengine/15.1",
	"3:cpu:/nomad/" + podUID + ".train":                                  "nomad/" + podUID + ".train",
	"0::/nomad.slice/share.slice/" + podUID + ".train.scope":             "nomad/" + podUID + ".train",
	"0::/lxc.payload.guest/system.slice/docker-" + idA + ".scope":        "lxc/guest",
	"0::/lxc.monitor.guest":                                              "host",
	"0::/system.slice/web.service/libpod-payload-" + idA:                 "container/" + idA,
	"0::/machine.slice/libpod-conmon-" + idA + ".scope":                  "host",
	"0::/kubepods/pod" + podUID + "/system.slice/slurmstepd.scope/job_1": "pod/" + podUID + "/",
}

func TestECSContainerIsPartOfItsTask(t *testing.T) {
	task := strings.Repeat("c", 32)
	for _, path := range []string{"/ecs/" + task + "/" + idA, "/ecstasks.slice/ecstasks-" + task + ".slice/docker-" + idA + ".scope"} {
		got := workload.ParseCgroup("0::" + path)
		assert.Equal(t, workload.Job{Kind: "ecs", ID: task}, got.Job)
		assert.Equal(t, idA, got.ContainerID)
	}
}

func TestUnitIsTheOneThatTheSystemStarted(t *testing.T) {
	for text, want := range map[string]string{
		"0::/system.slice/ml.slice/ollama.service":                     "ollama.service",
		"0::/user.slice/user-7.slice/session-3.scope":                  "session-3.scope",
		"0::" + usersOwn + "/app.slice/ollama.service":                 "user@1000.service",
		"3:cpu:/\n1:name=systemd:/system.slice/a.service\n0::/b.scope": "a.service",
		"0::/": "",
	} {
		cgroup := workload.ParseCgroup(text)
		assert.Equal(t, want, cgroup.Unit(), text)
	}
}

func TestCgroupKeys(t *testing.T) {
	for text, want := range cgroupKeys {
		assert.Equal(t, want, workload.ParseCgroup(text).Key(), text)
	}
}

func FuzzCgroup(f *testing.F) {
	for text := range cgroupKeys {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		// Whatever a tenant calls its cgroups, the key is fit to be part of a resource's id.
		assert.Regexp(t, `^(host|pod/[0-9a-f-]+/[0-9a-f]*|[a-z]+/[\w@.\[\]-]+)$`, workload.ParseCgroup(text).Key())
	})
}
