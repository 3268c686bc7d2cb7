// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build integration

package integration

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/jobreport"
	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	jobsConfig = "{collection_interval: 1s, cluster_name: lab, read_environ: true, kubernetes: {watch_pods: %t}}"
	// GPM's ids of SM and tensor activity. The stand-in's own tensor activity is 0.6 of the load.
	gpmSM     = 2
	gpmTensor = 5
)

// rank is one pod of a job, on two GPUs.
func rank(namespace, pod string, firstGPU int, load float64) sim.Workload {
	w := container(namespace, pod)
	for gpu := firstGPU; gpu < firstGPU+2; gpu++ {
		w.Holds = append(w.Holds, sim.Hold{GPU: gpu})
		w.Processes = append(w.Processes, sim.Process{PID: 100 + gpu, GPU: gpu, MemoryMiB: 60 << 10, Load: sim.Load{Share: load}})
	}
	return w
}

// batchJob holds some GPUs, and puts a load on the first few.
func batchJob(id string, gpus []int, gibibytes int, loads ...float64) sim.Workload {
	list := strings.Trim(strings.ReplaceAll(fmt.Sprint(gpus), " ", ","), "[]")
	w := sim.Workload{SlurmJob: id, SlurmStep: "batch", Environment: []string{"SLURM_JOB_ID=" + id, "SLURM_JOB_ACCOUNT=physics", "SLURM_JOB_GPUS=" + list}}
	for i, load := range loads {
		w.Processes = append(w.Processes, sim.Process{PID: 100 + gpus[i], GPU: gpus[i], MemoryMiB: gibibytes << 10, Load: sim.Load{Share: load}})
	}
	return w
}

const (
	pyTorchPod = `{"metadata": {"labels": {"training.kubeflow.org/job-name": "llm"}, "ownerReferences": [{"kind": "PyTorchJob", "name": "llm", "controller": true}]}}`
	jobSetPod  = `{"metadata": {"labels": {"jobset.sigs.k8s.io/jobset-name": "llm"}, "ownerReferences": [{"kind": "Job", "name": "llm-workers-0", "controller": true}]}}`
)

// impatientRules are the shipped ones, with seconds for the alerts' minutes.
func impatientRules(t *testing.T) string {
	text, err := os.ReadFile(fixture.Path(t, "deploy/prometheus/jobs.yaml"))
	require.NoError(t, err)
	path := filepath.Join(t.TempDir(), "jobs.yaml")
	require.NoError(t, os.WriteFile(path, regexp.MustCompile(`for: (\d+)m`).ReplaceAll(text, []byte("for: ${1}s")), 0o600))
	return path
}

func (c *cluster) doctorJob(arguments ...string) (output string, status int) {
	cmd := exec.CommandContext(c.t.Context(), fixture.Built(c.t, "gpu-doctor"), slices.Concat([]string{"job"}, arguments, []string{"--prometheus", "http://" + c.address})...)
	out, _ := cmd.CombinedOutput() // The exit status is returned.
	return string(out), cmd.ProcessState.ExitCode()
}

func (c *cluster) report(arguments ...string) *jobreport.Report {
	c.t.Helper()
	table, _ := c.doctorJob(arguments...)
	c.t.Log("\n" + table)
	output, status := c.doctorJob(append(arguments, "--output", "json")...)
	require.Zero(c.t, status, output)
	var r jobreport.Report
	require.NoError(c.t, json.Unmarshal([]byte(output), &r))
	return &r
}

// expectJob takes each GPU's load. An H100 draws 100 W, and 600 W more when it is busy.
func expectJob(t *testing.T, r *jobreport.Report, seconds, gibibytes float64, loads ...float64) {
	t.Helper()
	require.Len(t, r.GPUs, len(loads))
	var busy float64
	for i, load := range loads {
		busy += load
		assert.InDelta(t, load, r.GPUs[i].Busy.V, 0.02*max(load, 0.01), "%s, GPU %d", r.ID, i)
	}
	gpus := float64(len(loads))
	assert.InEpsilon(t, seconds, r.End.Sub(r.Start).Seconds(), 0.02, r.ID)
	assert.InEpsilon(t, gpus*seconds, r.Held.V, 0.02, r.ID)
	assert.InEpsilon(t, busy*seconds, r.Used.V, 0.02, r.ID)
	assert.InEpsilon(t, (100*gpus+600*busy)*seconds, r.Joules.V, 0.02, r.ID)
	assert.Less(t, r.Unmeasured.V, 0.02*r.Held.V, r.ID)
	assert.Equal(t, gibibytes*(1<<30), r.MemoryPeak.V, r.ID)
}

// startJobNodes returns two nodes of Kubernetes and two of Slurm, with four GPUs each.
func startJobNodes(c *cluster) (nodes []*harness.Collector, servers []*harness.APIServer) {
	for i, name := range []string{"kube-1", "kube-2", "hpc-1", "hpc-2"} {
		scenario := sim.Scenario{Name: name, GPUs: slices.Repeat([]sim.GPU{{Model: "h100"}}, 4)}
		isKubernetes := i < 2
		if isKubernetes {
			scenario.Kubelet.IDs = "nvidia"
		}
		node := c.newNode(harness.New(c.t, scenario))
		if isKubernetes {
			servers = append(servers, node.APIServer())
			node.Environment = append(node.Environment, servers[i].Environment...)
		}
		nodes = append(nodes, node.Start(fmt.Sprintf(jobsConfig, isKubernetes)))
	}
	c.expect(16, 0, "count(nvidia_gpu_sm_utilization_ratio)")
	return nodes, servers
}

func TestJobsGetTheRightReportsAndAlerts(t *testing.T) {
	c := startCluster(t, false, "rule_files: ["+impatientRules(t)+"]", "")
	nodes, servers := startJobNodes(c)
	for i, server := range servers {
		healthy := rank("vision", fmt.Sprint("llm-worker-", i), 0, 0.9)
		stalling := rank("speech", fmt.Sprint("llm-workers-0-", i), 2, 0.9)
		server.Put(healthy, pyTorchPod)
		server.Put(stalling, jobSetPod)
		nodes[i].Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{healthy, stalling} })
	}
	nodes[2].Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{batchJob("4711", []int{0, 1, 2, 3}, 8, 0.6)} })
	nodes[3].Change(func(s *sim.Scenario) {
		s.Workloads = []sim.Workload{batchJob("4712", []int{0, 1, 2, 3}, 40, 0.9, 0.9, 0.9, 0.9)}
		s.GPUs[2].Values = map[string]float64{"throttle": 0x40, "sm_clock": 1200, "max_sm_clock": 1980}
	})
	began := time.Now()

	time.Sleep(60 * time.Second)
	nodes[3].Change(func(s *sim.Scenario) { s.GPUs[1].Xids = []sim.Xid{{Code: 31, Count: 2}} })
	for _, node := range nodes[:2] { // Its GPUs spin as they wait. The stand-in's energy counter goes on as before.
		node.Change(func(s *sim.Scenario) {
			for gpu := 2; gpu < 4; gpu++ {
				s.GPUs[gpu].GPM = map[int]float64{gpmSM: 15, gpmTensor: 0}
				s.GPUs[gpu].Values = map[string]float64{"power": 150_000}
			}
		})
	}
	time.Sleep(60 * time.Second)
	assert.True(t, c.report("4712").Running)
	for _, node := range nodes {
		node.Change(func(s *sim.Scenario) { s.Workloads = nil })
	}
	seconds := time.Since(began).Seconds()
	time.Sleep(5 * time.Second)

	message, status := c.doctorJob("llm")
	assert.Equal(t, 1, status)
	assert.Contains(t, message, "--kind jobset --namespace speech; or --cluster lab --kind pytorchjob --namespace vision")
	message, _ = c.doctorJob(`4711"} or up{a!="`)
	assert.Contains(t, message, "has been on a GPU in the last 15d")

	healthy := c.report("llm", "--namespace", "vision")
	expectJob(t, healthy, seconds, 60, 0.9, 0.9, 0.9, 0.9)
	assert.InEpsilon(t, 0.9*0.6, healthy.GPUs[0].FLOP.V, 0.02)
	assert.Equal(t, 2, healthy.Nodes)
	assert.False(t, healthy.Running)
	assert.Empty(t, healthy.Advice)

	stalled := c.report("llm", "--kind", "jobset")
	expectJob(t, stalled, seconds, 60, 0.9, 0.9, 0.9, 0.9)
	assert.InDelta(t, 0.9*0.6/2, stalled.GPUs[0].Tensor.V, 0.02)

	wasteful := c.report("4711")
	expectJob(t, wasteful, seconds, 8, 0.6, 0, 0, 0)
	assert.Equal(t, []string{"3 of its 4 GPUs did next to no work. Ask for fewer, or check that the program is set to use them all."}, wasteful.Advice)

	throttled := c.report("4712")
	expectJob(t, throttled, seconds, 40, 0.9, 0.9, 0.9, 0.9)
	assert.Equal(t, []jobreport.Xid{{Code: 31, Count: 2}}, throttled.GPUs[1].Xids)
	assert.Equal(t, "hw_thermal", throttled.GPUs[2].Throttling[0].Reason)
	assert.InEpsilon(t, 0.9*0.6*1200/1980, throttled.GPUs[2].FLOP.V, 0.02)
	assert.Len(t, throttled.Advice, 2)

	const fired = `max_over_time(ALERTS{alertstate="firing"%s}[10m])`
	c.expect(5, 0, "count("+fmt.Sprintf(fired, "")+")")
	c.expect(4, 0, "count("+fmt.Sprintf(fired, `, alertname="GPUJobStalled", k8s_namespace_name="speech", nvidia_gpu_job_id="llm"`)+")")
	c.expect(1, 0, fmt.Sprintf(fired, `, alertname="GPUJobStraggler", nvidia_gpu_job_id="4712", hw_id="`+nodes[3].GPU(2)+`"`))
}
