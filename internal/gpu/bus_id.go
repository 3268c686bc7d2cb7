// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

import (
	"regexp"
	"strings"
)

var busIDForm = regexp.MustCompile(`^[0-9a-f]{4,8}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$`)

// KernelAddress writes a PCI address as the kernel does: in lower case, with a domain of at least four digits.
func KernelAddress(busID string) string {
	address := strings.ToLower(CanonicalBusID(busID))
	for len(address) > len("0000:00:00.0") && address[0] == '0' {
		address = address[1:]
	}
	return address
}

// CanonicalBusID writes a PCI address as NVML does: in upper case, with a domain of eight digits.
// It is empty for text that is not one.
func CanonicalBusID(text string) string {
	if !busIDForm.MatchString(strings.ToLower(text)) {
		return ""
	}
	return strings.Repeat("0", len("00000000:00:00.0")-len(text)) + strings.ToUpper(text)
}
