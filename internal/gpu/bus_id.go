// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package gpu

import (
	"regexp"
	"strings"
)

var busIDForm = regexp.MustCompile(`^(?:[0-9a-f]{4}){1,2}:[0-9a-f]{2}:[0-9a-f]{2}\.[0-7]$`)

// CanonicalBusID writes a PCI address as NVML does: in upper case, with a domain of eight digits.
// It is empty for text that is not one.
func CanonicalBusID(text string) string {
	if !busIDForm.MatchString(strings.ToLower(text)) {
		return ""
	}
	return strings.Repeat("0", len("00000000:00:00.0")-len(text)) + strings.ToUpper(text)
}
