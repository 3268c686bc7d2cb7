// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package e2e

import (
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

// mountDead covers a folder with a FUSE mount whose server never answers, as a dead NFS server does not.
func mountDead(t *testing.T, folder string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(folder, 0o755))
	server, err := syscall.Open("/dev/fuse", syscall.O_RDWR|syscall.O_CLOEXEC, 0)
	if err != nil {
		t.Skip("FUSE cannot be used: ", err)
	}
	t.Cleanup(func() { assert.NoError(t, syscall.Close(server)) })
	options := fmt.Sprintf("fd=%d,rootmode=40000,user_id=%d,group_id=%d", server, os.Getuid(), os.Getgid())
	if err := syscall.Mount("dead", folder, "fuse", 0, options); err != nil {
		t.Skip("nothing can be mounted: ", err)
	}
	t.Cleanup(func() { assert.NoError(t, syscall.Unmount(folder, syscall.MNT_DETACH)) })
}

func TestMountThatHangsCostsOnlyItsOwnData(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{"var/log/pods", "var/lib/kubelet", "usr/local/vgpu"} {
		for _, when := range []string{"at start", "later"} {
			t.Run(folder+" "+when, func(t *testing.T) {
				t.Parallel()
				w := pod("a", sim.Process{PID: 10, MemoryMiB: 100})
				c := &harness.Collector{Run: harness.New(t, sim.Scenario{GPUs: h100s(1), Workloads: []sim.Workload{w}})}
				path := filepath.Join(c.Root, folder)
				if when == "later" {
					c.Start("").Settled()
					mountDead(t, path)
				} else {
					mountDead(t, path)
					c.Start("")
				}

				c.Until("the path is named", func(harness.Scrape) bool { return c.Logged(path) > 0 })
				s := c.After(2 * time.Second)
				s.Expect(1, c.GPU(0), "hw.status", "hw.state=ok")
				assert.True(t, s.Has(c.GPU(0), "hw.power"))
				assert.Equal(t, 1, c.Logged("does not answer"))
				assert.Less(t, c.End(syscall.SIGTERM), 5*time.Second)
			})
		}
	}
}

func TestSavedOutputOnAMountThatHangsIsNamed(t *testing.T) {
	t.Parallel()
	c := &harness.Collector{Run: harness.New(t, sim.Scenario{})}
	folder := filepath.Join(c.Root, "saved")
	mountDead(t, folder)
	c.Start(fmt.Sprintf("{source: nvidia_smi, nvidia_smi: {file: %s/gpus.xml, timeout: 1s}}", folder))
	c.Until("the path is named", func(harness.Scrape) bool { return c.Logged(`gpus.xml\" does not answer`) > 0 })
	assert.Less(t, c.End(syscall.SIGTERM), 5*time.Second)
}
