package gpu

// Field names a value that the driver gives as it stands at one moment.
type Field uint8

// The fields. Those that are true or false hold 1 or 0.
const (
	MemoryTotal Field = iota
	MemoryUsed
	MemoryFree
	MemoryReserved
	LatestBusy
	MemoryCopyBusy
	EncoderBusy
	DecoderBusy
	Power
	PowerLimit
	Temperature
	MemoryTemperature
	TemperatureHeadroom
	FanSpeed
	SMClock
	MemoryClock
	PCIeGeneration
	PCIeWidth
	NVLinksUp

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
	FabricUnhealthy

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
	case MemoryTotal: // GPUs with unified memory report 0.
		return 1, MaxMemory
	case MemoryUsed, MemoryFree, MemoryReserved:
		return 0, MaxMemory
	case Power:
		return 0, MaxPower
	case PowerLimit:
		return 1, MaxPower
	case Temperature, MemoryTemperature: // A missing sensor reads 0.
		return 1, 200
	case TemperatureHeadroom:
		return -200, 200
	case FanSpeed: // A fan may be driven past its rated speed.
		return 0, 2
	case SMClock, MemoryClock:
		return 0, 100e9
	case PCIeGeneration, PCIeWidth:
		return 1, 64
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
	v[ResetRequired], v[RebootRequired] = Some(Flag(r == ResetRecovery)), Some(Flag(r == RebootRecovery))
}

// CheckMemory forgets the parts of the memory that contradict its total.
func (v *Values) CheckMemory() {
	for _, part := range []Field{MemoryUsed, MemoryFree, MemoryReserved} {
		if total := v[MemoryTotal]; !total.OK || v[part].V > total.V {
			v[part] = Num{}
		}
	}
}
