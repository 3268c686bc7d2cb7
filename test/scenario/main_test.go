// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"testing"

	"go.uber.org/goleak"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	mib = 1 << 20
	gib = 1 << 30

	general = "hw.gpu.task=general"

	compute  = ".workload.compute.utilization"
	memory   = ".workload.memory.usage"
	share    = ".workload.allocation.share"
	heldTime = ".workload.allocation.time"
	energy   = ".workload.energy"
	info     = ".workload.info"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// start makes the test parallel, so each test can call it once.
func start(t *testing.T, scenario sim.Scenario, config string) *harness.Run {
	t.Helper()
	t.Parallel()
	return harness.New(t, scenario).InProcess(config)
}

func gpus(models ...string) (list []sim.GPU) {
	for _, model := range models {
		list = append(list, sim.GPU{Model: model})
	}
	return list
}

func load(share float64) sim.Load { return sim.Load{Share: share} }

// pod is the container "main" of a pod in the namespace "ml".
func pod(name string, processes ...sim.Process) sim.Workload {
	return sim.Workload{Namespace: "ml", Pod: name, Container: "main", Processes: processes}
}

func withXGPUs(w sim.Workload, xgpus ...sim.Slice) sim.Workload {
	w.Slices = xgpus
	return w
}

func withAllocations(w sim.Workload, allocations ...sim.Hold) sim.Workload {
	w.Holds = allocations
	return w
}
