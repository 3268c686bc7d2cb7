// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package kernellog

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/fixture"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

type realLines struct {
	Cases []struct {
		Text string
		Want struct {
			Kind     string
			BusID    string `json:"bus_id"`
			Code     int
			Instance gpu.Opt[int] `json:"gpu_instance"`
			Severity string
			Action   gpu.Opt[uint64] `json:"recovery_action"`
		}
	}
}

func TestRealLinesGiveTheirExpectedParse(t *testing.T) {
	lines := fixture.ReadJSON[realLines](t, fixture.External(t, "kernel-log/lines.json"))
	require.NotEmpty(t, lines.Cases)
	for _, c := range lines.Cases {
		got, ok := Parse(c.Text)
		if c.Want.Kind == "none" || c.Want.Kind == "sxid_detail" {
			assert.False(t, ok, c.Text)
			continue
		}
		want := gpu.LogMessage{Kind: gpu.LogKind(c.Want.Kind), BusID: gpu.CanonicalBusID(c.Want.BusID), Code: c.Want.Code, Instance: c.Want.Instance}
		want.Fatal = gpu.When(c.Want.Severity != "", c.Want.Severity == "fatal")
		if c.Want.Code == gpu.NVLinkXid { // Bit 16 of its third register is not a harmless one.
			want.Fatal = gpu.Some(true)
		}
		if c.Want.Action.OK {
			want.Recovery = gpu.Some(gpu.ResetRecovery)
		}
		assert.Equal(t, want, got, c.Text)
	}
}

func TestLineSaysHowGraveALinkErrorIs(t *testing.T) {
	const xid = "NVRM: Xid (PCI:0000:3b:00): "
	const link = "74, pid=1, name=a, NVLink: fatal error detected on link 2"
	for text, want := range map[string]gpu.Opt[bool]{
		link + "(0x800001, 0x0, 0x0, 0x0, 0x100000, 0x0, 0x0)":                          gpu.Some(false),
		link + "(0x101, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)":                                  gpu.Some(true),
		link + "(0x0, 0x0, 0x0, 0x0, 0x0, 0x0, 0x0)":                                    {},
		"74, NVLink: failed to train link 2 to remote PCI:0000:07:00":                   {},
		"145, pid=1, name=Fatal XC0 i0 L, RLW Nonfatal XC1 i0 Link 12 (0x1 0x2)":        gpu.Some(false),
		"149, pid=1, name=a, Nonfatal, b, NETIR_LINK_EVT  Fatal   XC0 i0 Link -1 (0x1)": gpu.Some(true),
	} {
		got, ok := Parse(xid + text)
		assert.True(t, ok, text)
		assert.Equal(t, want, got.Fatal, text)
	}
}

func TestXidThatAnotherMessageEchoesIsNone(t *testing.T) {
	_, ok := Parse(`audit: exe="/tmp/NVRM: Xid (PCI:0000:3b:00): 79, GPU has fallen off the bus."`)
	assert.False(t, ok)
}

func FuzzParse(f *testing.F) {
	f.Add("NVRM: Xid (PCI:0000:01:00 GPU-I:05 GPU-CI:00): 999999999, pid=1")
	f.Add("nvidia-nvswitch0: SXid (PCI:10000:05:00.0): 23001, Fatal, x")
	f.Fuzz(func(t *testing.T, text string) {
		if message, ok := Parse(text); ok {
			assert.NotEmpty(t, message.BusID)
			assert.True(t, message.Kind == gpu.LoggedSXid || message.Code <= gpu.UnknownXid)
		}
	})
}
