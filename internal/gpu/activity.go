package gpu

// Signal names something that is measured over a stretch of time: a share, or a rate.
type Signal uint8

// Shares.
const (
	GraphicsActive Signal = iota
	SMActive
	SMOccupancy
	TensorActive
	IntegerActive
	DFMAActive
	HMMAActive
	DMMAActive
	IMMAActive
	FP64Active
	FP32Active
	FP16Active
	MemoryActive
	DecoderActive
	EncoderActive
	JPEGActive
	OpticalFlowActive
	HostCacheHits
	PeerCacheHits
	DRAMCacheHits
	// SampledBusy is the mean of the driver's utilization samples.
	SampledBusy
	// Busy is the best measure that a GPU has of its busy share.
	Busy
	// FLOPUse is tensor activity times the SM clock's share of its limit.
	FLOPUse
	PowerCapTime
	SWThermalTime
	HWThermalTime
	PowerBrakeTime

	// Rates, in bytes a second.

	PCIeTx
	PCIeRx
	NVLinkTx
	NVLinkRx
	LinkTx
	LinkRx
	C2CTx
	C2CRx

	// Energy is a rate in watts.
	Energy
)

// IsShare tells shares from rates.
func (s Signal) IsShare() bool { return s < PCIeTx }

// Max is the highest mean that the signal can have.
func (s Signal) Max() float64 {
	switch {
	case s.IsShare():
		return 1
	case s == Energy:
		return MaxPower
	case s == PCIeTx || s == PCIeRx:
		return 2e12
	default:
		return 1e14
	}
}

// Measure is a signal summed over the time for which it was measured.
// Keeping both lets windows be joined, and gaps be left out.
type Measure struct {
	Signal  Signal
	Unit    int     // the engine or link, for signals that have several
	Sum     float64 // seconds, bytes or joules
	Seconds float64
}

// Mean is the signal's mean, unknown if it was not measured.
func (m Measure) Mean() Num { return Ratio(Some(m.Sum), Some(m.Seconds)) }

// Activity is a list of measures, at most one for each signal and unit.
type Activity []Measure

// Get returns the measure of a signal that has no units. Its Seconds are 0 if it was not measured.
func (a Activity) Get(s Signal) Measure {
	for _, m := range a {
		if m.Signal == s {
			return m
		}
	}
	return Measure{Signal: s}
}

// Mean is the mean of a signal that has no units.
func (a Activity) Mean(s Signal) Num { return a.Get(s).Mean() }

// Add joins m to what is there, and returns the result.
func (a *Activity) Add(m Measure) Measure {
	for i := range *a {
		if have := &(*a)[i]; have.Signal == m.Signal && have.Unit == m.Unit {
			have.Sum += m.Sum
			have.Seconds += m.Seconds
			return *have
		}
	}
	*a = append(*a, m)
	return m
}
