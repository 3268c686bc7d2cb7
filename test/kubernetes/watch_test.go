// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestOnlyChosenPodLabelsBecomeAttributes(t *testing.T) {
	run := simulateGPUs(t)
	gpu := run.GPU(0)
	offer(t, wholeGPU, gpu)
	collectAs(run, shippedAccount(t))
	// The collector has listed the pods by now, so this one can reach it only through the watch.
	run.Settled()
	trainer := pod{name: "trainer", limits: map[string]int{wholeGPU: 1}, labels: map[string]string{"team": "vision", "tier": "batch"}}.run(t)

	s := run.Until("the pod has its label", func(s harness.Scrape) bool { return s.Resources[trainer.on(gpu)].Has("k8s.pod.label.team=vision") })
	assert.NotContains(t, s.Resources[trainer.on(gpu)], "k8s.pod.label.tier")
	assert.NotContains(t, run.Log(), "forbidden")
}

func TestHAMiAnnotationGivesTheGPUAndLimitsWithNoProcess(t *testing.T) {
	run := simulateGPUs(t)
	// HAMi's scheduler chooses the GPU. The id that the kubelet hands out may be another GPU's, as it is here.
	other := run.GPU(0)
	gpu := run.GPU(1)
	offer(t, wholeGPU, append(replicas(other, "-", 10), replicas(gpu, "-", 10)...)...)
	notebook := pod{
		name: "notebook", limits: map[string]int{wholeGPU: 1},
		annotations: map[string]string{"hami.io/vgpu-devices-allocated": gpu + ",NVIDIA,4096,30:;"},
	}.run(t)
	collectAs(run, shippedAccount(t))

	id := notebook.on(gpu)
	s := run.Until("the xGPU is there", func(s harness.Scrape) bool { return s.Has(id, ".workload.memory.limit") })
	assert.Equal(t, []string{id}, workloads(s))
	expectWorkload(t, s, notebook, gpu, "xgpu", "hami")
	s.Expect(4096<<20, id, ".workload.memory.limit")
	s.Expect(0.3, id, ".workload.compute.limit")

	notebook.delete(t)
	run.Until("the xGPU has ended", func(s harness.Scrape) bool { return len(workloads(s)) == 0 })
}
