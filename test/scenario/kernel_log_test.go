// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package scenario

import (
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	xidErrors     = ".xid.errors"
	gspTimeout    = "pid=77, name=nvidia-smi, Timeout after 6s of waiting for RPC response from GPU0 GSP!"
	harmlessLink  = "NVLink: fatal error detected on link 2(0x1, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)"
	switchIsFatal = "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 23001, Fatal, egress DST-VC credit overflow"
)

func TestXidFromBeforeTheStartFailsItsGPUAndIsSeenToRiseFromZero(t *testing.T) {
	t.Parallel()
	r := harness.New(t, sim.Scenario{GPUs: gpus("h100", "h100"), Workloads: []sim.Workload{pod("later", sim.Process{PID: 10, GPU: 1})}})
	r.Logs = true
	require.NoError(t, r.Print(sim.XidLine(1, 119, gspTimeout)))
	r.InProcess("")

	s := r.Until("there is a verdict", func(s harness.Scrape) bool { return s.Has("node", nodeStatus) })
	s.Expect(1, "node", nodeStatus, "hw.state=failed")
	assert.Equal(t, []string{"fatal_xid"}, activeReasons(s, r.GPU(1), ".health.issue"))
	s.Expect(1, r.GPU(0), "hw.status", "hw.state=ok")
	s.Expect(0, r.GPU(1), xidErrors, ".xid.code=119")
	r.Next().Expect(1, r.GPU(1), xidErrors, ".xid.code=119")
	r.Event(xid, ".xid.code=119", "k8s.pod.name=")
}

func TestXidsThatBothSourcesReportCountOnce(t *testing.T) {
	r := startWithLogs(t, sim.Scenario{GPUs: gpus("h100", "h100")}, "")
	r.Settled()
	raise(r, 0, sim.Xid{Code: 31})
	require.NoError(t, r.Print(sim.XidLine(0, 31, "MMU Fault")))
	require.NoError(t, r.Print(slices.Repeat([]string{sim.XidLine(1, 45, "Ch 00000008")}, 20_000)...))
	raise(r, 1, sim.Xid{Code: 45, Count: 300})

	r.Until("the flood is counted", func(s harness.Scrape) bool { return s.Is(20_000, r.GPU(1), xidErrors) })
	s := r.Settled()
	s.Expect(20_000, r.GPU(1), xidErrors)
	s.Expect(1, r.GPU(0), xidErrors)
	assert.Len(t, r.Events(xid, ".xid.code=31"), 1)
}

func TestLinkErrorIsJudgedByItsLineAndWithoutOneByItsCode(t *testing.T) {
	r := startWithLogs(t, sim.Scenario{GPUs: gpus("h100", "h100", "h100", "h100", "h100")}, "")
	r.Settled()
	for position, code := range []int{74, 74, 149, 145} {
		raise(r, position, sim.Xid{Code: code})
	}
	time.Sleep(500 * time.Millisecond)
	require.NoError(t, r.Print(
		sim.XidLine(0, 74, harmlessLink),
		sim.XidLine(2, 149, "NETIR_LINK_EVT  Fatal   XC0 i0 Link 01 (0x021425c6 0x00000000)"),
		sim.XidLine(3, 145, "RLW_SRC_TRACK Nonfatal XC1 i0 Link 12 (0x040988e2 0x00000008)"),
		sim.XidLine(4, 154, "GPU recovery action changed from 0x0 (None) to 0x2 (Node Reboot Required)"),
	))
	r.Event(xid, ".xid.code=74", ".xid.action=reset_gpu")
	s := r.Settled()
	for position, want := range [][]string{nil, {"fatal_xid"}, {"fatal_xid"}, nil, {"reboot_required"}} {
		assert.Equal(t, want, activeReasons(s, r.GPU(position), ".health.issue"), position)
		s.Expect(1, r.GPU(position), xidErrors)
	}
}

func TestOnlyAnAlwaysFatalSXidFailsTheNode(t *testing.T) {
	r := startWithLogs(t, sim.Scenario{GPUs: gpus("h100")}, "")
	require.NoError(t, r.Print(
		"nvidia-nvswitch1: SXid (PCI:0000:0a:00.0): 20034, Fatal, Link 48 LTSSM Fault Up",
		"nvidia-nvswitch1: SXid (PCI:0000:0a:00.0): 20034, Severity 1 Engine instance 48 Sub-engine instance 00",
	))
	e := r.Event(".sxid", ".sxid.code=20034", ".sxid.count=1", ".switch.address=0000:0a:00.0")
	assert.Equal(t, "node", e.ID)
	r.Settled().Expect(0, "node", nodeIssue, ".health.reason=fatal_sxid")

	require.NoError(t, r.Print(switchIsFatal))
	s := r.Until("it has failed", nodeIs("failed"))
	assert.Equal(t, []string{"fatal_sxid"}, activeReasons(s, "node", nodeIssue))
	s.Expect(1, r.GPU(0), "hw.status", "hw.state=ok")
	assert.Equal(t, "ERROR", r.Event(".sxid", ".sxid.code=23001").Severity)
}

func TestGPUThatTheKernelLogHasLostIsMissingThoughTheBusLacksIt(t *testing.T) {
	t.Parallel()
	r := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100", Absent: true, OffBus: true}}})
	require.NoError(t, r.Print(
		"NVRM: GPU 0000:1a:00.0: RmInitAdapter failed! (0x24:0x72:1568)",
		"NVRM: GPU 0000:1b:00.0: RmInitAdapter failed! (0x24:0x72:1568)",
	))
	s := r.InProcess("health: {grace_period: 1s}").Until("it has failed", nodeIs("failed"))
	s.Expect(1, r.GPU(0), "hw.status", "hw.state=ok")
	r.Next()
	assert.Contains(t, r.Log(), "The node has failed: the driver lacks the GPU at 0000:1b:00.0.")
}

func TestWithoutTheKernelLogTheReceiverSaysSoOnceAndGoesOn(t *testing.T) {
	t.Parallel()
	r := harness.New(t, sim.Scenario{GPUs: gpus("h100")})
	require.NoError(t, os.Remove(filepath.Join(r.Root, "dev/kmsg")))
	s := r.InProcess("").After(5 * time.Second)
	s.Expect(1, "node", nodeStatus, "hw.state=ok")
	assert.False(t, s.Has("node", nodeIssue, ".health.reason=fatal_sxid"))
	assert.Equal(t, 1, r.Logged("Mount /dev/kmsg under root_path"))

	require.NoError(t, r.Print(switchIsFatal))
	r.Until("it is read after all", nodeIs("failed"))
}
