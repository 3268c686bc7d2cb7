package nvml

import (
	"slices"
	"strconv"
	"strings"
)

// fieldName is a field's name in nvml.h, less NVML_FI_DEV_. Its id can depend on the driver.
type fieldName string

const (
	eccMode             fieldName = "ECC_CURRENT"
	eccCorrected        fieldName = "ECC_SBE_VOL_TOTAL"
	eccUncorrected      fieldName = "ECC_DBE_VOL_TOTAL"
	pagesCorrected      fieldName = "RETIRED_SBE"
	pagesUncorrected    fieldName = "RETIRED_DBE"
	retirementPending   fieldName = "RETIRED_PENDING"
	powerCapTime        fieldName = "PERF_POLICY_POWER"
	thermalTime         fieldName = "PERF_POLICY_THERMAL"
	memoryTemperature   fieldName = "MEMORY_TEMP"
	energy              fieldName = "TOTAL_ENERGY_CONSUMPTION"
	linkCount           fieldName = "NVLINK_LINK_COUNT"
	pcieReplays         fieldName = "PCIE_REPLAY_COUNTER"
	linkDataSent        fieldName = "NVLINK_THROUGHPUT_DATA_TX"
	linkDataReceived    fieldName = "NVLINK_THROUGHPUT_DATA_RX"
	rowsCorrected       fieldName = "REMAPPED_COR"
	rowsUncorrected     fieldName = "REMAPPED_UNC"
	remapPending        fieldName = "REMAPPED_PENDING"
	remapFailed         fieldName = "REMAPPED_FAILURE"
	linkReplays         fieldName = "NVLINK_ERROR_DL_REPLAY"
	linkRecoveries      fieldName = "NVLINK_ERROR_DL_RECOVERY"
	linkCRCErrors       fieldName = "NVLINK_ERROR_DL_CRC"
	linkStatus          fieldName = "NVLINK_GET_STATE"
	meanPower           fieldName = "POWER_AVERAGE"
	highestPowerLimit   fieldName = "POWER_MAX_LIMIT"
	powerLimit          fieldName = "POWER_CURRENT_LIMIT"
	linkReceiveErrors   fieldName = "NVLINK_COUNT_RCV_ERRORS"
	linkRecoveryEvents  fieldName = "NVLINK_COUNT_LINK_RECOVERY_EVENTS"
	resetStatus         fieldName = "RESET_STATUS"
	drainAndResetStatus fieldName = "DRAIN_AND_RESET_STATUS"
	recoveryAction      fieldName = "GET_GPU_RECOVERY_ACTION"
	swThermalTime       fieldName = "CLOCKS_EVENT_REASON_SW_THERM_SLOWDOWN"
	hwThermalTime       fieldName = "CLOCKS_EVENT_REASON_HW_THERM_SLOWDOWN"
	powerBrakeTime      fieldName = "CLOCKS_EVENT_REASON_HW_POWER_BRAKE_SLOWDOWN"
)

// version is a driver's, as numbers. An empty one is not known, and counts as the oldest.
type version []int

func parseVersion(text string) version {
	var v version
	for part := range strings.SplitSeq(text, ".") {
		number, err := strconv.Atoi(part)
		if err != nil {
			break
		}
		v = append(v, number)
	}
	return v
}

func (v version) before(other version) bool { return slices.Compare(v, other) < 0 }

var (
	timersAdded = version{575}
	// timersMoved is where the slowdown timers changed places with the power-smoothing settings, within a branch.
	timersMoved = version{580, 82, 7}
)

// fieldIDs gives each field's id, for the drivers from one version and before another. Most ids have never meant
// anything else, and need no bounds: a driver that is too old refuses them.
var fieldIDs = []struct {
	name         fieldName
	id           uint32
	from, before version
}{
	{name: eccMode, id: 1},
	{name: eccCorrected, id: 3},
	{name: eccUncorrected, id: 4},
	{name: pagesCorrected, id: 29},
	{name: pagesUncorrected, id: 30},
	{name: retirementPending, id: 31},
	{name: powerCapTime, id: 74},
	{name: thermalTime, id: 75, before: timersAdded},
	{name: memoryTemperature, id: 82},
	{name: energy, id: 83},
	{name: linkCount, id: 91},
	{name: pcieReplays, id: 94},
	{name: linkDataSent, id: 138},
	{name: linkDataReceived, id: 139},
	{name: rowsCorrected, id: 142},
	{name: rowsUncorrected, id: 143},
	{name: remapPending, id: 144},
	{name: remapFailed, id: 145},
	{name: linkReplays, id: 161},
	{name: linkRecoveries, id: 162},
	{name: linkCRCErrors, id: 163},
	{name: linkStatus, id: 165},
	{name: meanPower, id: 185},
	{name: highestPowerLimit, id: 188},
	{name: powerLimit, id: 190},
	{name: linkReceiveErrors, id: 208},
	{name: linkRecoveryEvents, id: 215},
	{name: resetStatus, id: 226},
	{name: drainAndResetStatus, id: 227},
	{name: recoveryAction, id: 230},
	{name: swThermalTime, id: 251, from: timersAdded, before: timersMoved},
	{name: hwThermalTime, id: 252, from: timersAdded, before: timersMoved},
	{name: powerBrakeTime, id: 253, from: timersAdded, before: timersMoved},
	{name: swThermalTime, id: 269, from: timersMoved},
	{name: hwThermalTime, id: 270, from: timersMoved},
	{name: powerBrakeTime, id: 271, from: timersMoved},
}

// fieldIDsOf returns the fields that may be asked of a driver.
func fieldIDsOf(driver version) map[fieldName]uint32 {
	ids := map[fieldName]uint32{}
	for _, row := range fieldIDs {
		if !driver.before(row.from) && (row.before == nil || driver.before(row.before)) {
			ids[row.name] = row.id
		}
	}
	return ids
}
