// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

import (
	"fmt"
	"strings"
)

// dcgmMetric is one of dcgm-exporter's defaults, under its names up to 4.8 and from 4.9 on.
type dcgmMetric struct {
	// old and current are the two names, without DCGM_FI_.
	old, current string
	// toOld turns a base unit into the old name's. The current names have base units.
	toOld string
	// gpu is the PromQL that gives the value. instance replaces it on a GPU that is split by MIG.
	gpu, instance string
}

const (
	toMHz     = " / 1e6"
	toMiB     = " / 1048576"
	toPercent = " * 100"
)

var dcgmMetrics = []dcgmMetric{
	{old: "DEV_SM_CLOCK", toOld: toMHz, current: "DEV_SM_CLOCK_HERTZ", gpu: "nvidia_gpu_sm_clock_hertz"},
	{old: "DEV_MEM_CLOCK", toOld: toMHz, current: "DEV_MEMORY_CLOCK_HERTZ", gpu: "nvidia_gpu_memory_clock_hertz"},
	{old: "DEV_MEMORY_TEMP", current: "DEV_MEMORY_TEMP_CELSIUS", gpu: `hw_temperature_celsius{hw_sensor_location="memory"}`},
	{old: "DEV_GPU_TEMP", current: "DEV_GPU_TEMP_CELSIUS", gpu: `hw_temperature_celsius{hw_sensor_location="gpu"}`},
	{old: "DEV_POWER_USAGE", current: "DEV_BOARD_POWER_WATTS", gpu: "hw_power_watts"},
	{old: "DEV_TOTAL_ENERGY_CONSUMPTION", toOld: " * 1000", current: "DEV_GPU_ENERGY_JOULES_TOTAL", gpu: "hw_energy_joules_total"},
	{old: "DEV_PCIE_REPLAY_COUNTER", current: "DEV_PCIE_REPLAY_TOTAL", gpu: "nvidia_gpu_pcie_replay_total"},
	{old: "DEV_GPU_UTIL", toOld: toPercent, current: "DEV_GPU_UTIL_RATIO", gpu: `hw_gpu_utilization_ratio{hw_gpu_task="general"}`},
	{old: "DEV_MEM_COPY_UTIL", toOld: toPercent, current: "DEV_MEMORY_UTIL_RATIO", gpu: "nvidia_gpu_memory_copy_utilization_ratio"},
	{old: "DEV_ENC_UTIL", toOld: toPercent, current: "DEV_ENC_UTIL_RATIO", gpu: `hw_gpu_utilization_ratio{hw_gpu_task="encoder"}`},
	{old: "DEV_DEC_UTIL", toOld: toPercent, current: "DEV_DEC_UTIL_RATIO", gpu: `hw_gpu_utilization_ratio{hw_gpu_task="decoder"}`},
	{
		old: "DEV_XID_ERRORS", current: "DEV_XID_ERROR",
		gpu: `nvidia_gpu_xid_last or on (hw_id) 0 * nvidia_gpu_health_issue{nvidia_gpu_health_reason="fatal_xid"}`,
	},
	{
		old: "DEV_FB_TOTAL", toOld: toMiB, current: "DEV_FB_CAPACITY_BYTES",
		gpu:      "hw_gpu_memory_limit_bytes",
		instance: "nvidia_gpu_mig_memory_limit_bytes",
	},
	{
		old: "DEV_FB_FREE", toOld: toMiB, current: "DEV_FB_FREE_BYTES",
		gpu:      "nvidia_gpu_memory_free_bytes",
		instance: "nvidia_gpu_mig_memory_limit_bytes - nvidia_gpu_mig_memory_usage_bytes",
	},
	{
		old: "DEV_FB_USED", toOld: toMiB, current: "DEV_FB_USED_BYTES",
		gpu:      "hw_gpu_memory_usage_bytes",
		instance: "nvidia_gpu_mig_memory_usage_bytes",
	},
	{old: "DEV_FB_RESERVED", toOld: toMiB, current: "DEV_FB_RESERVED_BYTES", gpu: "nvidia_gpu_memory_reserved_bytes"},
	// DCGM's MB is a thousand KiB.
	{
		old: "DEV_NVLINK_BANDWIDTH_TOTAL", toOld: " / 1024000", current: "DEV_NVLINK_THROUGHPUT_BYTES_PER_SECOND",
		gpu: "rate(nvidia_gpu_nvlink_io_bytes_total[1m])",
	},
	{
		old: "DEV_UNCORRECTABLE_REMAPPED_ROWS", current: "DEV_ROW_REMAP_UNCORRECTABLE_TOTAL",
		gpu: `nvidia_gpu_memory_remapped_rows{error_type="uncorrected"}`,
	},
	{
		old: "DEV_CORRECTABLE_REMAPPED_ROWS", current: "DEV_ROW_REMAP_CORRECTABLE_TOTAL",
		gpu: `nvidia_gpu_memory_remapped_rows{error_type="corrected"}`,
	},
	{old: "DEV_ROW_REMAP_FAILURE", current: "DEV_ROW_REMAP_FAILED", gpu: `nvidia_gpu_health_issue{nvidia_gpu_health_reason="remap_failed"}`},
	// A GPU that is split by MIG may give it only while idle.
	{
		old: "PROF_GR_ENGINE_ACTIVE", current: "PROF_GR_ENGINE_UTIL_RATIO",
		gpu: "nvidia_gpu_graphics_engine_utilization_ratio unless on (hw_id) nvidia_gpu_mig_memory_limit_bytes",
	},
	{
		old: "PROF_PIPE_TENSOR_ACTIVE", current: "PROF_TENSOR_UTIL_RATIO",
		gpu:      "nvidia_gpu_tensor_pipe_utilization_ratio",
		instance: "nvidia_gpu_mig_tensor_pipe_utilization_ratio",
	},
	{
		old: "PROF_DRAM_ACTIVE", current: "PROF_DRAM_UTIL_RATIO",
		gpu:      "nvidia_gpu_memory_interface_utilization_ratio",
		instance: "nvidia_gpu_mig_memory_interface_utilization_ratio",
	},
	{old: "PROF_PCIE_TX_BYTES", current: "PROF_PCIE_TX_BYTES", gpu: `rate(hw_gpu_io_bytes_total{network_io_direction="transmit"}[1m])`},
	{old: "PROF_PCIE_RX_BYTES", current: "PROF_PCIE_RX_BYTES", gpu: `rate(hw_gpu_io_bytes_total{network_io_direction="receive"}[1m])`},
}

const (
	labelSeries = "nvidia_gpu:dcgm_labels:info"
	// deviceLabels tell GPUs and MIG instances apart.
	deviceLabels = "job, host_name, hw_id, nvidia_gpu_mig_instance_id"
)

// dcgmLabels are dcgm-exporter's. In a value, $1 stands for the receiver's label that from names.
var dcgmLabels = []struct{ name, value, from string }{
	{name: "UUID", value: "$1", from: "hw_id"},
	{name: "gpu", value: "$1", from: "nvidia_gpu_index"},
	{name: "pci_bus_id", value: "$1", from: "nvidia_gpu_pci_bus_id"},
	{name: "device", value: "nvidia$1", from: "nvidia_gpu_minor"},
	{name: "modelName", value: "$1", from: "hw_model"},
	{name: "GPU_I_ID", value: "$1", from: "nvidia_gpu_mig_instance_id"},
	{name: "GPU_I_PROFILE", value: "$1", from: "nvidia_gpu_mig_profile"},
	{name: "instance", value: "$1", from: "host_name"},
	{name: "Hostname", value: "$1", from: "host_name"},
	{name: "hostname", value: "$1", from: "host_name"},
	{name: "DCGM_FI_DRIVER_VERSION", value: "$1", from: "hw_driver_version"},
	{name: "DCGM_FI_SYSTEM_DRIVER_VERSION", value: "$1", from: "hw_driver_version"},
	{name: "namespace", value: "$1", from: "k8s_namespace_name"},
	{name: "pod", value: "$1", from: "k8s_pod_name"},
	{name: "container", value: "$1", from: "k8s_container_name"},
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

// dcgmRules returns the Prometheus rules that record dcgm-exporter's metrics from the receiver's.
func dcgmRules() string {
	var out strings.Builder
	out.WriteString("# Generated by internal/deploygen. DO NOT EDIT.\ngroups:\n  - name: nvidia-gpu-dcgm\n    rules:\n")
	out.WriteString(dcgmJoins)
	out.WriteString(labelRule())
	for _, m := range dcgmMetrics {
		if m.old == m.current {
			out.WriteString(m.rule(m.old, "", ""))
			continue
		}
		out.WriteString(m.rule(m.old, m.toOld, ", DCGM_FI_SYSTEM_DRIVER_VERSION"))
		out.WriteString(m.rule(m.current, "", ", DCGM_FI_DRIVER_VERSION, Hostname"))
	}
	return out.String()
}

// labelRule records labelSeries, which has dcgm-exporter's labels for each device. It nests one label_replace for each.
func labelRule() string {
	var names, arguments []string
	for _, l := range dcgmLabels {
		names = append(names, l.name)
		arguments = append(arguments, fmt.Sprintf(`%q, %q, %q, "(.+)")`, l.name, l.value, l.from))
	}
	callStarts := strings.Repeat("label_replace(", len(dcgmLabels))
	callEnds := strings.Join(arguments, ",\n              ")
	return fmt.Sprintf(`      - record: %s
        expr: |
          group by (%s, %s) (
            %s
              nvidia_gpu:dcgm_places:info * on (%[2]s) group_left (k8s_namespace_name, k8s_pod_name, k8s_container_name) nvidia_gpu:dcgm_holders:info
              or on (%[2]s) nvidia_gpu:dcgm_places:info,
              %[5]s)
`, labelSeries, deviceLabels, strings.Join(names, ", "), callStarts, callEnds)
}

// rule records the metric under one of its names. droppedLabels are those that only the other name has.
func (m dcgmMetric) rule(name, conversion, droppedLabels string) string {
	source := m.gpu
	if m.instance != "" {
		source = fmt.Sprintf("%s or on (hw_id) %s", m.instance, m.gpu)
	}
	return fmt.Sprintf(`      - record: DCGM_FI_%s
        expr: |
          sum without (host_name, hw_id, nvidia_gpu_mig_instance_id%s) (%s
            * on (%[4]s) group_left () sum by (%[4]s) (%s)%s)
`, name, droppedLabels, labelSeries, deviceLabels, source, conversion)
}
