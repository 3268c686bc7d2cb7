package receiver

import (
	"github.com/otel-gpu/nvidiagpureceiver/internal/account"
	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
	"github.com/otel-gpu/nvidiagpureceiver/internal/metadata"
)

var (
	pipeTypes = map[gpu.Signal]metadata.AttributeNvidiaGpuPipeType{
		gpu.IntegerActive: metadata.AttributeNvidiaGpuPipeTypeInteger,
		gpu.DFMAActive:    metadata.AttributeNvidiaGpuPipeTypeDfma,
		gpu.HMMAActive:    metadata.AttributeNvidiaGpuPipeTypeHmma,
		gpu.DMMAActive:    metadata.AttributeNvidiaGpuPipeTypeDmma,
		gpu.IMMAActive:    metadata.AttributeNvidiaGpuPipeTypeImma,
		gpu.FP64Active:    metadata.AttributeNvidiaGpuPipeTypeFp64,
		gpu.FP32Active:    metadata.AttributeNvidiaGpuPipeTypeFp32,
		gpu.FP16Active:    metadata.AttributeNvidiaGpuPipeTypeFp16,
	}
	engineTypes = map[gpu.Signal]metadata.AttributeNvidiaGpuEngineType{
		gpu.DecoderActive:     metadata.AttributeNvidiaGpuEngineTypeDecoder,
		gpu.EncoderActive:     metadata.AttributeNvidiaGpuEngineTypeEncoder,
		gpu.JPEGActive:        metadata.AttributeNvidiaGpuEngineTypeJpeg,
		gpu.OpticalFlowActive: metadata.AttributeNvidiaGpuEngineTypeOpticalFlow,
	}
	cacheTypes = map[gpu.Signal]metadata.AttributeNvidiaGpuCacheType{
		gpu.HostCacheHits: metadata.AttributeNvidiaGpuCacheTypeHostMemory,
		gpu.PeerCacheHits: metadata.AttributeNvidiaGpuCacheTypePeerMemory,
		gpu.DRAMCacheHits: metadata.AttributeNvidiaGpuCacheTypeDram,
	}
	throttleTimers = map[gpu.Signal]metadata.AttributeNvidiaGpuThrottleReason{
		gpu.PowerCapTime:   metadata.AttributeNvidiaGpuThrottleReasonPowerCap,
		gpu.SWThermalTime:  metadata.AttributeNvidiaGpuThrottleReasonSwThermal,
		gpu.HWThermalTime:  metadata.AttributeNvidiaGpuThrottleReasonHwThermal,
		gpu.PowerBrakeTime: metadata.AttributeNvidiaGpuThrottleReasonPowerBrake,
	}
)

// recordShare records a GPU's mean over the interval.
func (r *recorder) recordShare(m gpu.Measure) {
	mb, mean := r.mb, m.Mean()
	if !mean.OK {
		return
	}
	switch m.Signal {
	case gpu.GraphicsActive:
		mb.RecordNvidiaGpuGraphicsEngineUtilizationDataPoint(r.now, mean.V)
	case gpu.SMActive:
		mb.RecordNvidiaGpuSmUtilizationDataPoint(r.now, mean.V)
	case gpu.SMOccupancy:
		mb.RecordNvidiaGpuSmOccupancyDataPoint(r.now, mean.V)
	case gpu.TensorActive:
		mb.RecordNvidiaGpuTensorPipeUtilizationDataPoint(r.now, mean.V)
	case gpu.FLOPUse:
		mb.RecordNvidiaGpuFlopUtilizationDataPoint(r.now, mean.V)
	case gpu.MemoryActive:
		mb.RecordNvidiaGpuMemoryInterfaceUtilizationDataPoint(r.now, mean.V)
	default:
		if pipe, ok := pipeTypes[m.Signal]; ok {
			mb.RecordNvidiaGpuPipeUtilizationDataPoint(r.now, mean.V, pipe)
		} else if engine, ok := engineTypes[m.Signal]; ok {
			mb.RecordNvidiaGpuEngineUtilizationDataPoint(r.now, mean.V, int64(m.Unit), engine)
		} else if cache, ok := cacheTypes[m.Signal]; ok {
			mb.RecordNvidiaGpuCacheHitRatioDataPoint(r.now, mean.V, cache)
		}
	}
}

// recordTotal records one of a GPU's counters.
func (r *recorder) recordTotal(m gpu.Measure) {
	mb, direction := r.mb, metadata.AttributeNetworkIoDirectionReceive
	if m.Signal == gpu.PCIeTx || m.Signal == gpu.NVLinkTx || m.Signal == gpu.LinkTx || m.Signal == gpu.C2CTx {
		direction = metadata.AttributeNetworkIoDirectionTransmit
	}
	switch m.Signal {
	case gpu.Busy:
		mb.RecordNvidiaGpuBusyTimeDataPoint(r.now, m.Sum)
	case gpu.SMActive:
		mb.RecordNvidiaGpuSmTimeDataPoint(r.now, m.Sum)
	case gpu.TensorActive:
		mb.RecordNvidiaGpuTensorPipeTimeDataPoint(r.now, m.Sum)
	case gpu.Energy:
		mb.RecordHwEnergyDataPoint(r.now, m.Sum, typeGPU)
	case gpu.PCIeTx, gpu.PCIeRx:
		mb.RecordHwGpuIoDataPoint(r.now, whole(m.Sum), direction)
	case gpu.NVLinkTx, gpu.NVLinkRx:
		mb.RecordNvidiaGpuNvlinkIoDataPoint(r.now, whole(m.Sum), direction)
	case gpu.LinkTx, gpu.LinkRx:
		mb.RecordNvidiaGpuNvlinkLinkIoDataPoint(r.now, whole(m.Sum), direction, int64(m.Unit))
	case gpu.C2CTx, gpu.C2CRx:
		mb.RecordNvidiaGpuC2cIoDataPoint(r.now, whole(m.Sum), direction)
	default:
		if reason, ok := throttleTimers[m.Signal]; ok {
			mb.RecordNvidiaGpuThrottleTimeDataPoint(r.now, m.Sum, reason)
		}
	}
}

func (r *recorder) recordInstance(in *account.Instance) {
	mb := r.mb
	r.integer(mb.RecordNvidiaGpuMigMemoryUsageDataPoint, in.MemoryUsed)
	r.integer(mb.RecordNvidiaGpuMigMemoryLimitDataPoint, in.MemoryTotal)
	r.integer(mb.RecordNvidiaGpuMigSmCountDataPoint, in.SMCount)
	r.double(mb.RecordNvidiaGpuMigAllocationShareDataPoint, in.Held)
	r.double(mb.RecordNvidiaGpuMigSmUtilizationDataPoint, in.Activity.Mean(gpu.SMActive))
	r.double(mb.RecordNvidiaGpuMigSmOccupancyDataPoint, in.Activity.Mean(gpu.SMOccupancy))
	r.double(mb.RecordNvidiaGpuMigTensorPipeUtilizationDataPoint, in.Activity.Mean(gpu.TensorActive))
	r.double(mb.RecordNvidiaGpuMigMemoryInterfaceUtilizationDataPoint, in.Activity.Mean(gpu.MemoryActive))
	for _, m := range in.Activity {
		if pipe, ok := pipeTypes[m.Signal]; ok {
			doubleBy(r, mb.RecordNvidiaGpuMigPipeUtilizationDataPoint, m.Mean(), pipe)
		}
	}
}
