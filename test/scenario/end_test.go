// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestRecordOfAWorkloadsEndEqualsItsLastDataPoints(t *testing.T) {
	job := withAllocations(pod("job", sim.Process{PID: 10, MemoryMiB: 300, Load: load(0.5)}), sim.Hold{})
	r := startWithLogs(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100"), Workloads: []sim.Workload{job}}, "")
	id := harness.Pod(r.GPU(0), job)
	r.Settled().Expect(0.3, id, ".workload.flop.utilization", ".job.id=job")
	r.Change(func(s *sim.Scenario) { s.Workloads[0].Processes[0].MemoryMiB = 100 })
	last := r.After(12 * time.Second) // Its means include the last interval, in part of which it was gone.
	last.Expect(300*mib, id, ".workload.memory.peak")

	r.Change(func(s *sim.Scenario) { s.Workloads = nil })
	for s := r.Next(); s.Has(id, heldTime); s = r.Next() {
		last = s
	}
	e := r.Event(".workload.end")
	assert.Equal(t, id, e.ID)
	for _, name := range []string{heldTime, ".workload.compute.time", ".workload.unmeasured.time", energy, ".workload.memory.peak"} {
		assert.Equal(t, last.Value(id, name), e.Attributes.Number(name), name)
	}
	assert.InEpsilon(t, last.Value(id, heldTime), e.Attributes.Number(".workload.duration"), 0.01)
	assert.InEpsilon(t, 0.45, e.Attributes.Number(".workload.sm.utilization"), 0.1)
	assert.InEpsilon(t, 0.3, e.Attributes.Number(".workload.flop.utilization"), 0.1)

	// The same pod again is another workload, which a shutdown does not end.
	r.Change(func(s *sim.Scenario) { s.Workloads = []sim.Workload{job} })
	r.Settled()
	r.Stop()
	require.Len(t, r.Events(".workload.end"), 1)
}

func TestFLOPUseIsAWorkloadsOnlyWhereItIsAloneAndThereIsGPM(t *testing.T) {
	scenario := sim.Scenario{GPUs: []sim.GPU{{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}}}, {Model: "h100"}, {Model: "a100"}}}
	scenario.Workloads = []sim.Workload{
		pod("part", sim.Process{PID: 10, Instance: 1, Load: load(0.5)}),
		pod("a", sim.Process{PID: 11, GPU: 1, Load: load(0.2)}),
		pod("b", sim.Process{PID: 12, GPU: 1, Load: load(0.2)}),
		pod("old", sim.Process{PID: 13, GPU: 2, Load: load(0.5)}),
	}
	r := start(t, scenario, "")
	s := r.Settled()
	s.Expect(0.3, r.GPU(0)+"/gi1", ".mig.flop.utilization")
	s.Expect(0.3, "", ".workload.flop.utilization")
}
