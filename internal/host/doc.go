// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

// Package host reads what the kernel says about the node, without touching the NVIDIA driver: its boot time, its PCI
// devices, its CPUs and memory. It also opens, safely, the files that tenants control.
package host
