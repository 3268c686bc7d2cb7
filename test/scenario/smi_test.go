// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const printXML = `cat $XML`

func startSMI(t *testing.T, scenario sim.Scenario, script, config string) *harness.Run {
	t.Helper()
	t.Parallel()
	r := harness.New(t, scenario)
	return r.InProcess("source: nvidia_smi\nnvidia_smi: {timeout: 1s, path: '" + r.SMI(script) + "'}\n" + config)
}

func TestBothSourcesAgreeWhereverBothHaveAValue(t *testing.T) {
	t.Parallel()
	hot := sim.GPU{Model: "h100", Values: map[string]float64{"throttle": 0x44, "fan": 35}, Fields: []sim.Field{{ID: 4, Wide: true, Value: 2}, {ID: 142, Value: 5}}}
	split := sim.GPU{Model: "a100", MIG: []sim.Instance{{ID: 1, Slices: 4, ComputeInstances: 2}}}
	scenario := sim.Scenario{Kubelet: sim.Kubelet{IDs: "gke"}, GPUs: []sim.GPU{hot, {Model: "t4"}, split}, Workloads: []sim.Workload{
		withAllocations(pod("whole", sim.Process{PID: 10, MemoryMiB: 100, Load: load(0.5)}), sim.Hold{}),
		withAllocations(withXGPUs(pod("slice", sim.Process{PID: 11, GPU: 1, MemoryMiB: 200, Load: load(0.25)}), sim.Slice{GPU: 1, MemoryMiB: 1024, Cores: 50}), sim.Hold{GPU: 1}),
		withAllocations(pod("part", sim.Process{PID: 12, GPU: 2, Instance: 1, MemoryMiB: 300}), sim.Hold{GPU: 2, Instance: 1}),
	}}
	library := harness.New(t, scenario).InProcess("").Settled()
	r := harness.New(t, scenario)
	program := r.InProcess("{source: nvidia_smi, nvidia_smi: {path: '" + r.SMI(printXML) + "/nvidia-smi'}}").Settled()

	want := map[string]float64{}
	for _, p := range library.Points {
		want[p.Series()] = p.Value
	}
	for _, p := range program.Points {
		value, there := want[p.Series()]
		goesByTheClock := strings.HasSuffix(p.Name, ".time")
		if assert.True(t, there, "NVML lacks %s", p.Series()) && !goesByTheClock {
			assert.InDelta(t, value, p.Value, 1e-6, p.Series())
		}
	}
	assert.Greater(t, len(program.Points), 180)
	for id, attributes := range library.Resources {
		delete(attributes, "nvidia.gpu.mig.profile")
		assert.Equal(t, attributes, program.Resources[id])
	}
	program.Absent("", ".busy.time", ".workload.compute.time", "hw.energy")
	assert.Equal(t, "-q -x", r.SMIRuns()[0])
}

func TestMIGHolderIsFoundByItsProcessesSinceTheXMLHasNoMIGUUIDs(t *testing.T) {
	g := sim.GPU{Model: "h100", MIG: []sim.Instance{{ID: 1, Slices: 3}, {ID: 2, Slices: 3}}}
	busy := withAllocations(pod("busy", sim.Process{PID: 10, Instance: 1}), sim.Hold{Instance: 1})
	idle := withAllocations(pod("idle"), sim.Hold{Instance: 2})
	r := startSMI(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: []sim.GPU{g}, Workloads: []sim.Workload{busy, idle}}, printXML, "")
	s := r.Settled()
	s.Expect(1, r.GPU(0)+"/gi1", ".mig.allocation.share")
	s.Absent(r.GPU(0)+"/gi2", ".mig.allocation.share")
}

func TestFailingProgramIsQuotedPutOffAndNeverGivenUp(t *testing.T) {
	r := startSMI(t, sim.Scenario{GPUs: gpus("h100")}, `echo "Failed to initialize NVML: Driver/library version mismatch"; exit 18`, "")
	r.After(5*time.Second).Expect(1, "node", ".node.status", ".node.state=no_driver")
	assert.Equal(t, 1, r.Logged(`exit status 18 and printed \"Failed to initialize NVML: Driver/library version mismatch\"`))
	assert.Less(t, len(r.SMIRuns()), 7)

	r.SMI(printXML + `; echo "WARNING: infoROM is corrupted" >&2; exit 14`)
	r.Until("it is read", func(s harness.Scrape) bool { return s.Is(100, r.GPU(0), "hw.power") })
	assert.Equal(t, 1, r.Logged("infoROM is corrupted"))
}

func TestHungProgramIsKilledWithItsChildren(t *testing.T) {
	r := startSMI(t, sim.Scenario{GPUs: gpus("h100")}, `sleep 60 & echo $! >>children; wait`, "")
	r.Until("it is reported", func(harness.Scrape) bool { return r.Logged("did not finish within 1s") > 0 })
	began := time.Now()
	r.Stop()
	assert.Less(t, time.Since(began), 2*time.Second)
	children, err := os.ReadFile(filepath.Join(r.SMI(""), "children"))
	require.NoError(t, err)
	for pid := range strings.FieldsSeq(string(children)) {
		assert.Eventually(t, func() bool {
			command, _ := os.ReadFile("/proc/" + pid + "/cmdline")
			return len(command) == 0
		}, time.Second, 20*time.Millisecond)
	}
}

func TestGPUThatMakesTheProgramFailIsLeftOutOfItsRuns(t *testing.T) {
	r := startSMI(t, sim.Scenario{GPUs: gpus("h100", "t4")}, printXML, "")
	r.Settled()
	r.Change(func(s *sim.Scenario) { s.GPUs[0].Absent = true })
	r.SMI(`[ "$4" = ` + r.GPU(1) + ` ] && exec cat $XML; echo "Unable to determine the device handle for GPU0000:1A:00.0: Unknown Error"; exit 15`)
	s := r.Settled()
	s.Expect(1, r.GPU(0), ".health.issue", ".health.reason=lost")
	s.Expect(10, r.GPU(1), "hw.power")
	assert.True(t, s.Resources[r.GPU(1)].Has(".index=1"))
}

func TestAutoSaysWhichSourceItChoseAndWhy(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		library, path, message string
		gpm, power             bool
	}{
		"library":       {"", "", "through NVML, because its library is there", true, true},
		"no library":    {"nvml: {library_path: /nowhere}", "", "through nvidia-smi, without GPM, because libnvidia-ml.so.1 cannot be loaded", false, true},
		"mistyped path": {"nvml: {library_path: /nowhere}", "x", `x\" is not the program or its folder`, false, false},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := harness.New(t, sim.Scenario{GPUs: gpus("h100")})
			s := r.InProcess("source: auto\nnvidia_smi: {path: '" + r.SMI(printXML) + c.path + "'}\n" + c.library).After(2 * time.Second)
			assert.Equal(t, 1, r.Logged(c.message))
			assert.Equal(t, c.gpm, s.Has(r.GPU(0), ".sm.utilization"))
			assert.Equal(t, c.power, s.Has(r.GPU(0), "hw.power"))
		})
	}
}

func TestSavedFilesPIDsAreNotLookedUpHere(t *testing.T) {
	t.Parallel()
	w := withAllocations(pod("local", sim.Process{PID: 10, MemoryMiB: 100}), sim.Hold{})
	r := harness.New(t, sim.Scenario{Kubelet: nvidiaPlugin, GPUs: gpus("h100"), Workloads: []sim.Workload{w}})
	r.Write("saved.xml", r.Scenario.XML())
	s := r.InProcess("{source: auto, nvidia_smi: {file: " + strconv.Quote(filepath.Join(r.Root, "saved.xml")) + "}}").Settled()
	assert.Len(t, s.Select("", info), 1)
	s.Expect(100*mib, r.GPU(0)+"/host", memory)

	r.Write("saved.xml", r.Scenario.XML()[:500])
	r.Settled().Absent("", "hw.power")
	assert.Equal(t, 1, r.Logged("is cut off"))
}
