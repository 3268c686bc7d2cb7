// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package workload_test

import (
	"cmp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/workload"
)

const podUID = "0a1b2c3d-0000-4000-8000-00000000000a"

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
		assert.Equal(t, workload.Cgroup{UID: w.UID, Step: got.Step, Identity: workload.Identity{
			Kind: workload.Kind(strings.Replace(w.Kind, "none", "host", 1)), Runtime: w.Runtime, PodUID: w.PodUID, ContainerID: w.ContainerID,
			JobID: cmp.Or(w.JobID, w.SLUID), YARNContainer: w.YARNContainer, YARNApplication: w.YARNApplication,
		}}, got, c.Name)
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
		assert.Regexp(t, `^(host|(pod/[0-9a-f-]+|container)/[0-9a-f]{64}|(slurm|yarn)/\w+)$`, workload.ParseCgroup(text).Key())
	})
}
