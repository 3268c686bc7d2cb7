// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package decide

import (
	"time"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

// Clear takes the time of the clear file, and reports whether that is news. It then forgets the faults up to that time
// that no reading would end, and the lost GPUs that the bus no longer has. The next readings announce the change.
func (d *Decider) Clear(now, touched time.Time, known *inventory.Inventory) bool {
	state := &d.State
	if touched.Equal(state.ClearMark) {
		return false
	}
	state.ClearMark = touched
	state.ClearedAt = touched
	if touched.After(now) {
		state.ClearedAt = now
	}

	state.Node.Clear(state.ClearedAt)
	for uuid, g := range state.GPUs {
		g.Health.Clear(state.ClearedAt)
		isOnBus := state.Census.On(g.Device.BusID).BusID != ""
		if g.Health.Fault == gpu.Lost && !isOnBus {
			d.forget(uuid)
			known.Forget(uuid)
		}
	}
	return true
}
