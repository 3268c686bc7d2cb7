//go:build linux && cgo

package nvml

import (
	"encoding/binary"
	"math"

	"github.com/NVIDIA/go-nvml/pkg/nvml"

	"github.com/otel-gpu/nvidiagpureceiver/internal/gpu"
)

const (
	fieldsSymbol = "nvmlDeviceGetFieldValues"
	allLinks     = math.MaxUint32
)

// fieldRow is a value that comes in the one batch of field values.
type fieldRow struct {
	field     gpu.Field
	id, scope uint32
	unit      unit
}

var fieldRows = []fieldRow{
	{gpu.Power, nvml.FI_DEV_POWER_AVERAGE, 0, milli},
	{gpu.PowerLimit, nvml.FI_DEV_POWER_CURRENT_LIMIT, 0, milli},
	{gpu.EnergyTotal, nvml.FI_DEV_TOTAL_ENERGY_CONSUMPTION, 0, milli},
	{gpu.MemoryTemperature, nvml.FI_DEV_MEMORY_TEMP, 0, plain},
	{gpu.PowerCapTotal, nvml.FI_DEV_PERF_POLICY_POWER, 0, nano},
	{gpu.ECCCorrected, nvml.FI_DEV_ECC_SBE_VOL_TOTAL, 0, plain},
	{gpu.ECCUncorrected, nvml.FI_DEV_ECC_DBE_VOL_TOTAL, 0, plain},
	{gpu.RowsCorrected, nvml.FI_DEV_REMAPPED_COR, 0, plain},
	{gpu.RowsUncorrected, nvml.FI_DEV_REMAPPED_UNC, 0, plain},
	{gpu.RemapPending, nvml.FI_DEV_REMAPPED_PENDING, 0, plain},
	{gpu.RemapFailed, nvml.FI_DEV_REMAPPED_FAILURE, 0, plain},
	{gpu.PagesCorrected, nvml.FI_DEV_RETIRED_SBE, 0, plain},
	{gpu.PagesUncorrected, nvml.FI_DEV_RETIRED_DBE, 0, plain},
	{gpu.RetirementPending, nvml.FI_DEV_RETIRED_PENDING, 0, plain},
	{gpu.PCIeReplays, nvml.FI_DEV_PCIE_REPLAY_COUNTER, 0, plain},
}

var nvlinkTrafficRows = []fieldRow{
	{gpu.NVLinkTxTotal, nvml.FI_DEV_NVLINK_THROUGHPUT_DATA_TX, allLinks, kibi},
	{gpu.NVLinkRxTotal, nvml.FI_DEV_NVLINK_THROUGHPUT_DATA_RX, allLinks, kibi},
}

var recoveries = [...]gpu.Recovery{
	nvml.GPU_RECOVERY_ACTION_NONE:                gpu.NoRecovery,
	nvml.GPU_RECOVERY_ACTION_GPU_RESET:           gpu.ResetRecovery,
	nvml.GPU_RECOVERY_ACTION_NODE_REBOOT:         gpu.RebootRecovery,
	nvml.GPU_RECOVERY_ACTION_DRAIN_P2P:           gpu.OtherRecovery,
	nvml.GPU_RECOVERY_ACTION_DRAIN_AND_RESET:     gpu.ResetRecovery,
	nvml.GPU_RECOVERY_ACTION_RECOVER_IMEX_DOMAIN: gpu.OtherRecovery,
	nvml.GPU_RECOVERY_ACTION_BUS_RESET:           gpu.ResetRecovery,
	nvml.GPU_RECOVERY_ACTION_SYSTEM_REBOOT:       gpu.RebootRecovery,
}

// slowdownRows are the slowdown timers, whose ids moved. On the wrong branch they name power-smoothing settings.
func slowdownRows(branch int) []fieldRow {
	first := uint32(nvml.FI_DEV_CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN)
	if branch < 575 {
		return nil
	}
	if branch < 590 {
		first = 251
	}
	return []fieldRow{
		{gpu.SWThermalTotal, first, 0, nano},
		{gpu.HWThermalTotal, first + 1, 0, nano},
		{gpu.PowerBrakeTotal, first + 2, 0, nano},
	}
}

// fieldBatch is a list of field requests, each with what to do with its answer.
type fieldBatch struct {
	values []nvml.FieldValue
	takers []func(*nvml.FieldValue)
}

func (b *fieldBatch) add(id, scope uint32, take func(*nvml.FieldValue)) {
	b.values, b.takers = append(b.values, nvml.FieldValue{FieldId: id, ScopeId: scope}), append(b.takers, take)
}

// fieldState is a GPU's batch, which is built again only when what it rests on has changed.
type fieldState struct {
	batch  fieldBatch
	basis  fieldBasis
	eccOff bool
}

type fieldBasis struct {
	mig, linksCounted, linksFromGPM bool
	refusals                        int
}

// askField adds a field that this GPU has not refused. take gets its value, if it has one.
func (d *device) askField(b *fieldBatch, id, scope uint32, wide bool, take func(float64)) {
	q := question{fieldsSymbol, int(id)<<8 | int(scope&0xff)}
	if d.refused[q] {
		return
	}
	b.add(id, scope, func(v *nvml.FieldValue) {
		switch ret := nvml.Return(v.NvmlReturn); {
		case ret == nvml.SUCCESS:
			if !wide || isWide(nvml.ValueType(v.ValueType)) {
				take(decode(nvml.ValueType(v.ValueType), v.Value))
			}
		case unsupported(ret) || ret == nvml.ERROR_INVALID_ARGUMENT: // The latter for an id newer than the driver.
			d.refused[q] = true
		default:
			d.fail(fieldsSymbol, ret)
		}
	})
}

func (d *device) askRows(b *fieldBatch, rows []fieldRow) {
	for _, row := range rows {
		if d.wanted.Fields.Has(row.field) {
			d.askField(b, row.id, row.scope, row.unit == nano, func(v float64) { d.out.Values.Set(row.field, row.unit.of(v)) })
		}
	}
}

func (d *device) send(b *fieldBatch) bool {
	for i, v := range b.values {
		// Zero means success, so an entry that the driver skips would pass as a valid reading.
		b.values[i] = nvml.FieldValue{FieldId: v.FieldId, ScopeId: v.ScopeId, NvmlReturn: uint32(nvml.ERROR_UNKNOWN)}
	}
	if len(b.values) == 0 || !d.call(fieldsSymbol, func() nvml.Return { return d.handle.GetFieldValues(b.values) }) {
		return false
	}
	for i := range b.values {
		b.takers[i](&b.values[i])
	}
	return true
}

func (d *device) readFields() {
	d.countLinks()
	f := &d.fields
	if basis := (fieldBasis{d.mig, d.links.counted, d.gpm.gives.Has(gpu.NVLinkTx), len(d.refused)}); basis != f.basis || f.batch.values == nil {
		f.basis, f.batch = basis, d.buildBatch(basis)
	}
	if f.eccOff = false; d.send(&f.batch) {
		d.links.report(&d.out)
	}
	if f.eccOff { // Some drivers then answer with uninitialized counts.
		d.out.Values[gpu.ECCCorrected], d.out.Values[gpu.ECCUncorrected] = gpu.Num{}, gpu.Num{}
	}
}

func (d *device) buildBatch(basis fieldBasis) (batch fieldBatch) {
	d.askField(&batch, nvml.FI_DEV_ECC_CURRENT, 0, false, func(v float64) { d.fields.eccOff = v == 0 })
	d.askField(&batch, nvml.FI_DEV_GET_GPU_RECOVERY_ACTION, 0, false, func(v float64) {
		if v >= 0 && v < float64(len(recoveries)) {
			d.out.Values.SetRecovery(recoveries[int(v)])
		}
	})
	d.askRows(&batch, fieldRows)
	d.askRows(&batch, slowdownRows(d.branch()))
	if !basis.linksFromGPM {
		d.askRows(&batch, nvlinkTrafficRows)
	}
	d.askLinks(&batch)
	return batch
}

func isWide(t nvml.ValueType) bool {
	return t == nvml.VALUE_TYPE_UNSIGNED_LONG || t == nvml.VALUE_TYPE_UNSIGNED_LONG_LONG || t == nvml.VALUE_TYPE_SIGNED_LONG_LONG
}

// decode reads NVML's value union. It gives NaN for an unknown type and for the all-ones marker.
func decode(t nvml.ValueType, raw [8]byte) float64 {
	wide, narrow := binary.NativeEndian.Uint64(raw[:]), binary.NativeEndian.Uint32(raw[:])
	switch {
	case t == nvml.VALUE_TYPE_DOUBLE:
		return math.Float64frombits(wide)
	case t == nvml.VALUE_TYPE_UNSIGNED_INT && narrow != math.MaxUint32:
		return float64(narrow)
	case t == nvml.VALUE_TYPE_SIGNED_LONG_LONG:
		return float64(int64(wide))
	case isWide(t) && wide != math.MaxUint64:
		return float64(wide)
	case t == nvml.VALUE_TYPE_SIGNED_INT:
		return float64(int32(narrow))
	case t == nvml.VALUE_TYPE_UNSIGNED_SHORT:
		return float64(binary.NativeEndian.Uint16(raw[:]))
	default:
		return math.NaN()
	}
}
