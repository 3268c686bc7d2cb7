// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package nvml

import "github.com/otel-gpu/nvidiagpureceiver/internal/gpu"

// gpmRow maps count GPM ids, stride apart, to the engines or links of a signal from firstUnit on.
type gpmRow struct {
	id                       uint32
	signal                   gpu.Signal
	count, stride, firstUnit int
}

func one(id uint32, signal gpu.Signal) gpmRow { return gpmRow{id: id, signal: signal, count: 1} }

// gpmGroups holds the ids of nvmlGpmMetricId_t by the release that brought them. A driver may fail a whole call for one
// id that it does not know, so each group first goes in a call of its own. None has more than maxIDsInACall.
var gpmGroups = [][]gpmRow{
	{
		one(1, gpu.GraphicsActive),
		one(2, gpu.SMActive),
		one(3, gpu.SMOccupancy),
		one(4, gpu.IntegerActive),
		one(5, gpu.TensorActive),
		one(6, gpu.DFMAActive),
		one(7, gpu.HMMAActive),
		one(9, gpu.IMMAActive),
		one(10, gpu.MemoryActive),
		one(11, gpu.FP64Active),
		one(12, gpu.FP32Active),
		one(13, gpu.FP16Active),
		one(20, gpu.PCIeTx),
		one(21, gpu.PCIeRx),
		{id: 30, signal: gpu.DecoderActive, count: 8, stride: 1},
		{id: 40, signal: gpu.JPEGActive, count: 8, stride: 1},
		one(50, gpu.OpticalFlowActive),
		one(60, gpu.NVLinkRx),
		one(61, gpu.NVLinkTx),
		{id: 62, signal: gpu.LinkRx, count: 18, stride: 2},
		{id: 63, signal: gpu.LinkTx, count: 18, stride: 2},
	},
	{{id: 51, signal: gpu.OpticalFlowActive, count: 1, firstUnit: 1}},
	{
		one(100, gpu.C2CTx),
		one(101, gpu.C2CRx),
		one(160, gpu.HostCacheHits),
		one(162, gpu.PeerCacheHits),
		one(164, gpu.DRAMCacheHits),
		{id: 166, signal: gpu.EncoderActive, count: 4, stride: 1},
	},
	{one(8, gpu.DMMAActive)},
	{
		{id: 212, signal: gpu.LinkRx, count: 18, stride: 2, firstUnit: 18},
		{id: 213, signal: gpu.LinkTx, count: 18, stride: 2, firstUnit: 18},
	},
	{
		{id: 405, signal: gpu.LinkRx, count: 36, stride: 2, firstUnit: 36},
		{id: 406, signal: gpu.LinkTx, count: 36, stride: 2, firstUnit: 36},
	},
}

// gpmID is one GPM id, and where its value goes.
type gpmID struct {
	id     uint32
	signal gpu.Signal
	unit   int
}

// gpmBatches lists the calls that fetch the wanted signals of a GPU with so many links.
func gpmBatches(wanted gpu.Set[gpu.Signal], links int) [][]gpmID {
	var batches [][]gpmID
	for _, group := range gpmGroups {
		var batch []gpmID
		for _, row := range group {
			if wanted.Has(row.signal) {
				batch = append(batch, row.ids(links)...)
			}
		}
		if len(batch) > 0 {
			batches = append(batches, batch)
		}
	}
	return batches
}

func (row gpmRow) ids(links int) []gpmID {
	count := row.count
	if row.signal == gpu.LinkRx || row.signal == gpu.LinkTx {
		count = min(count, links-row.firstUnit)
	}
	var ids []gpmID
	for n := range count {
		ids = append(ids, gpmID{id: row.id + uint32(n*row.stride), signal: row.signal, unit: row.firstUnit + n})
	}
	return ids
}
