// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

func write(t *testing.T, root, path, content string) {
	path = filepath.Join(root, path)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
}

func TestGPUIsFoundUnderTheKernelsFormOfItsAddress(t *testing.T) {
	h := host.Host{Root: t.TempDir()}
	write(t, h.Root, "proc/driver/nvidia/gpus/0000:3b:00.0/information", "")
	write(t, h.Root, "sys/bus/pci/devices/0000:3b:00.0/power/runtime_status", "suspended\n")
	assert.Equal(t, []string{"00000000:3B:00.0"}, h.DriverGPUs())
	assert.True(t, h.Suspended("00000000:3B:00.0"))
	assert.False(t, h.Suspended("00000000:3C:00.0"))
}

func TestBootTimeIsUnknownWithoutProc(t *testing.T) {
	h := host.Host{Root: t.TempDir()}
	assert.Zero(t, h.BootTime())
	write(t, h.Root, "proc/stat", "btime 1000\n")
	assert.Equal(t, time.Unix(1000, 0), h.BootTime())
}

func TestCPUSharesCoverTheTimeSinceTheLastRead(t *testing.T) {
	meter := host.UsageMeter{Root: t.TempDir()}
	write(t, meter.Root, "proc/meminfo", "MemTotal: 10 kB\nMemFree: 4 kB\nBuffers: 1 kB\nCached: 2 kB\n")
	write(t, meter.Root, "proc/stat", "cpu  500 0 0 500 0 0 0 0\ncpu0 500 0 0 500 0 0 0 0\n")
	first, err := meter.Read()
	require.NoError(t, err)
	assert.Empty(t, first.Modes)

	write(t, meter.Root, "proc/stat", "cpu  600 0 0 800 0 0 0 0\ncpu0 600 0 0 800 0 0 0 0\n")
	second, err := meter.Read()
	require.NoError(t, err)
	assert.Equal(t, gpu.Some(1.0), second.CPUs)
	assert.Contains(t, second.Modes, host.Part{Name: "user", Value: 0.25})
	assert.Contains(t, second.States, host.Part{Name: "used", Value: 3 * 1024})
}
