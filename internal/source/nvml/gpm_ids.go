//go:build linux && cgo

package nvml

import (
	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

// gpmRow maps count GPM ids, stride apart, to the units of a signal from firstUnit on.
type gpmRow struct {
	id                       nvml.GpmMetricId
	signal                   gpu.Signal
	count, stride, firstUnit int
}

func one(id nvml.GpmMetricId, signal gpu.Signal) gpmRow { return gpmRow{id, signal, 1, 1, 0} }

// gpmGroups holds the ids by the release that brought them. A driver may fail a whole call for one id that it does
// not know, so each group first goes in a call of its own. None has more than maxIDsInACall.
var gpmGroups = [][]gpmRow{
	{
		one(nvml.GPM_METRIC_GRAPHICS_UTIL, gpu.GraphicsActive),
		one(nvml.GPM_METRIC_SM_UTIL, gpu.SMActive),
		one(nvml.GPM_METRIC_SM_OCCUPANCY, gpu.SMOccupancy),
		one(nvml.GPM_METRIC_INTEGER_UTIL, gpu.IntegerActive),
		one(nvml.GPM_METRIC_ANY_TENSOR_UTIL, gpu.TensorActive),
		one(nvml.GPM_METRIC_DFMA_TENSOR_UTIL, gpu.DFMAActive),
		one(nvml.GPM_METRIC_HMMA_TENSOR_UTIL, gpu.HMMAActive),
		one(nvml.GPM_METRIC_IMMA_TENSOR_UTIL, gpu.IMMAActive),
		one(nvml.GPM_METRIC_DRAM_BW_UTIL, gpu.MemoryActive),
		one(nvml.GPM_METRIC_FP64_UTIL, gpu.FP64Active),
		one(nvml.GPM_METRIC_FP32_UTIL, gpu.FP32Active),
		one(nvml.GPM_METRIC_FP16_UTIL, gpu.FP16Active),
		one(nvml.GPM_METRIC_PCIE_TX_PER_SEC, gpu.PCIeTx),
		one(nvml.GPM_METRIC_PCIE_RX_PER_SEC, gpu.PCIeRx),
		one(nvml.GPM_METRIC_NVLINK_TOTAL_RX_PER_SEC, gpu.NVLinkRx),
		one(nvml.GPM_METRIC_NVLINK_TOTAL_TX_PER_SEC, gpu.NVLinkTx),
		{nvml.GPM_METRIC_NVDEC_0_UTIL, gpu.DecoderActive, 8, 1, 0},
		{nvml.GPM_METRIC_NVJPG_0_UTIL, gpu.JPEGActive, 8, 1, 0},
		one(nvml.GPM_METRIC_NVOFA_0_UTIL, gpu.OpticalFlowActive),
		{nvml.GPM_METRIC_NVLINK_L0_RX_PER_SEC, gpu.LinkRx, 18, 2, 0},
		{nvml.GPM_METRIC_NVLINK_L0_TX_PER_SEC, gpu.LinkTx, 18, 2, 0},
	},
	{{nvml.GPM_METRIC_NVOFA_1_UTIL, gpu.OpticalFlowActive, 1, 1, 1}},
	{
		one(nvml.GPM_METRIC_C2C_TOTAL_TX_PER_SEC, gpu.C2CTx),
		one(nvml.GPM_METRIC_C2C_TOTAL_RX_PER_SEC, gpu.C2CRx),
		one(nvml.GPM_METRIC_HOSTMEM_CACHE_HIT, gpu.HostCacheHits),
		one(nvml.GPM_METRIC_PEERMEM_CACHE_HIT, gpu.PeerCacheHits),
		one(nvml.GPM_METRIC_DRAM_CACHE_HIT, gpu.DRAMCacheHits),
		{nvml.GPM_METRIC_NVENC_0_UTIL, gpu.EncoderActive, 4, 1, 0},
	},
	{one(nvml.GPM_METRIC_DMMA_TENSOR_UTIL, gpu.DMMAActive)},
	{
		{nvml.GPM_METRIC_NVLINK_L18_RX_PER_SEC, gpu.LinkRx, 18, 2, 18},
		{nvml.GPM_METRIC_NVLINK_L18_TX_PER_SEC, gpu.LinkTx, 18, 2, 18},
	},
	{
		{nvml.GPM_METRIC_NVLINK_L36_RX_PER_SEC, gpu.LinkRx, 36, 2, 36},
		{nvml.GPM_METRIC_NVLINK_L36_TX_PER_SEC, gpu.LinkTx, 36, 2, 36},
	},
}

// gpmID is one GPM id, and where its value goes.
type gpmID struct {
	id     uint32
	signal gpu.Signal
	unit   int
}

// gpmBatches lists the calls that fetch the wanted signals. Links from the given number on are left out.
func gpmBatches(wanted gpu.Set[gpu.Signal], links int) [][]gpmID {
	var batches [][]gpmID
	for _, group := range gpmGroups {
		var batch []gpmID
		for _, row := range group {
			perLink := row.signal == gpu.LinkRx || row.signal == gpu.LinkTx
			for n := range row.count {
				if unit := row.firstUnit + n; wanted.Has(row.signal) && (!perLink || unit < links) {
					batch = append(batch, gpmID{uint32(row.id) + uint32(n*row.stride), row.signal, unit})
				}
			}
		}
		if len(batch) > 0 {
			batches = append(batches, batch)
		}
	}
	return batches
}
