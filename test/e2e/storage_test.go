// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/sim"
	"github.com/otel-gpu/nvidiagpureceiver/test/harness"
)

const (
	nodeHealth = ".node.health.status"
	// storageFile is the file storage's name for the receiver's file.
	storageFile = "receiver_nvidia_gpu_"
)

// storing is a collector with the file storage, on a node with two GPUs.
type storing struct {
	*harness.Collector
	t         *testing.T
	directory string
}

func startStoring(t *testing.T) storing {
	t.Parallel()
	s := storing{t: t, directory: t.TempDir()}
	s.Collector = &harness.Collector{
		Run:   harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}, {Model: "h100"}}}),
		Extra: fmt.Sprintf("{extensions: {file_storage: {directory: %s, recreate: true}}, service: {extensions: [file_storage]}}", s.directory),
	}
	s.start()
	s.untilNodeIs("ok")
	return s
}

func (s storing) start() {
	s.Rest()
	s.Start(fmt.Sprintf("{storage: file_storage, nvml: {pause_file: %[1]s/pause}, health: {clear_file: %[1]s/clear, grace_period: 1s}}", s.Root))
}

func (s storing) kill() {
	s.End(syscall.SIGKILL)
	require.Eventually(s.t, func() bool { return len(s.Workers()) == 0 }, harness.Timeout, 20*time.Millisecond)
}

func (s storing) untilNodeIs(state string) harness.Scrape {
	s.t.Helper()
	return s.Until("the node is "+state, func(scrape harness.Scrape) bool { return scrape.Is(1, "node", nodeHealth, "hw.state="+state) })
}

// firstVerdictIs checks the first scrape that has a verdict and a reading of GPU 0.
func (s storing) firstVerdictIs(state string) harness.Scrape {
	s.t.Helper()
	scrape := s.Until("there is a verdict", func(scrape harness.Scrape) bool {
		return scrape.Has("node", nodeHealth) && scrape.Has(s.GPU(0), "hw.power")
	})
	scrape.Expect(1, "node", nodeHealth, "hw.state="+state)
	return scrape
}

// failSecondGPU raises an Xid that is neither in the kernel log nor reported to a later worker.
func (s storing) failSecondGPU() {
	s.Change(func(n *sim.Scenario) { n.GPUs[1].Xids = []sim.Xid{{Code: 48}} })
	s.untilNodeIs("failed")
	s.Change(func(n *sim.Scenario) { n.GPUs[1].Xids = nil })
}

func TestFaultSurvivesAKillAReloadAndAPauseAndEndsWithAReset(t *testing.T) {
	s := startStoring(t)
	s.failSecondGPU()

	s.kill()
	s.start()
	scrape := s.firstVerdictIs("failed")
	scrape.Expect(1, s.GPU(0), "hw.status", "hw.state=ok")
	s.Next().Expect(1, s.GPU(1), ".xid.errors", ".xid.code=48")

	require.NoError(t, s.Process.Signal(syscall.SIGHUP))
	require.Eventually(t, func() bool { return s.Logged("Everything is ready") == 3 }, harness.Timeout, 20*time.Millisecond)
	s.Rest()
	s.firstVerdictIs("failed")

	s.Write("pause", "")
	s.Until("it is paused", func(scrape harness.Scrape) bool { return !scrape.Has(s.GPU(0), "hw.power") })
	s.Next().Expect(1, "node", nodeHealth, "hw.state=failed")
	require.NoError(t, os.Remove(filepath.Join(s.Root, "pause")))
	s.firstVerdictIs("failed")

	s.kill()
	s.Change(func(n *sim.Scenario) { n.GPUs[1].Resets++ })
	s.start()
	s.untilNodeIs("ok")
	assert.Zero(t, s.Logged("Faults do not outlast"))
}

func TestFaultEndsWithAReboot(t *testing.T) {
	s := startStoring(t)
	s.failSecondGPU()
	s.kill()
	require.NoError(t, s.Reboot())
	s.start()
	s.firstVerdictIs("ok").Absent(s.GPU(1), ".xid.errors")
}

func TestKernelLogGoesOnWhereItWasLeftAndAClearedFaultStaysCleared(t *testing.T) {
	s := startStoring(t)
	require.NoError(t, s.Print(sim.XidLine(1, 119, "Timeout"), "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 23001, Fatal, overflow"))
	s.untilNodeIs("failed")
	s.Write("clear", "")
	s.untilNodeIs("ok")

	s.End(syscall.SIGTERM)
	require.NoError(t, s.Print(sim.XidLine(0, 13, "Graphics Exception")))
	s.start()
	s.firstVerdictIs("ok")
	scrape := s.Next()
	scrape.Expect(1, s.GPU(1), ".xid.errors", ".xid.code=119")
	scrape.Expect(1, s.GPU(0), ".xid.errors", ".xid.code=13")
}

func TestGPUThatLeavesTheBusBetweenTwoCollectorsIsMissedUntilThatIsCleared(t *testing.T) {
	s := startStoring(t)
	s.End(syscall.SIGTERM)
	s.Change(func(n *sim.Scenario) { n.GPUs[1] = sim.GPU{Model: "h100", Absent: true, OffBus: true} })
	s.start()
	scrape := s.Until("it is missed", func(scrape harness.Scrape) bool {
		return scrape.Is(1, "node", ".node.health.issue", ".health.reason=gpu_missing")
	})
	scrape.Expect(1, s.GPU(1), ".health.issue", ".health.reason=lost")

	s.Write("clear", "")
	s.untilNodeIs("ok").Absent(s.GPU(1), "hw.status")
}

func TestDamagedStorageNeverStopsTheCollector(t *testing.T) {
	s := startStoring(t)
	s.End(syscall.SIGTERM)
	path := filepath.Join(s.directory, storageFile)
	whole, err := os.ReadFile(path)
	require.NoError(t, err)

	for _, c := range []struct {
		message string
		content []byte
	}{
		{"because it is of version 7", bytes.ReplaceAll(whole, []byte(`"version":1`), []byte(`"version":7`))},
		{"because it is damaged", bytes.ReplaceAll(whole, []byte(`"gpus":[`), []byte(`"gpus":?`))},
		{"the storage cannot be used", bytes.Repeat([]byte("garbage "), 4096)},
	} {
		require.NoError(t, os.WriteFile(path, c.content, 0o600))
		s.start()
		s.firstVerdictIs("ok")
		s.End(syscall.SIGTERM)
		assert.Equal(t, 1, s.Logged(c.message), c.message)
	}
}

func TestFileThatCrashesTheExtensionDoesSoOnlyOnceAndIsLeftAsItIs(t *testing.T) {
	s := startStoring(t)
	s.End(syscall.SIGTERM)
	path := filepath.Join(s.directory, storageFile)
	const headerPages = 2 * 4096
	require.NoError(t, os.Truncate(path, headerPages))
	s.start()
	require.Eventually(t, func() bool { return !s.Alive() }, harness.Timeout, 20*time.Millisecond)

	s.start()
	s.firstVerdictIs("ok")
	s.failSecondGPU()
	s.End(syscall.SIGTERM)
	s.start()
	s.firstVerdictIs("failed")
	assert.Equal(t, 1, s.Logged("The stored state is set aside"))
	left, err := os.ReadFile(path)
	require.NoError(t, err)
	assert.Len(t, left, headerPages)
}

func TestStorageThatIsNotThereIsNamed(t *testing.T) {
	t.Parallel()
	c := harness.New(t, sim.Scenario{GPUs: []sim.GPU{{Model: "h100"}}}).Collector("storage: file_storage/typo")
	c.Settled().Expect(1, "node", nodeHealth, "hw.state=ok")
	assert.Equal(t, 1, c.Logged("is not a storage extension of this collector. Name one that is listed in service.extensions."))
}
