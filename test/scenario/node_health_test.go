// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	nodeStatus = ".node.health.status"
	nodeIssue  = ".node.health.issue"
)

func nodeIs(state string) func(harness.Scrape) bool {
	return func(s harness.Scrape) bool { return s.Is(1, "node", nodeStatus, "hw.state="+state) }
}

func TestNodeIsAsWellAsItsWorstGPU(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100", "h100")}, "")
	s := r.Until("it is ok", nodeIs("ok"))
	s.Expect(0, "node", nodeIssue, ".health.reason=gpu_missing")
	s.Expect(0, "node", nodeIssue, ".health.reason=driver_down")

	r.Change(func(s *sim.Scenario) { s.GPUs[0].Fields = []sim.Field{{ID: 144, Value: 1}} })
	r.Until("it is degraded", nodeIs("degraded"))
	r.Change(func(s *sim.Scenario) { s.GPUs[1].Faults = []sim.Fault{{Function: "*", Action: "error", Argument: 4}} })
	r.Until("a GPU that may not be read leaves it without a verdict", func(s harness.Scrape) bool { return !s.Has("node", nodeStatus) })
	r.Change(func(s *sim.Scenario) { s.GPUs[0].Lost = true })
	r.Until("it has failed", nodeIs("failed"))
}

func TestGPUThatIsOnTheBusAndNotInTheDriverFailsTheNode(t *testing.T) {
	nodeGPUs := gpus("h100", "h100", "h100")
	nodeGPUs[1].Absent = true
	nodeGPUs[2].Absent = true
	nodeGPUs[2].BoundTo = "vfio-pci"
	r := startWithLogs(t, sim.Scenario{GPUs: nodeGPUs}, "health: {grace_period: 3s}")
	r.Until("it is ok at first", nodeIs("ok"))
	s := r.Until("it has failed", nodeIs("failed"))
	assert.Equal(t, []string{"gpu_missing"}, activeReasons(s, "node", nodeIssue))
	s.Expect(1, r.GPU(0), "hw.status", "hw.state=ok")
	e := r.Event(change, ".health.reason=gpu_missing")
	assert.Equal(t, "node", e.ID)
	assert.Contains(t, e.Body, "The node has failed: the driver lacks the GPU at 0000:1b:00.0. ")

	r.Change(func(s *sim.Scenario) { s.GPUs[1].Absent = false })
	r.Until("it is ok again", nodeIs("ok"))
}

func TestGPUsWithoutADriverFailTheNodeAfterTheGracePeriod(t *testing.T) {
	r := start(t, sim.Scenario{Driver: "none", GPUs: gpus("h100")}, "health: {grace_period: 3s}")
	r.Next().Absent("node", nodeStatus)
	s := r.Until("it has failed", nodeIs("failed"))
	assert.Equal(t, []string{"driver_down"}, activeReasons(s, "node", nodeIssue))

	r.Change(func(s *sim.Scenario) { s.Driver = "" })
	r.Until("it is ok", nodeIs("ok"))
}
