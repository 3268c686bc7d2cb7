// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.opentelemetry.io/collector/pdata/pmetric"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestContainersGetTheirNamesAndNothingElseOfTheirFiles(t *testing.T) {
	t.Parallel()
	var containers []sim.Workload
	for i, name := range []string{"docker", "podman", "damaged"} {
		containers = append(containers, sim.Workload{Container: name, Processes: []sim.Process{{PID: 10 + i}}})
	}
	idOf := func(r *harness.Run, i int) string { return r.GPU(0) + "/container/" + containers[i].ContainerID() }
	for config, allowed := range map[string]bool{"read_container_names: true": true, "": false} {
		r := harness.New(t, sim.Scenario{GPUs: gpus("h100"), Workloads: containers})
		r.Write("var/lib/docker/containers/"+containers[0].ContainerID()+"/config.v2.json",
			`{"Name": "/lab-llm-1", "Config": {"Env": ["TOKEN=hunter2"], "Labels": {"com.docker.compose.project": "lab", "key": "hunter2"}}}`)
		r.Write("var/lib/containers/storage/overlay-containers/containers.json", fmt.Sprintf(`[{"id": %q, "names": ["whisper"]}]`, containers[1].ContainerID()))
		r.Write("var/lib/docker/containers/"+containers[2].ContainerID()+"/config.v2.json", `{"Config": {"Env": [hunter2`)
		s := r.InProcess(config).Settled()

		assert.Equal(t, allowed, s.Has(idOf(r, 0), info, "container.name=lab-llm-1", ".job.id=lab"))
		assert.Equal(t, allowed, s.Has(idOf(r, 1), info, "container.name=whisper"))
		s.Expect(1, idOf(r, 2), info, "container.name=")
		text, err := (&pmetric.JSONMarshaler{}).MarshalMetrics(s.Metrics)
		require.NoError(t, err)
		assert.NotContains(t, string(text)+r.Log(), "hunter2")
	}
}

func TestBatchJobAndWorkstationUserAreWorkloadsOfTheirOwn(t *testing.T) {
	pbs := sim.Workload{Cgroup: "/pbs_jobs.service/jobid/123[4].head", Processes: []sim.Process{{PID: 10, Load: load(0.2)}}}
	shell := sim.Workload{Processes: []sim.Process{{PID: 11, Load: load(0.4)}}}
	r := start(t, sim.Scenario{GPUs: gpus("h100"), Workloads: []sim.Workload{pbs, shell}}, "split_host: user")
	s := r.Settled()
	id := r.GPU(0) + "/pbs/123[4].head"
	s.Expect(0.2, id, compute, ".job.id=123[4].head", "user.name="+sim.UserName)
	assert.True(t, s.Resources[id].Has(".workload.kind=batch", ".job.kind=pbs"))
	s.Expect(0.4, r.GPU(0)+"/user/"+sim.UserName, compute, "user.name="+sim.UserName)
}

func TestSlowKubeletStillShowsWhatIsFree(t *testing.T) {
	holder := withAllocations(pod("a"), sim.Hold{})
	r := start(t, sim.Scenario{Kubelet: sim.Kubelet{IDs: "nvidia", Fault: "slow"}, GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{holder}}, "")
	r.Until("a GPU is free", func(s harness.Scrape) bool { return s.Is(0, r.GPU(1), ".allocation.share") })
	for range 4 {
		r.Next().Expect(0, r.GPU(1), ".allocation.share")
	}
}
