// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"fmt"
	"strings"
)

// dcgmMetric is one of dcgm-exporter's defaults, under its names up to 4.8 and from 4.9 on.
type dcgmMetric struct {
	old string
	// toOld turns a base unit into the old name's. The new names have base units.
	toOld, current string
	// instance takes the place of gpu on a GPU that is split by MIG.
	gpu, instance string
}

const (
	toMHz     = " / 1e6"
	toMiB     = " / 1048576"
	toPercent = " * 100"
)

var dcgmMetrics = []dcgmMetric{
	{"DEV_SM_CLOCK", toMHz, "DEV_SM_CLOCK_HERTZ", "nvidia_gpu_sm_clock_hertz", ""},
	{"DEV_MEM_CLOCK", toMHz, "DEV_MEMORY_CLOCK_HERTZ", "nvidia_gpu_memory_clock_hertz", ""},
	{"DEV_MEMORY_TEMP", "", "DEV_MEMORY_TEMP_CELSIUS", `hw_temperature_celsius{hw_sensor_location="memory"}`, ""},
	{"DEV_GPU_TEMP", "", "DEV_GPU_TEMP_CELSIUS", `hw_temperature_celsius{hw_sensor_location="gpu"}`, ""},
	{"DEV_POWER_USAGE", "", "DEV_BOARD_POWER_WATTS", "hw_power_watts", ""},
	{"DEV_TOTAL_ENERGY_CONSUMPTION", " * 1000", "DEV_GPU_ENERGY_JOULES_TOTAL", "hw_energy_joules_total", ""},
	{"DEV_PCIE_REPLAY_COUNTER", "", "DEV_PCIE_REPLAY_TOTAL", "nvidia_gpu_pcie_replay_total", ""},
	{"DEV_GPU_UTIL", toPercent, "DEV_GPU_UTIL_RATIO", `hw_gpu_utilization_ratio{hw_gpu_task="general"}`, ""},
	{"DEV_MEM_COPY_UTIL", toPercent, "DEV_MEMORY_UTIL_RATIO", "nvidia_gpu_memory_copy_utilization_ratio", ""},
	{"DEV_ENC_UTIL", toPercent, "DEV_ENC_UTIL_RATIO", `hw_gpu_utilization_ratio{hw_gpu_task="encoder"}`, ""},
	{"DEV_DEC_UTIL", toPercent, "DEV_DEC_UTIL_RATIO", `hw_gpu_utilization_ratio{hw_gpu_task="decoder"}`, ""},
	{"DEV_XID_ERRORS", "", "DEV_XID_ERROR", `nvidia_gpu_xid_last or on (hw_id) 0 * nvidia_gpu_health_issue{nvidia_gpu_health_reason="fatal_xid"}`, ""},
	{"DEV_FB_TOTAL", toMiB, "DEV_FB_CAPACITY_BYTES", "hw_gpu_memory_limit_bytes", "nvidia_gpu_mig_memory_limit_bytes"},
	{"DEV_FB_FREE", toMiB, "DEV_FB_FREE_BYTES", "nvidia_gpu_memory_free_bytes", "nvidia_gpu_mig_memory_limit_bytes - nvidia_gpu_mig_memory_usage_bytes"},
	{"DEV_FB_USED", toMiB, "DEV_FB_USED_BYTES", "hw_gpu_memory_usage_bytes", "nvidia_gpu_mig_memory_usage_bytes"},
	{"DEV_FB_RESERVED", toMiB, "DEV_FB_RESERVED_BYTES", "nvidia_gpu_memory_reserved_bytes", ""},
	// DCGM's MB is a thousand KiB.
	{"DEV_NVLINK_BANDWIDTH_TOTAL", " / 1024000", "DEV_NVLINK_THROUGHPUT_BYTES_PER_SECOND", "rate(nvidia_gpu_nvlink_io_bytes_total[1m])", ""},
	{"DEV_UNCORRECTABLE_REMAPPED_ROWS", "", "DEV_ROW_REMAP_UNCORRECTABLE_TOTAL", `nvidia_gpu_memory_remapped_rows{error_type="uncorrected"}`, ""},
	{"DEV_CORRECTABLE_REMAPPED_ROWS", "", "DEV_ROW_REMAP_CORRECTABLE_TOTAL", `nvidia_gpu_memory_remapped_rows{error_type="corrected"}`, ""},
	{"DEV_ROW_REMAP_FAILURE", "", "DEV_ROW_REMAP_FAILED", `nvidia_gpu_health_issue{nvidia_gpu_health_reason="remap_failed"}`, ""},
	// A GPU that is split by MIG may give it only while idle.
	{"PROF_GR_ENGINE_ACTIVE", "", "PROF_GR_ENGINE_UTIL_RATIO", "nvidia_gpu_graphics_engine_utilization_ratio unless on (hw_id) nvidia_gpu_mig_memory_limit_bytes", ""},
	{"PROF_PIPE_TENSOR_ACTIVE", "", "PROF_TENSOR_UTIL_RATIO", "nvidia_gpu_tensor_pipe_utilization_ratio", "nvidia_gpu_mig_tensor_pipe_utilization_ratio"},
	{"PROF_DRAM_ACTIVE", "", "PROF_DRAM_UTIL_RATIO", "nvidia_gpu_memory_interface_utilization_ratio", "nvidia_gpu_mig_memory_interface_utilization_ratio"},
	{"PROF_PCIE_TX_BYTES", "", "PROF_PCIE_TX_BYTES", `rate(hw_gpu_io_bytes_total{network_io_direction="transmit"}[1m])`, ""},
	{"PROF_PCIE_RX_BYTES", "", "PROF_PCIE_RX_BYTES", `rate(hw_gpu_io_bytes_total{network_io_direction="receive"}[1m])`, ""},
}

const (
	labelSeries = "nvidia_gpu:dcgm_labels:info"
	// deviceLabels tell GPUs and MIG instances apart.
	deviceLabels = "job, host_name, hw_id, nvidia_gpu_mig_instance_id"
)

// dcgmLabels are dcgm-exporter's, each with its value and where that comes from.
var dcgmLabels = [][3]string{
	{"UUID", "$1", "hw_id"},
	{"gpu", "$1", "nvidia_gpu_index"},
	{"pci_bus_id", "$1", "nvidia_gpu_pci_bus_id"},
	{"device", "nvidia$1", "nvidia_gpu_minor"},
	{"modelName", "$1", "hw_model"},
	{"GPU_I_ID", "$1", "nvidia_gpu_mig_instance_id"},
	{"GPU_I_PROFILE", "$1", "nvidia_gpu_mig_profile"},
	{"instance", "$1", "host_name"},
	{"Hostname", "$1", "host_name"},
	{"hostname", "$1", "host_name"},
	{"DCGM_FI_DRIVER_VERSION", "$1", "hw_driver_version"},
	{"DCGM_FI_SYSTEM_DRIVER_VERSION", "$1", "hw_driver_version"},
	{"namespace", "$1", "k8s_namespace_name"},
	{"pod", "$1", "k8s_pod_name"},
	{"container", "$1", "k8s_container_name"},
}

// Series linger for five minutes after a collector's restart, so each join takes the newest.
const dcgmJoins = `      - record: nvidia_gpu:dcgm_places:info
        expr: |
          topk by (` + deviceLabels + `) (1, label_replace(
            timestamp(target_info{nvidia_gpu_uuid!="", nvidia_gpu_workload_kind=""}), "hw_id", "$1", "nvidia_gpu_uuid", "(.+)"))
          * on (job, host_name, hw_id) group_left (hw_driver_version) topk by (job, host_name, hw_id) (1, timestamp(nvidia_gpu_info))
          > bool 0
      - record: nvidia_gpu:dcgm_holders:info
        expr: |
          topk by (` + deviceLabels + `) (1, timestamp(nvidia_gpu_workload_info{nvidia_gpu_sharing_mode=~"exclusive|mig"})) > bool 0
`

func dcgmRules() string {
	var out strings.Builder
	out.WriteString("# Generated by internal/deploygen. DO NOT EDIT.\ngroups:\n  - name: nvidia-gpu-dcgm\n    rules:\n" + dcgmJoins)

	var names, arguments []string
	for _, l := range dcgmLabels {
		names = append(names, l[0])
		arguments = append(arguments, fmt.Sprintf(`%q, %q, %q, "(.+)")`, l[0], l[1], l[2]))
	}
	fmt.Fprintf(&out, `      - record: %s
        expr: |
          group by (%s, %s) (
            %s
              nvidia_gpu:dcgm_places:info * on (%[2]s) group_left (k8s_namespace_name, k8s_pod_name, k8s_container_name) nvidia_gpu:dcgm_holders:info
              or on (%[2]s) nvidia_gpu:dcgm_places:info,
              %[5]s)
`, labelSeries, deviceLabels, strings.Join(names, ", "), strings.Repeat("label_replace(", len(dcgmLabels)), strings.Join(arguments, ",\n              "))

	for _, m := range dcgmMetrics {
		source := m.gpu
		if m.instance != "" {
			source = fmt.Sprintf("%s or on (hw_id) %s", m.instance, m.gpu)
		}
		record := func(name, unit, otherLabels string) {
			fmt.Fprintf(&out, `      - record: DCGM_FI_%s
        expr: |
          sum without (host_name, hw_id, nvidia_gpu_mig_instance_id%s) (%s
            * on (%[4]s) group_left () sum by (%[4]s) (%s)%s)
`, name, otherLabels, labelSeries, deviceLabels, source, unit)
		}
		if m.old == m.current {
			record(m.old, "", "")
			continue
		}
		record(m.old, m.toOld, ", DCGM_FI_SYSTEM_DRIVER_VERSION")
		record(m.current, "", ", DCGM_FI_DRIVER_VERSION, Hostname")
	}
	return out.String()
}
