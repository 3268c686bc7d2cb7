// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kernellog

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	xidPrefix  = "NVRM: Xid "
	sxidPrefix = "nvidia-nvswitch"

	// address is a PCI address, whose group leaves out the function.
	address = `([0-9a-fA-F]{4,8}:[0-9a-fA-F]{2}:[0-9a-fA-F]{2})(?:\.[0-7])?`
)

// All patterns begin at the start of the message, because other messages echo names that tenants choose.
var (
	xidForm  = regexp.MustCompile(`^NVRM: Xid \((?:PCI:)?` + address + `(?: GPU-I:(\d{1,3}))?(?: GPU-CI:\d+)?\): (\d{1,9})\b`)
	sxidForm = regexp.MustCompile(`^nvidia-nvswitch\d*: SXid \(PCI:` + address + `\): (\d{1,9}), (\S*)`)

	otherForms = []struct {
		kind gpu.LogKind
		form *regexp.Regexp
	}{
		{gpu.OffBus, regexp.MustCompile(`^NVRM: GPU (?:at )?` + address + `(?:: GPU)? has fallen off the bus`)},
		{gpu.OffBus, regexp.MustCompile(`^NVRM: The NVIDIA GPU ` + address + `\s(?s:.*)fallen off the bus`)},
		{gpu.InitFailed, regexp.MustCompile(`^NVRM: GPU ` + address + `: (?:RmInitAdapter|rm_init_adapter) failed`)},
	}
)

// These follow the process's name in an Xid, and are longer than the 15 bytes that a name can have.
var (
	linkSeverity   = regexp.MustCompile(`\b(Fatal|Nonfatal)\s+XC\d+\s+i\d+\s+Link\s+-?\d+\s+\(0x`)
	linkRegisters  = regexp.MustCompile(`on link \d+\(((?:0x[0-9a-fA-F]{1,8}, ){6}0x[0-9a-fA-F]{1,8})\)\s*$`)
	recoveryAction = regexp.MustCompile(`GPU recovery action changed from 0x\w+ \([^()]*\) to 0x([0-9a-fA-F]{1,8}) `)
)

// harmlessLinkBits has, for each register of Xid 74, the bits that need no action, by NVIDIA's account for Hopper.
var harmlessLinkBits = [7]uint64{0: 1<<0 | 1<<23 | 1<<30, 4: 1<<20 | 1<<23 | 1<<26 | 1<<29}

// Parse returns what a message of the kernel says about a GPU or an NVSwitch, if anything.
func Parse(text string) (gpu.LogMessage, bool) {
	switch {
	case strings.HasPrefix(text, xidPrefix):
		return parseXid(text)
	case strings.HasPrefix(text, sxidPrefix):
		return parseSXid(text)
	}
	for _, other := range otherForms {
		if m := other.form.FindStringSubmatch(text); m != nil {
			return gpu.LogMessage{Kind: other.kind, BusID: busIDOf(m[1])}, true
		}
	}
	return gpu.LogMessage{}, false
}

func busIDOf(address string) string { return gpu.CanonicalBusID(address + ".0") }

// number takes digits that a pattern has matched.
func number(digits string) gpu.Opt[int] {
	n, err := strconv.Atoi(digits)
	return gpu.When(err == nil, n)
}

func parseXid(text string) (gpu.LogMessage, bool) {
	m := xidForm.FindStringSubmatch(text)
	if m == nil {
		return gpu.LogMessage{}, false
	}
	code := min(number(m[3]).V, gpu.UnknownXid)
	message := gpu.LogMessage{Kind: gpu.LoggedXid, BusID: busIDOf(m[1]), Code: code, Instance: number(m[2])}
	switch {
	case code == gpu.NVLinkXid:
		message.Fatal = linkErrorIsFatal(text)
	case gpu.XidNeedsItsLine(code):
		if severity := linkSeverity.FindStringSubmatch(text); severity != nil {
			message.Fatal = gpu.Some(severity[1] == "Fatal")
		}
	case code == gpu.RecoveryXid:
		if action := recoveryAction.FindStringSubmatch(text); action != nil {
			n, _ := strconv.ParseUint(action[1], 16, 64)
			message.Recovery = gpu.RecoveryOfAction(n)
		}
	}
	return message, true
}

// linkErrorIsFatal goes by the registers. The words before them always say "fatal".
func linkErrorIsFatal(text string) gpu.Opt[bool] {
	m := linkRegisters.FindStringSubmatch(text)
	if m == nil {
		return gpu.Opt[bool]{}
	}
	var all, harmful uint64
	for i, register := range strings.Split(m[1], ", ") {
		bits, _ := strconv.ParseUint(register, 0, 64)
		all |= bits
		harmful |= bits &^ harmlessLinkBits[i]
	}
	return gpu.When(all != 0, harmful != 0)
}

func parseSXid(text string) (gpu.LogMessage, bool) {
	m := sxidForm.FindStringSubmatch(text)
	if m == nil {
		return gpu.LogMessage{}, false
	}
	message := gpu.LogMessage{Kind: gpu.LoggedSXid, BusID: busIDOf(m[1]), Code: number(m[2]).V}
	switch m[3] {
	case "Severity", "Data": // These repeat the code of the error before them.
		return gpu.LogMessage{}, false
	case "Fatal,":
		message.Fatal = gpu.Some(true)
	case "Non-fatal,":
		message.Fatal = gpu.Some(false)
	}
	return message, true
}
