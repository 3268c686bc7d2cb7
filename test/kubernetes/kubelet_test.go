// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

//go:build kubernetes

package kubernetes

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestPodHoldsItsGPUUntilItIsDeleted(t *testing.T) {
	withAndWithoutWatch(t, func(t *testing.T, run *harness.Run) {
		held := run.GPU(0)
		free := run.GPU(1)
		offer(t, wholeGPU, held, free)
		trainer := pod{name: "trainer", limits: map[string]int{wholeGPU: 1}}.run(t)

		untilHeld(run, trainer, held)
		s := run.Settled()
		assert.Equal(t, []string{trainer.on(held)}, workloads(s))
		expectWorkload(t, s, trainer, held, "exclusive", "kubelet")
		s.Expect(1, trainer.on(held), ".workload.allocation.share")
		s.Expect(0, trainer.on(held), ".workload.memory.usage")
		assert.InDelta(t, busyShare, s.Value(trainer.on(held), ".workload.compute.utilization"), 0.02)
		s.Expect(1, held, ".allocation.share")
		s.Expect(0, free, ".allocation.share")

		trainer.delete(t)
		s = run.Until("the workload has ended", func(s harness.Scrape) bool { return len(workloads(s)) == 0 })
		s.Expect(0, held, ".allocation.share")
	})
}

func TestTimeSlicedShareIsReplicasHeldOverReplicasOffered(t *testing.T) {
	run := simulateGPUs(t)
	gpu := run.GPU(1)
	offer(t, sharedGPU, replicas(gpu, "::", 4)...)
	small := pod{name: "small", limits: map[string]int{sharedGPU: 1}}.run(t)
	large := pod{name: "large", limits: map[string]int{sharedGPU: 2}}.run(t)
	run.Collector("")

	s := untilHeld(run, large, gpu)
	assert.ElementsMatch(t, []string{small.on(gpu), large.on(gpu)}, workloads(s))
	expectWorkload(t, s, small, gpu, "time_slicing", "kubelet")
	expectWorkload(t, s, large, gpu, "time_slicing", "kubelet")
	s.Expect(1.0/4, small.on(gpu), ".workload.allocation.share")
	s.Expect(2.0/4, large.on(gpu), ".workload.allocation.share")
	s.Expect(3.0/4, gpu, ".allocation.share")
}

func TestAllocationTimeOutlastsAKubeletRestart(t *testing.T) {
	withAndWithoutWatch(t, func(t *testing.T, run *harness.Run) {
		const allocationTime = ".workload.allocation.time"
		n := theNode(t)
		gpu := run.GPU(0)
		devices := offer(t, wholeGPU, gpu, run.GPU(1))
		trainer := pod{name: "trainer", limits: map[string]int{wholeGPU: 1}}.run(t)
		id := trainer.on(gpu)
		untilHeld(run, trainer, gpu)
		before := run.Settled()
		require.Positive(t, before.Value(id, allocationTime))

		require.NoError(t, n.kubelet.stop())
		// The collector must find the kubelet gone. Its scrapes queue up, and are checked below.
		time.Sleep(6 * time.Second)
		require.NoError(t, n.startKubelet())
		devices.register(t)

		// Only the new kubelet knows of this pod, so it shows that the collector has connected again.
		late := pod{name: "late", limits: map[string]int{wholeGPU: 1}}.run(t)
		after := run.Until("the new kubelet's pod is there", func(s harness.Scrape) bool {
			require.True(t, s.Has(id, allocationTime), "the workload was gone %v after the kubelet stopped", s.Time.Sub(before.Time))
			return s.Has(late.on(run.GPU(1)), allocationTime)
		})
		assert.Equal(t, before.Select(id, allocationTime)[0].Start, after.Select(id, allocationTime)[0].Start)
		assert.InDelta(t, 1, after.Rate(before, id, allocationTime), 0.05, "a whole GPU is held for one second each second")
	})
}
