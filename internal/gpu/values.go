package gpu

// Field names a value that the driver gives as it stands at one moment.
type Field uint8

// The fields. Those that are true or false hold 1 or 0.
const (
	MemoryTotal Field = iota
	MemoryUsed
	MemoryFree
	MemoryReserved
	BAR1Total
	BAR1Used
	LatestBusy
	MemoryCopyBusy
	EncoderBusy
	DecoderBusy
	Power
	PowerLimit
	// HighestPowerLimit is what PowerLimit can be raised to.
	HighestPowerLimit
	// ModulePower is that of a Grace module, with its CPU and all its GPUs.
	ModulePower
	Temperature
	MemoryTemperature
	TemperatureHeadroom
	FanSpeed
	SMClock
	SMClockLimit
	MemoryClock
	PerformanceState
	PCIeGeneration
	PCIeMaxGeneration
	PCIeWidth
	PCIeMaxWidth
	// PCIeTxRate and PCIeRxRate are bytes a second, over 20 ms only.
	PCIeTxRate
	PCIeRxRate
	NVLinksUp

	// ThrottleMask has all of the driver's reasons for lowering the clocks, as it numbers them.
	ThrottleMask
	ThrottledPowerCap
	ThrottledSWThermal
	ThrottledHWThermal
	ThrottledPowerBrake
	ThrottledHWSlowdown

	ECCCorrected
	ECCUncorrected
	RowsCorrected
	RowsUncorrected
	PagesCorrected
	PagesUncorrected
	PCIeReplays
	NVLinkErrors

	RemapPending
	RemapFailed
	RetirementPending
	ResetRequired
	RebootRequired
	SRAMThresholdExceeded
	FabricUnhealthy
	// FabricPending is true while the GPU has not finished registering with its NVLink fabric.
	FabricPending

	// The driver's running totals, which start again when it reloads.

	EnergyTotal
	PowerCapTotal
	SWThermalTotal
	HWThermalTotal
	PowerBrakeTotal
	NVLinkTxTotal
	NVLinkRxTotal

	numFields
)

// MaxMemory is more memory than any GPU has, in bytes.
const MaxMemory = 1 << 44

// MaxPower is more than any GPU draws, in watts.
const MaxPower = 10_000

// possible is the range outside which a value is a driver's marker or garbage, not a reading.
func (f Field) possible() (low, high float64) {
	switch f {
	case MemoryTotal, BAR1Total: // GPUs with unified memory report 0.
		return 1, MaxMemory
	case MemoryUsed, MemoryFree, MemoryReserved, BAR1Used:
		return 0, MaxMemory
	case Power, ModulePower:
		return 0, MaxPower
	case PowerLimit, HighestPowerLimit:
		return 1, MaxPower
	case Temperature, MemoryTemperature: // A missing sensor reads 0.
		return 1, 200
	case TemperatureHeadroom:
		return -200, 200
	case FanSpeed: // A fan may be driven past its rated speed.
		return 0, 2
	case SMClock, MemoryClock:
		return 0, 100e9
	case SMClockLimit:
		return 1, 100e9
	case PerformanceState: // 32 stands for unknown.
		return 0, 15
	case PCIeGeneration, PCIeMaxGeneration, PCIeWidth, PCIeMaxWidth:
		return 1, 64
	case PCIeTxRate, PCIeRxRate:
		return 0, PCIeTx.Max()
	case ThrottleMask: // The reasons fit in far fewer bits, so high ones mark garbage.
		return 0, 1 << 24
	case NVLinksUp:
		return 0, 255
	case RowsCorrected, RowsUncorrected, PagesCorrected, PagesUncorrected, PCIeReplays:
		return 0, 1<<32 - 2
	case ECCCorrected, ECCUncorrected, NVLinkErrors:
		return 0, 1 << 53
	case EnergyTotal:
		return 0, 1e15
	case PowerCapTotal, SWThermalTotal, HWThermalTotal, PowerBrakeTotal:
		return 0, 1e9
	case NVLinkTxTotal, NVLinkRxTotal:
		return 0, 1e21
	default:
		return 0, 1
	}
}

// Values holds one value for each field that is known.
type Values [numFields]Num

// Set stores a value, unless it is NaN or impossible.
func (v *Values) Set(f Field, value float64) {
	if low, high := f.possible(); value >= low && value <= high {
		v[f] = Some(value)
	}
}

// SetKnown is Set for a value that may be unknown.
func (v *Values) SetKnown(f Field, value Num) {
	if value.OK {
		v.Set(f, value.V)
	}
}

// Is reports whether a field is known and not zero.
func (v *Values) Is(f Field) bool { return v[f].OK && v[f].V != 0 }

// Recovery is what the driver says that a GPU needs.
type Recovery uint8

// The recoveries. OtherRecovery is short of a reset, such as stopping peer-to-peer traffic.
const (
	NoRecovery Recovery = iota
	ResetRecovery
	RebootRecovery
	OtherRecovery
)

// SetRecovery stores whether a reset or a reboot is required.
func (v *Values) SetRecovery(r Recovery) {
	v.Set(ResetRequired, Flag(r == ResetRecovery))
	v.Set(RebootRequired, Flag(r == RebootRecovery))
}

// CheckMemory forgets the parts of the memory that contradict its total.
func (v *Values) CheckMemory() {
	for _, part := range []Field{MemoryUsed, MemoryFree, MemoryReserved} {
		if total := v[MemoryTotal]; !total.OK || v[part].V > total.V {
			v[part] = Num{}
		}
	}
}

// CheckPower forgets a power reading of more than twice the card's limit, as a GPU gives while it wakes. Real overshoots
// are smaller. The highest limit counts, since the draw takes a moment to follow a limit that was lowered.
func (v *Values) CheckPower() {
	limit := max(v[PowerLimit].V, v[HighestPowerLimit].V)
	if limit > 0 && v[Power].V > 2*limit {
		v[Power] = Num{}
	}
}

// HasCoreReading reports whether any of memory, power, temperature and utilization is known.
func (v *Values) HasCoreReading() bool {
	return v[MemoryTotal].OK || v[MemoryUsed].OK || v[Power].OK || v[Temperature].OK || v[LatestBusy].OK
}
