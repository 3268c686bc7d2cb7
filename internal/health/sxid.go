// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package health

import (
	"fmt"
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const fatalSXid Reason = "fatal_sxid"

// SXidIsFatal reports whether an NVSwitch's error takes down the whole fabric, by NVIDIA's Fabric Manager guide.
// Others that call themselves fatal cost one link, and show on the GPU at its end.
func SXidIsFatal(code int) bool {
	return code == 12020 || code == 22003 || code == 22011 || code >= 23001 && code <= 23017
}

// SXid is an error of an NVSwitch. It is part of the stored format.
type SXid struct {
	Code  int       `json:"code"`
	BusID string    `json:"bus_id"`
	Time  time.Time `json:"time"`
}

// AddSXid takes in an NVSwitch's error.
func (n *Node) AddSXid(sxid SXid) {
	if !SXidIsFatal(sxid.Code) {
		return
	}
	// The first is named, since later ones follow from it.
	if !n.FatalSXid.OK {
		n.FatalSXid = gpu.Some(sxid)
	}
	n.FatalSXid.V.Time = sxid.Time
}

// Clear forgets the NVSwitches' errors up to a time.
func (n *Node) Clear(at time.Time) {
	if !n.FatalSXid.V.Time.After(at) {
		n.FatalSXid = gpu.Opt[SXid]{}
	}
}

func (n *Node) sxidIssue() Issue {
	issue := Issue{Reason: fatalSXid, State: gpu.Failed, Active: n.FatalSXid.OK, Remedy: "Drain the node and reboot it"}
	if issue.Active {
		issue.Meaning = fmt.Sprintf("the NVSwitch at %s has had the fatal SXid %d", gpu.KernelAddress(n.FatalSXid.V.BusID), n.FatalSXid.V.Code)
	}
	return issue
}
