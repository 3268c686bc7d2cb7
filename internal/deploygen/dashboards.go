// Copyright The nvidiagpureceiver Authors
// SPDX-License-Identifier: Apache-2.0

package main

// Grafana's units, and the legends of each level.
const (
	share  = "percentunit"
	bytes  = "bytes"
	number = "short"

	byNode     = "{{host_name}}"
	byGPU      = "{{host_name}} {{hw_id}}"
	byInstance = byGPU + " MIG {{nvidia_gpu_mig_instance_id}}"
	byWorkload = "{{k8s_namespace_name}} {{k8s_pod_name}} {{k8s_container_name}} {{slurm_job_id}} {{hw_id}}"

	needsGPM = "From GPM, which needs Hopper or later."
)

// cost shows a rule by namespace and by Slurm account.
func cost(title, unit, description, rule string) panel {
	return panel{title: title, unit: unit, description: description, queries: []query{
		{expression: "namespace:nvidia_gpu_" + rule + "{CLUSTER}", legend: "{{k8s_namespace_name}}"},
		{expression: "slurm_account:nvidia_gpu_" + rule + "{CLUSTER}", legend: "account {{slurm_account}}"},
	}}
}

var fleet = board{title: "NVIDIA GPUs: fleet", variables: variables[:2], rows: []row{
	{title: "Now", stats: true, panels: []panel{
		one("GPUs", number, "", "sum by (hw_state) (nvidia_gpu_node_device_count{NODE})", "{{hw_state}}"),
		one("Nodes", number, "", "sum by (nvidia_gpu_node_state) (nvidia_gpu_node_status{NODE})", "{{nvidia_gpu_node_state}}"),
		one("Free GPUs", number, "Parts included, over whole clusters.", "sum by (nvidia_gpu_model) (model:nvidia_gpu_free:sum{CLUSTER})", "{{nvidia_gpu_model}}"),
		one("Clusters by majority model", number, "", "sum by (nvidia_gpu_model) (cluster:nvidia_gpu_majority_model:info{CLUSTER})", "{{nvidia_gpu_model}}"),
	}},
	{title: "Health", panels: []panel{
		one("GPUs with an issue", number, "Empty while all are well.", "nvidia_gpu_health_issue{NODE} == 1", byGPU+" {{nvidia_gpu_health_reason}}"),
		one("Xid errors", number, "Since each collector started.",
			"sum by (host_name, nvidia_gpu_xid_code) (nvidia_gpu_xid_errors_total{NODE})", byNode+" Xid {{nvidia_gpu_xid_code}}"),
		one("Hottest GPUs", "celsius", "", `topk(10, hw_temperature_celsius{NODE, hw_sensor_location="gpu"})`, byGPU),
	}},
	{title: "Load", panels: []panel{
		{title: "Held and busy", unit: share, description: "Means over the GPUs that have each figure.", queries: []query{
			{expression: "avg(nvidia_gpu_allocation_share_ratio{NODE})", legend: "held"},
			{expression: `avg(hw_gpu_utilization_ratio{NODE, hw_gpu_task="general"})`, legend: "busy"},
			{expression: "avg(nvidia_gpu_sm_utilization_ratio{NODE})", legend: "SM"},
			{expression: "avg(nvidia_gpu_tensor_pipe_utilization_ratio{NODE})", legend: "tensor"},
		}},
		{title: "Memory", unit: bytes, queries: []query{
			{expression: "sum(hw_gpu_memory_usage_bytes{NODE})", legend: "used"},
			{expression: "sum(hw_gpu_memory_limit_bytes{NODE})", legend: "total"},
		}},
		one("Power", "watt", "", `sum by (nvidia_gpu_model) (hw_power_watts{NODE, hw_type="gpu"})`, "{{nvidia_gpu_model}}"),
	}},
	{title: "Waste", panels: []panel{
		cost("GPUs held and not used", number, "Time that could not be measured is left out.", "wasted:sum"),
		one("Most wasteful workloads", number, "In GPUs.",
			"topk(10, clamp_min(nvidia_gpu_workload_allocation_share_ratio{NODE} - nvidia_gpu_workload_compute_utilization_ratio{NODE}, 0))", byWorkload),
	}},
	{title: "Cost in the last hour", panels: []panel{
		cost("GPU-hours held", number, "", "held_hours:increase1h"),
		cost("GPU-hours used", number, "", "used_hours:increase1h"),
		cost("GPU-hours unmeasured", number, "Held while their use could not be seen.", "unmeasured_hours:increase1h"),
		cost("Energy", "kwatth", "An estimate on shared GPUs.", "kilowatt_hours:increase1h"),
	}},
}}

var gpuBoard = board{title: "NVIDIA GPUs: GPU", variables: variables[:3], rows: []row{
	{title: "Activity", panels: []panel{
		one("Busy", share, "Time with any work, however little of the GPU it fills.", `hw_gpu_utilization_ratio{GPU, hw_gpu_task="general"}`, byGPU),
		one("SMs busy", share, needsGPM, "nvidia_gpu_sm_utilization_ratio{GPU}", byGPU),
		one("SM occupancy", share, needsGPM, "nvidia_gpu_sm_occupancy_ratio{GPU}", byGPU),
		one("Tensor pipes", share, needsGPM, "nvidia_gpu_tensor_pipe_utilization_ratio{GPU}", byGPU),
		one("Each pipe", share, "The mean over the chosen GPUs. "+needsGPM,
			"avg by (nvidia_gpu_pipe_type) (nvidia_gpu_pipe_utilization_ratio{GPU})", "{{nvidia_gpu_pipe_type}}"),
		one("Memory bandwidth", share, needsGPM, "nvidia_gpu_memory_interface_utilization_ratio{GPU}", byGPU),
	}},
	{title: "Memory and links", panels: []panel{
		one("Memory in use", share, "", "hw_gpu_memory_utilization_ratio{GPU}", byGPU),
		one("PCIe", "Bps", needsGPM, "rate(hw_gpu_io_bytes_total{GPU}[$__rate_interval])", byGPU+" {{network_io_direction}}"),
		one("NVLink", "Bps", "", "rate(nvidia_gpu_nvlink_io_bytes_total{GPU}[$__rate_interval])", byGPU+" {{network_io_direction}}"),
	}},
	{title: "Power and clocks", panels: []panel{
		{title: "Power", unit: "watt", queries: []query{
			{expression: `hw_power_watts{GPU, hw_type="gpu"}`, legend: byGPU},
			{expression: "max(nvidia_gpu_power_limit_watts{GPU})", legend: "highest limit"},
		}},
		one("Temperature", "celsius", "", "hw_temperature_celsius{GPU}", byGPU+" {{hw_sensor_location}}"),
		one("SM clock", "hertz", "", "nvidia_gpu_sm_clock_hertz{GPU}", byGPU),
		one("Time throttled", share, "The worst of the chosen GPUs.",
			"max by (nvidia_gpu_throttle_reason) (rate(nvidia_gpu_throttle_time_seconds_total{GPU}[$__rate_interval]))", "{{nvidia_gpu_throttle_reason}}"),
	}},
	{title: "MIG instances", panels: []panel{
		one("SMs busy", share, needsGPM, "nvidia_gpu_mig_sm_utilization_ratio{GPU}", byInstance),
		one("Tensor pipes", share, needsGPM, "nvidia_gpu_mig_tensor_pipe_utilization_ratio{GPU}", byInstance),
		one("Memory in use", share, "", "nvidia_gpu_mig_memory_usage_bytes{GPU} / nvidia_gpu_mig_memory_limit_bytes{GPU}", byInstance),
		one("Held", share, "", "nvidia_gpu_mig_allocation_share_ratio{GPU}", byInstance),
	}},
	{title: "Workloads", panels: []panel{
		one("Compute", share, "Of the whole card.", "nvidia_gpu_workload_compute_utilization_ratio{GPU}", byWorkload),
		one("Memory", bytes, "", "nvidia_gpu_workload_memory_usage_bytes{GPU}", byWorkload),
	}},
}}

// clusterUse shows how much of a cluster's memory or compute its xGPUs use.
func clusterUse(title, resource string) panel {
	return panel{title: title, unit: share, description: "What xGPUs use of it.", queries: []query{
		{expression: "cluster:nvidia_gpu_xgpu_" + resource + ":ratio{CLUSTER}", legend: "{{job}}, of all GPUs"},
		{expression: "xgpu_nodes:nvidia_gpu_xgpu_" + resource + ":ratio{CLUSTER}", legend: "{{job}}, of xGPU nodes"},
	}}
}

var xgpu = board{title: "NVIDIA GPUs: xGPU view", variables: variables[:5], rows: []row{
	{title: "Cluster", panels: []panel{clusterUse("Memory usage", "memory"), clusterUse("Compute usage", "compute")}},
	{title: "Node", panels: []panel{
		one("Memory usage", share, "What xGPUs use of all its GPUs.", "nvidia_gpu_node_xgpu_memory_utilization_ratio{NODE}", byNode),
		one("Compute usage", share, "What xGPUs use of all its GPUs.", "nvidia_gpu_node_xgpu_compute_utilization_ratio{NODE}", byNode),
		one("Number of xGPUs", number, "", "nvidia_gpu_node_xgpu_count{NODE}", byNode),
		one("Allocated memory", bytes, "", "nvidia_gpu_node_xgpu_memory_limit_bytes{NODE}", byNode),
	}},
	{title: "GPU", panels: []panel{
		one("Memory usage", share, "", "nvidia_gpu_xgpu_memory_utilization_ratio{GPU}", byGPU),
		one("Allocated memory", bytes, "", "nvidia_gpu_xgpu_memory_limit_bytes{GPU}", byGPU),
		one("Memory allocation rate", share, "Above 100% when oversubscribed.", "nvidia_gpu_xgpu_memory_allocation_ratio{GPU}", byGPU),
		one("Compute usage", share, "", "nvidia_gpu_xgpu_compute_utilization_ratio{GPU}", byGPU),
		one("Number of xGPUs", number, "", "sum by (host_name, hw_id) (nvidia_gpu_xgpu_count{GPU})", byGPU),
		one("Scheduling policy", number, "0: memory is isolated. 1: compute too. 2: no xGPU.", "nvidia_gpu_xgpu_policy{GPU}", byGPU),
		one("Unhealthy xGPUs", number, "Those on a card that has failed.", `nvidia_gpu_xgpu_count{GPU, nvidia_gpu_xgpu_health="unhealthy"}`, byGPU),
	}},
	{title: "Container", panels: []panel{
		one("Allocated memory", bytes, "", "nvidia_gpu_workload_memory_limit_bytes{POD}", byWorkload),
		one("Compute usage", share, "Of its limit.", "nvidia_gpu_workload_compute_limit_utilization_ratio{POD}", byWorkload),
		one("Used memory", bytes, "", "nvidia_gpu_workload_memory_usage_bytes{POD} and nvidia_gpu_workload_memory_limit_bytes{POD}", byWorkload),
		one("Memory usage", share, "Of its limit.", "nvidia_gpu_workload_memory_limit_utilization_ratio{POD}", byWorkload),
	}},
}}
