// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

// BusGPU is what the kernel says about an NVIDIA GPU on the PCI bus.
type BusGPU struct {
	// BusID is canonical.
	BusID string
	// Product is its PCI device id. DrivesDisplays tells a graphics card from one that only computes.
	Product        string
	DrivesDisplays bool
	// SlotWidth is the most lanes that the port above it has.
	SlotWidth Num

	// Bound says that the nvidia module has taken it. Described says that the module has an entry for it in /proc.
	Bound, Described bool
	// Foreign says that it is not for NVML: a virtual function, another driver's, or one that the module is told to skip.
	Foreign bool
	// Withheld says that the collector is in a container or a job that was not given this GPU.
	Withheld bool
}
