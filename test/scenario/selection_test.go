// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

func TestSelectionIsTheSameForBothSources(t *testing.T) {
	t.Parallel()
	scenario := sim.Scenario{Name: "node", GPUs: gpus("h100", "t4", "t4", "a100")}
	for _, source := range []string{"nvml", "nvidia_smi"} {
		for _, c := range []struct {
			devices, warning string
			want             []int
		}{
			{"include: [0, '2:2', '0000:1d:00.0'], exclude: " + scenario.UUID(3), "", []int{0, 2}},
			{"include: ' 1:1 ,, 3:3,'", "", []int{1, 3}},
			{"include: auto, exclude: 0", "", []int{1, 2, 3}},
			{"include: [0, '1:2']", `"1:2" is ignored, because the GPU with that index does not have that minor number. The node has 0:0 (GPU-`, []int{0}},
			{"include: 9", "leave no GPU to read", nil},
		} {
			t.Run(source+" "+c.devices, func(t *testing.T) {
				t.Parallel()
				r := harness.New(t, scenario)
				s := r.InProcess("{source: " + source + ", nvidia_smi: {path: '" + r.SMI(printXML) + "'}, devices: {" + c.devices + "}}").Settled()
				total := 0.0
				for position, size := range []float64{80, 16, 16, 80} {
					selected := slices.Contains(c.want, position)
					assert.Equal(t, selected, s.Has(r.GPU(position), ""))
					if selected {
						total += size * gib
					}
				}
				assert.Equal(t, total > 0, s.Is(total, "node", ".node.memory.limit"))
				assert.Contains(t, r.Log(), c.warning)
				if c.warning == "" {
					assert.Empty(t, r.Log())
				}
			})
		}
	}
}

func TestExcludedGPUIsNotPolledAndStaysExcludedWhenRenumbered(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: gpus("h100", "t4", "a100"), LogCalls: true}, "devices: {exclude: [0]}")
	r.Settled()
	before, err := r.Calls()
	require.NoError(t, err)
	r.Settled()
	after, err := r.Calls()
	require.NoError(t, err)
	assert.False(t, slices.ContainsFunc(after[len(before):], func(c sim.Call) bool { return c.UUID == r.GPU(0) }))

	for _, change := range []func(*sim.Scenario){
		func(s *sim.Scenario) { s.Reversed = true },
		func(s *sim.Scenario) {
			s.Reversed = false
			s.GPUs[0].Absent = true
		},
	} {
		r.Change(change)
		s := r.Settled()
		assert.NotContains(t, s.Resources, r.GPU(0))
		s.Expect(96*gib, "node", ".node.memory.limit")
	}
	assert.Empty(t, r.Log())
}

func TestBrokenGPUThatIsExcludedIsInNoCount(t *testing.T) {
	r := start(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100", Lost: true}, {Model: "t4"}}}, "devices: {exclude: [0]}")
	assert.Len(t, r.Settled().Select("node", ".node.device.count", "hw.state=failed"), 1)
	assert.Empty(t, r.Log())
}

func TestProgramIsAskedOnlyAboutSelectedGPUs(t *testing.T) {
	r := startSMI(t, sim.Scenario{GPUs: gpus("h100", "t4", "a100")}, printXML, "devices: {exclude: [1]}")
	r.Settled()
	assert.Equal(t, []string{"-q -x", "-q -x -i " + r.GPU(0) + "," + r.GPU(2)}, slices.Compact(r.SMIRuns()))
}

func TestDeadExcludedGPUDoesNotKeepTheProgramFailing(t *testing.T) {
	r := startSMI(t, sim.Scenario{GPUs: gpus("h100", "t4")}, printXML, "devices: {exclude: [0]}")
	r.Settled()
	r.SMI("exit 255")
	r.Until("a run has failed", func(s harness.Scrape) bool { return !s.Has(r.GPU(1), "hw.power") })
	r.SMI(`[ "$4" ] && exec cat $XML; echo "Unable to determine the device handle for GPU0: 0000:1A:00.0: Unknown Error"; exit 15`)
	r.Until("the other is read", func(s harness.Scrape) bool { return s.Has(r.GPU(1), "hw.power") })
}
