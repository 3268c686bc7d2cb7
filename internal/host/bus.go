// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package host

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	busFolder    = "sys/bus/pci/devices"
	moduleFolder = "proc/driver/nvidia/gpus"

	nvidiaVendor = "0x10de"
	displayClass = "0x030000"
	computeClass = "0x030200"
	// mostLanes is PCIe's limit. A port that is gone reads as 63 lanes or more.
	mostLanes = 32
)

// Bus finds the NVIDIA GPUs on the PCI bus, without waking any. It must not be used concurrently.
type Bus struct {
	Host Host
	// devices holds what cannot change about each address, or nil for one that is no GPU. A node has hundreds.
	devices map[string]*gpu.BusGPU
}

// Scan returns the GPUs in the order of their addresses. listed are those that NVML has given. The kernel module is
// asked about the rest only if it is known to answer.
func (b *Bus) Scan(listed []gpu.Device, moduleAnswers bool) ([]gpu.BusGPU, error) {
	entries, err := os.ReadDir(filepath.Join(b.Host.Root, busFolder))
	if err != nil {
		return nil, err
	}
	described := b.Host.DriverGPUs()
	minors := make(map[string]gpu.Opt[int], len(listed))
	for _, d := range listed {
		minors[gpu.CanonicalBusID(d.BusID)] = d.Minor
	}
	deviceFolder := b.Host.deviceFolder()
	devices := make(map[string]*gpu.BusGPU, len(entries))
	var gpus []gpu.BusGPU
	for _, entry := range entries {
		address := entry.Name()
		constant, known := b.devices[address]
		if !known {
			constant, known = b.Host.identify(address)
		}
		if known {
			devices[address] = constant
		}
		if constant != nil {
			g := *constant
			g.Described = slices.Contains(described, g.BusID)
			minor, isListed := minors[g.BusID]
			b.Host.addDriver(&g, address)
			if !isListed {
				minor = b.Host.describeUnlisted(&g, moduleAnswers)
			}
			g.Withheld = g.Bound && isWithheld(deviceFolder, minor)
			gpus = append(gpus, g)
		}
	}
	b.devices = devices
	return gpus, nil
}

func (h Host) deviceFile(busID, name string) string {
	return filepath.Join(h.Root, busFolder, gpu.KernelAddress(busID), name)
}

func readWord(path string) string {
	text, _ := os.ReadFile(path) // A file that cannot be read says nothing.
	return strings.TrimSpace(string(text))
}

// identify returns nil for a device that is no GPU. One that is just being added may not be known yet.
func (h Host) identify(address string) (g *gpu.BusGPU, known bool) {
	busID := gpu.CanonicalBusID(address)
	if busID == "" {
		return nil, true
	}
	vendor := readWord(h.deviceFile(busID, "vendor"))
	if vendor != nvidiaVendor {
		return nil, vendor != ""
	}
	class := readWord(h.deviceFile(busID, "class"))
	if class != displayClass && class != computeClass {
		return nil, class != ""
	}
	return &gpu.BusGPU{
		BusID:          busID,
		Product:        readWord(h.deviceFile(busID, "device")),
		DrivesDisplays: class == displayClass,
		SlotWidth:      h.slotWidth(busID),
	}, true
}

func (h Host) slotWidth(busID string) gpu.Num {
	folder, err := filepath.EvalSymlinks(h.deviceFile(busID, ""))
	if err != nil {
		return gpu.Num{}
	}
	lanes, err := strconv.Atoi(readWord(filepath.Join(filepath.Dir(folder), "max_link_width")))
	return gpu.When(err == nil && lanes > 0 && lanes <= mostLanes, float64(lanes))
}

func (h Host) addDriver(g *gpu.BusGPU, address string) {
	driver, err := os.Readlink(filepath.Join(h.Root, busFolder, address, "driver"))
	g.Bound = filepath.Base(driver) == "nvidia"
	g.Foreign = err == nil && !g.Bound
}

// describeUnlisted looks for a harmless reason why NVML lacks a GPU, and returns its minor number.
func (h Host) describeUnlisted(g *gpu.BusGPU, moduleAnswers bool) (minor gpu.Opt[int]) {
	if exists(h.deviceFile(g.BusID, "physfn")) {
		g.Foreign = true
	}
	if !g.Described || !moduleAnswers || h.Suspended(g.BusID) {
		return minor
	}
	text := readWord(filepath.Join(h.Root, moduleFolder, gpu.KernelAddress(g.BusID), "information"))
	for line := range strings.Lines(text) {
		name, value, _ := strings.Cut(line, ":")
		value = strings.TrimSpace(value)
		switch name {
		case "Device Minor":
			number, err := strconv.Atoi(value)
			minor = gpu.When(err == nil, number)
		case "GPU Excluded":
			g.Foreign = g.Foreign || value == "Yes"
		}
	}
	return minor
}

// deviceFolder returns where this process has the driver's devices. It is empty if their absence would say nothing.
func (h Host) deviceFolder() string {
	// A container that asks for all GPUs lacks only those that could not be started.
	if os.Getenv("NVIDIA_VISIBLE_DEVICES") == "all" {
		return ""
	}
	for _, folder := range []string{filepath.Join(h.Root, "dev"), "/dev"} {
		if exists(filepath.Join(folder, "nvidiactl")) {
			return folder
		}
	}
	return ""
}

// isWithheld reports whether this process has been kept from a GPU. A container's runtime leaves out the device, and
// may hide its minor number. On a host, a GPU that lacks those has not started.
func isWithheld(deviceFolder string, minor gpu.Opt[int]) bool {
	if deviceFolder == "" {
		return false
	}
	device := filepath.Join(deviceFolder, fmt.Sprint("nvidia", minor.V))
	if minor.OK && exists(device) {
		return !mayOpen(device)
	}
	return isContainer(filepath.Dir(deviceFolder))
}

func isContainer(root string) bool {
	if os.Getenv("NVIDIA_VISIBLE_DEVICES") != "" || os.Getenv("KUBERNETES_SERVICE_HOST") != "" {
		return true
	}
	marks := []string{".dockerenv", "run/.containerenv", "run/systemd/container"}
	return slices.ContainsFunc(marks, func(mark string) bool { return exists(filepath.Join(root, mark)) })
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
