// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package host_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/host"
)

const (
	address = "0000:3b:00.0"
	busID   = "00000000:3B:00.0"
	device  = "sys/devices/pci0000:3a/0000:3a:00.0/" + address + "/"
	entry   = "proc/driver/nvidia/gpus/" + address + "/information"
)

func link(t *testing.T, root, path, target string) {
	path = filepath.Join(root, path)
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(t, os.Symlink(target, path))
}

// busWithOneGPU also has that GPU's audio function, an NVSwitch and another maker's graphics.
func busWithOneGPU(t *testing.T) string {
	root := t.TempDir()
	write(t, root, device+"vendor", "0x10de\n")
	write(t, root, device+"class", "0x030200\n")
	write(t, root, device+"device", "0x2330\n")
	write(t, root, "sys/devices/pci0000:3a/0000:3a:00.0/max_link_width", "8\n")
	link(t, root, "sys/bus/pci/devices/"+address, "../../../../"+device)
	for other, ids := range map[string][2]string{
		"0000:3b:00.1": {"0x10de", "0x040300"}, "0000:05:00.0": {"0x10de", "0x068000"}, "0000:02:00.0": {"0x1a03", "0x030000"},
	} {
		write(t, root, "sys/bus/pci/devices/"+other+"/vendor", ids[0]+"\n")
		write(t, root, "sys/bus/pci/devices/"+other+"/class", ids[1]+"\n")
	}
	return root
}

func TestBusSaysWhoHasEachGPU(t *testing.T) {
	t.Setenv("KUBERNETES_SERVICE_HOST", "")
	const sound = "Model: \t\t NVIDIA H100\nDevice Minor: \t 3\nGPU Excluded:\t No\n"
	for name, c := range map[string]struct {
		driver, visible string
		files           map[string]string
		want            gpu.BusGPU
	}{
		"no driver":                {"", "", nil, gpu.BusGPU{}},
		"vfio":                     {"vfio-pci", "", nil, gpu.BusGPU{Foreign: true}},
		"virtual function":         {"nvidia", "all", map[string]string{device + "physfn": ""}, gpu.BusGPU{Bound: true, Foreign: true}},
		"excluded":                 {"nvidia", "all", map[string]string{entry: "GPU Excluded:\t Yes\n"}, gpu.BusGPU{Bound: true, Described: true, Foreign: true}},
		"never started, on a host": {"nvidia", "", map[string]string{entry: sound, "dev/nvidiactl": ""}, gpu.BusGPU{Bound: true, Described: true}},
		"left out by Docker": {
			"nvidia", "", map[string]string{"dev/nvidiactl": "", ".dockerenv": ""}, gpu.BusGPU{Bound: true, Withheld: true},
		},
		"ours": {
			"nvidia", "", map[string]string{entry: sound, "dev/nvidiactl": "", "dev/nvidia3": ""}, gpu.BusGPU{Bound: true, Described: true},
		},
		"another container's": {"nvidia", "0", map[string]string{"dev/nvidiactl": "", "dev/nvidia0": ""}, gpu.BusGPU{Bound: true, Withheld: true}},
		"without its device": {
			"nvidia", "0", map[string]string{entry: sound, "dev/nvidiactl": ""}, gpu.BusGPU{Bound: true, Described: true, Withheld: true},
		},
		"not given to a container that asked for all": {"nvidia", "all", map[string]string{"dev/nvidiactl": ""}, gpu.BusGPU{Bound: true}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Setenv("NVIDIA_VISIBLE_DEVICES", c.visible)
			root := busWithOneGPU(t)
			if c.driver != "" {
				link(t, root, device+"driver", "../../../bus/pci/drivers/"+c.driver)
			}
			for path, content := range c.files {
				write(t, root, path, content)
			}
			want := c.want
			want.BusID = busID
			want.Product = "0x2330"
			want.SlotWidth = gpu.Some(8.0)

			found, err := (&host.Bus{Host: host.Host{Root: root}}).Scan(nil, true)
			require.NoError(t, err)
			assert.Equal(t, []gpu.BusGPU{want}, found)
		})
	}
}

func TestGPUThatLeavesTheBusIsGoneFromTheNextScan(t *testing.T) {
	root := busWithOneGPU(t)
	bus := host.Bus{Host: host.Host{Root: root}}
	found, _ := bus.Scan(nil, true)
	require.Len(t, found, 1)
	require.NoError(t, os.Remove(filepath.Join(root, "sys/bus/pci/devices", address)))
	found, _ = bus.Scan(nil, true)
	assert.Empty(t, found)
}
