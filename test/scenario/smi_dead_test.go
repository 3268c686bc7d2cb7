// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

// withDeadGPU is an nvidia-smi for three GPUs, of which the second is dead. It runs all when it is asked about all,
// and alone when it is asked about that one.
func withDeadGPU(r *harness.Run, all, alone string) string {
	xmlOf := func(positions ...int) string {
		s := r.Scenario
		s.GPUs = gpus("t4", "t4", "t4")
		for i := range s.GPUs {
			s.GPUs[i].Absent = true
		}
		for _, position := range positions {
			s.GPUs[position].Absent = false
		}
		return s.XML()
	}
	for position := range 3 {
		r.Write(fmt.Sprint("bin $(x)/", position, ".xml"), xmlOf(position))
	}
	r.Write("bin $(x)/others.xml", xmlOf(0, 2))
	return r.SMI(fmt.Sprintf(`case "$4" in
"") %s ;;
1) %s ;;
0|%[3]s) cat 0.xml ;;
2|%[4]s) cat 2.xml ;;
%[3]s,%[4]s) cat others.xml ;;
*) echo "No devices were found"; exit 6 ;;
esac`, all, alone, r.GPU(0), r.GPU(2)))
}

func TestGPUThatIsDeadFromTheStartIsNamedAndTheOthersKeepTheirIndexes(t *testing.T) {
	t.Parallel()
	const (
		byBusID = `echo "Unable to determine the device handle for GPU 0000:1B:00.0: GPU is lost.  Reboot the system to recover this GPU"`
		byBoth  = `echo "Unable to determine the device handle for GPU1: 0000:1B:00.0: Unknown Error"`
		counted = `sed 's|<driver_version>|<attached_gpus>3</attached_gpus>&|' others.xml`
	)
	for name, c := range map[string]struct{ all, alone, named, state string }{
		"only a message":          {byBusID + "; exit 15", byBusID + "; exit 15", "GPU 1 at 00000000:1B:00.0", "failed"},
		"a message with an index": {byBoth + " >&2; exit 255", byBoth + " >&2; exit 255", "GPU 1 at 00000000:1B:00.0", "failed"},
		"a message before XML":    {byBusID + "; cat others.xml", "exit 15", "GPU 1 at 00000000:1B:00.0", "failed"},
		"a message after XML":     {"cat others.xml; " + byBoth + "; exit 15", "exit 15", "GPU 1 at 00000000:1B:00.0", "failed"},
		"left out in silence":     {counted, "exit 15", "GPU 1 cannot", "failed"},
		"XML that is cut off":     {"head -c 900 others.xml; exit 15", "head -c 90 0.xml; exit 15", "GPU 1 cannot", "failed"},
		"a hang":                  {"sleep 60", "sleep 60", "GPU 1 cannot", "failed"},
		"an error without a name": {"exit 255", "exit 255", "GPU 1 is left out", "unknown"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			r := harness.New(t, sim.Scenario{GPUs: gpus("t4", "t4", "t4")})
			r.InProcess("{source: nvidia_smi, nvidia_smi: {timeout: 1s, path: '" + withDeadGPU(r, c.all, c.alone) + "'}}")
			r.Until("the others are read", func(s harness.Scrape) bool { return s.Has(r.GPU(2), "hw.power") })
			s := r.Settled()
			assert.True(t, s.Resources[r.GPU(0)].Has(".index=0"))
			assert.True(t, s.Resources[r.GPU(2)].Has(".index=2"))
			s.Expect(1, "node", ".node.status", ".node.state=ok")
			s.Expect(1, "node", ".node.device.count", ".model=", "hw.state="+c.state)
			assert.Equal(t, 1, r.Logged(c.named))
			runs := r.SMIRuns()
			assert.Equal(t, "-q -x -i "+r.GPU(0)+","+r.GPU(2), runs[len(runs)-1])
		})
	}
}

func TestProgramThatHangsForEveryGPUStallsTheNodeAndBlamesNone(t *testing.T) {
	r := startSMI(t, sim.Scenario{GPUs: gpus("t4", "t4", "t4")}, printXML, "")
	r.Settled()
	r.SMI("sleep 60")
	s := r.Until("it is stalled", func(s harness.Scrape) bool { return s.Is(1, "node", ".node.status", ".node.state=stalled") })
	s.Expect(3, "node", ".node.device.count", "hw.state=unknown")
}

func TestStallThatEndsWhileTheGPUsAreAskedOneByOneBlamesNone(t *testing.T) {
	t.Parallel()
	r := harness.New(t, sim.Scenario{GPUs: gpus("t4", "t4", "t4")})
	// The first run for all GPUs hangs, and so does the first for the second GPU.
	const hangsOnce = `[ -e %[1]s ] || { touch %[1]s; sleep 60; }; cat %[2]s`
	path := withDeadGPU(r, fmt.Sprintf(hangsOnce, "all", "$XML"), fmt.Sprintf(hangsOnce, "alone", "1.xml"))
	r.InProcess("{source: nvidia_smi, nvidia_smi: {timeout: 1s, path: '" + path + "'}}")
	s := r.Until("the GPUs are counted", func(s harness.Scrape) bool { return s.Has("node", ".node.device.count") })
	s.Expect(3, "node", ".node.device.count", "hw.state=ok")
	assert.Contains(t, r.SMIRuns(), "-q -x -i 1")
}

func TestSleepingGPUIsLeftOutOfTheProgramsRuns(t *testing.T) {
	r := startSMI(t, sim.Scenario{GPUs: gpus("t4", "h100")}, printXML, "")
	r.Settled()
	r.Change(func(s *sim.Scenario) { s.GPUs[0].Suspended = true })
	r.Settled().Expect(1, "node", ".node.device.count", ".model=t4", "hw.state=asleep")
	runs := r.SMIRuns()
	assert.True(t, strings.HasSuffix(runs[len(runs)-1], "-i "+r.GPU(1)))
}
