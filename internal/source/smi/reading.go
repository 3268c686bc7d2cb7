package smi

import (
	"cmp"
	"slices"
	"strings"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

var recoveries = map[string]gpu.Recovery{
	"None": gpu.NoRecovery, "Reset": gpu.ResetRecovery, "Drain and Reset": gpu.ResetRecovery,
	"Reboot": gpu.RebootRecovery, "Drain P2P": gpu.OtherRecovery,
}

// results returns each GPU's, in the document's order, which is that of the indexes.
func (doc *document) results() []gpu.Result {
	results := make([]gpu.Result, len(doc.GPUs))
	for i := range doc.GPUs {
		g, r := &doc.GPUs[i], &results[i]
		r.Device = gpu.Device{
			UUID: name(g.UUID), Index: i, Minor: integer(g.Minor), BusID: cmp.Or(name(g.BusID), name(g.ID)), Name: name(g.Name),
			Architecture: strings.ToLower(gpu.ProductLabel(name(g.Architecture))),
			Serial:       name(g.Serial), Driver: cmp.Or(name(doc.Driver), name(doc.Kernel)), Firmware: name(g.Firmware),
		}
		r.Reading = gpu.Reading{Full: true, Values: g.values(), MIG: flag(g.MIGMode).V == 1}
		g.addInstances(&r.Reading)
		if r.Fault, r.Cause = g.fault(); r.Fault == gpu.NoFault {
			g.addProcesses(&r.Reading)
		}
	}
	return results
}

// fault goes by the values that every working GPU has.
func (g *gpuNode) fault() (gpu.Fault, string) {
	vital := strings.Join([]string{g.UUID, g.Memory.Total, g.Temperature, g.Busy}, "\n")
	switch {
	case strings.Contains(vital, lost):
		return gpu.Lost, "nvidia-smi says that the " + lost
	case strings.Contains(vital, needsReset):
		return gpu.NeedsReset, "nvidia-smi says that the " + needsReset
	case strings.Contains(g.Memory.Total, unknownError) && strings.Contains(g.Temperature, unknownError):
		return gpu.Lost, "nvidia-smi gives errors for its values"
	default:
		return gpu.NoFault, ""
	}
}

func setAll(v *gpu.Values, values map[gpu.Field]gpu.Num) {
	for field, value := range values {
		if value.OK {
			v.Set(field, value.V)
		}
	}
}

func (m *memoryNode) values() (v gpu.Values) {
	setAll(&v, map[gpu.Field]gpu.Num{
		gpu.MemoryTotal: mebibytes.of(m.Total), gpu.MemoryReserved: mebibytes.of(m.Reserved),
		gpu.MemoryUsed: mebibytes.of(m.Used), gpu.MemoryFree: mebibytes.of(m.Free),
	})
	// Only a total that was read can contradict its parts, so that one that was not costs nothing else.
	if mebibytes.of(m.Total).OK {
		v.CheckMemory()
	}
	return v
}

func (g *gpuNode) values() gpu.Values {
	v, ecc := g.Memory.values(), &g.ECC
	reason := func(suffix string) gpu.Num { return flag(g.Reasons.get(suffix), g.OldReasons.get(suffix)) }
	setAll(&v, map[gpu.Field]gpu.Num{
		gpu.LatestBusy:          percent.of(g.Busy),
		gpu.MemoryCopyBusy:      percent.of(g.MemoryBusy),
		gpu.EncoderBusy:         percent.of(g.Encoder),
		gpu.DecoderBusy:         percent.of(g.Decoder),
		gpu.Power:               watts.of(g.Power.Draw, g.OldPower.Draw, g.Power.Average, g.Power.Instant),
		gpu.PowerLimit:          watts.of(g.Power.Limit, g.Power.Enforced, g.OldPower.Enforced),
		gpu.Temperature:         celsius.of(g.Temperature),
		gpu.MemoryTemperature:   celsius.of(g.MemoryTemperature),
		gpu.TemperatureHeadroom: celsius.of(g.Headroom),
		gpu.FanSpeed:            percent.of(g.Fan),
		gpu.SMClock:             megahertz.of(g.SMClock),
		gpu.MemoryClock:         megahertz.of(g.MemoryClock),
		gpu.PCIeGeneration:      count.of(g.Generation),
		gpu.PCIeWidth:           lanes.of(g.Width),
		gpu.PCIeReplays:         count.of(g.Replays),

		gpu.ThrottledPowerCap:   reason("_sw_power_cap"),
		gpu.ThrottledSWThermal:  reason("_sw_thermal_slowdown"),
		gpu.ThrottledHWThermal:  reason("_hw_thermal_slowdown"),
		gpu.ThrottledPowerBrake: reason("_hw_power_brake_slowdown"),
		gpu.ThrottledHWSlowdown: reason("_hw_slowdown"),
		gpu.PowerCapTotal:       microseconds.of(g.ReasonTimes.get("_sw_power_cap")),
		gpu.SWThermalTotal:      microseconds.of(g.ReasonTimes.get("_sw_therm_slowdown")),
		gpu.HWThermalTotal:      microseconds.of(g.ReasonTimes.get("_hw_therm_slowdown")),
		gpu.PowerBrakeTotal:     microseconds.of(g.ReasonTimes.get("_hw_power_brake")),

		gpu.ECCCorrected:      sum(ecc.SingleBit, ecc.SRAMCorrected, ecc.DRAMCorrected),
		gpu.ECCUncorrected:    sum(ecc.DoubleBit, ecc.SRAMUncorrected, ecc.SRAMParity, ecc.SRAMSECDED, ecc.DRAMUncorrected),
		gpu.RowsCorrected:     count.of(g.RowsCorrected),
		gpu.RowsUncorrected:   count.of(g.RowsUncorrected),
		gpu.RemapPending:      flag(g.RemapPending),
		gpu.RemapFailed:       flag(g.RemapFailed),
		gpu.PagesCorrected:    count.of(g.PagesCorrected),
		gpu.PagesUncorrected:  count.of(g.PagesUncorrected),
		gpu.RetirementPending: flag(g.RetirementPending, g.BlacklistPending),
		gpu.ResetRequired:     flag(g.ResetRequired),
		gpu.FabricUnhealthy:   g.Fabric.unhealthy(),
	})
	if recovery, ok := recoveries[strings.TrimSpace(g.Recovery)]; ok {
		v.SetRecovery(recovery)
	}
	if flag(g.ECCMode) == gpu.Some(0.0) {
		v[gpu.ECCCorrected], v[gpu.ECCUncorrected] = gpu.Num{}, gpu.Num{}
	}
	return v
}

func (f *fabricNode) unhealthy() gpu.Num {
	status, summary := name(f.Status), name(f.Summary)
	if name(f.State) != "Completed" || status == "" {
		return gpu.Num{}
	}
	return gpu.Some(gpu.Flag(status != "Success" || summary != "" && summary != "Healthy" ||
		name(f.Bandwidth) == "Degraded" || flag(f.RouteUnhealthy).V == 1))
}

// addInstances counts a GPU instance's memory once, though each of its compute instances repeats it.
func (g *gpuNode) addInstances(r *gpu.Reading) {
	if g.MIGDevices == nil {
		return
	}
	r.MIG, r.Partitioned = r.MIG || len(g.MIGDevices.Devices) > 0, true
	for _, d := range g.MIGDevices.Devices[:min(len(g.MIGDevices.Devices), maxGPUs)] {
		id := integer(d.Instance)
		if !id.OK {
			r.Partitioned = false
			continue
		}
		at := slices.IndexFunc(r.Instances, func(in gpu.Instance) bool { return in.ID == id.V })
		if at < 0 {
			memory := d.Memory.values()
			at, r.Instances = len(r.Instances), append(r.Instances,
				gpu.Instance{ID: id.V, MemoryTotal: memory[gpu.MemoryTotal], MemoryUsed: memory[gpu.MemoryUsed], SMCount: gpu.Some(0.0)})
		}
		in, sms := &r.Instances[at], integer(d.SMCount)
		part := gpu.MIGDevice{SMCount: gpu.Num{V: float64(sms.V), OK: sms.OK}}
		in.Devices, in.SMCount = append(in.Devices, part), gpu.Sum(in.SMCount, part.SMCount)
	}
}

func (g *gpuNode) addProcesses(r *gpu.Reading) {
	if r.Listed = g.Processes != nil && strings.TrimSpace(g.Processes.Text) == ""; !r.Listed {
		return
	}
	for _, p := range g.Processes.List {
		pid := integer(p.PID)
		if pid.V == 0 {
			r.Listed = false
			continue
		}
		process := gpu.Process{PID: pid.V, MPSClient: strings.Contains(p.Type, "M")}
		if memory := mebibytes.of(p.Memory); memory.V >= 0 && memory.V <= gpu.MaxMemory {
			process.Memory = memory
		}
		if r.MIG {
			process.Instance = integer(p.Instance)
		}
		r.Processes = append(r.Processes, process)
	}
}
