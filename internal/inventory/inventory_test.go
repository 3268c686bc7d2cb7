// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package inventory_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/inventory"
)

func device(index int) gpu.Device {
	return gpu.Device{UUID: fmt.Sprint("GPU-", index), Index: index, BusID: fmt.Sprintf("00000000:0%d:00.0", index)}
}

func knowing(count int) *inventory.Inventory {
	inv := inventory.New(inventory.Selection{})
	for index := range count {
		inv.Admit(device(index))
	}
	return inv
}

func TestKnownGPUIsExplainedByWhatIsAtItsPosition(t *testing.T) {
	// The bus id outranks the index, which has moved.
	silent := inventory.Unidentified{Position: gpu.Position{Index: gpu.Some(0), BusID: device(2).BusID}, Fault: gpu.Stuck, Cause: "it hangs"}
	results, status := knowing(3).Reconcile(inventory.Listing{
		Found: []string{"GPU-1"}, Unidentified: []inventory.Unidentified{silent}, Absence: gpu.Lost, AbsenceCause: "it is gone",
	})
	assert.Equal(t, []gpu.Result{{Device: device(0), Fault: gpu.Lost, Cause: "it is gone"}, {Device: device(2), Fault: gpu.Stuck, Cause: "it hangs"}}, results)
	assert.Equal(t, gpu.Status{State: gpu.NodeOK}, status)
}

func TestGPUThatWasNeverSeenIsCountedUnlessItIsExcluded(t *testing.T) {
	exclude, err := inventory.ParseSelectors("devices.exclude", []string{"2"})
	require.NoError(t, err)
	var listing inventory.Listing
	for index, fault := range []gpu.Fault{gpu.Lost, gpu.Denied, gpu.Lost} {
		listing.Unidentified = append(listing.Unidentified, inventory.Unidentified{Position: gpu.Position{Index: gpu.Some(index)}, Fault: fault})
	}
	_, status := inventory.New(inventory.Selection{Exclude: exclude}).Reconcile(listing)
	assert.Equal(t, []gpu.Health{gpu.Failed, gpu.Unknown}, status.Unidentified)
	assert.Len(t, status.Problems, 2)
}

func TestSleepingGPUIsNotLost(t *testing.T) {
	inv := knowing(2)
	inv.SetSuspended(map[string]bool{device(0).BusID: true, device(1).BusID: false})
	assert.False(t, inv.AllAsleep())
	results, _ := inv.Reconcile(inventory.Listing{Found: []string{"GPU-1"}, Absence: gpu.Lost})
	assert.Equal(t, []gpu.Result{{Device: device(0), Fault: gpu.Suspended}}, results)
}

func TestSelectionGoesByTheIndexThatAGPUFirstHad(t *testing.T) {
	include, err := inventory.ParseSelectors("devices.include", []string{"1"})
	require.NoError(t, err)
	selection := inventory.Selection{Include: include}
	inv := inventory.New(selection)
	assert.True(t, inv.Admit(device(1)))
	assert.False(t, inv.Admit(device(2)))

	assert.True(t, inv.Admit(gpu.Device{UUID: "GPU-1", Index: 0}))
	assert.False(t, inv.Admit(gpu.Device{UUID: "GPU-2", Index: 1}))
}
