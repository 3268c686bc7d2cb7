groups:
  - name: nvidia-gpu-alerts
    rules:
      - alert: GPUFailed
        expr: nvidia_gpu_health_issue{nvidia_gpu_health_reason=~"lost|stuck|crashed|reboot_required|reset_required|remap_failed|sram_threshold|unreadable|fabric_not_ready"} == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.hw_id }} on {{ $labels.host_name }} has failed: {{ $labels.nvidia_gpu_health_reason }}"
          action: "Drain the node. Reset the GPU, or reboot if it is lost or the driver says so. Replace it if a remap failed or its SRAM is worn. For the fabric, check Fabric Manager."
      # These reasons have had their grace period already.
      - alert: GPUNodeFailed
        expr: nvidia_gpu_node_health_issue == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.host_name }} has failed: {{ $labels.nvidia_gpu_health_reason }}"
          action: "Drain the node and reboot it. gpu-doctor there gives the address of a missing GPU or a failed NVSwitch, or says why the driver is down."
      # It was dead before the collector started, so it has no series of its own.
      - alert: GPUUnidentified
        expr: nvidia_gpu_node_device_count{hw_state="failed", nvidia_gpu_model=""} > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} GPUs on {{ $labels.host_name }} have failed and do not say who they are"
          action: "Run gpu-doctor there, and look for Xid errors in the kernel log. Drain the node and reboot it."
      - record: node:nvidia_gpu_devices:sum
        expr: sum by (job, host_name) (nvidia_gpu_node_device_count)
      - alert: GPUMissing
        expr: max_over_time(node:nvidia_gpu_devices:sum[1d]) - node:nvidia_gpu_devices:sum > 0
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host_name }} has {{ $value }} GPUs fewer than it had within the last day"
          action: "Run gpu-doctor there. A GPU may not have come back from a reboot, or the collector may no longer open it."
      - alert: GPUFatalXid
        expr: nvidia_gpu_health_issue{nvidia_gpu_health_reason="fatal_xid"} == 1
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.hw_id }} on {{ $labels.host_name }} has had a fatal Xid"
          action: "Find the code in nvidia_gpu_xid_errors_total. Drain the GPU and reset it with the pause file in place; for Xid 79, reboot."
      - alert: GPUDegraded
        expr: |
          nvidia_gpu_health_issue == 1
          and on (job, host_name, hw_id) hw_status{hw_type="gpu", hw_state="degraded"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.hw_id }} on {{ $labels.host_name }} is degraded: {{ $labels.nvidia_gpu_health_reason }}"
          action: "For a slowdown or a low clock, check its cooling and power. For the fabric, check Fabric Manager. For PCIe, reboot, then reseat it. For leaked memory, end the defunct process's parent. Otherwise reset it when it is idle."
      - alert: GPUNodeCannotReadGPUs
        expr: nvidia_gpu_node_status{nvidia_gpu_node_state=~"no_driver|no_gpu"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.host_name }} cannot read its GPUs: {{ $labels.nvidia_gpu_node_state }}"
          action: "Run gpu-doctor there, or read the collector's log, for the cause and the remedy."
      - alert: GPUDriverStalled
        expr: nvidia_gpu_node_status{nvidia_gpu_node_state="stalled"} == 1
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "The driver on {{ $labels.host_name }} does not answer"
          action: "Look for Xid errors in the kernel log. Jobs there are likely to hang too: drain the node and reboot it."
      - alert: GPUHealthUnknown
        expr: |
          sum by (job, host_name) (nvidia_gpu_node_device_count{hw_state="unknown"}) > 0
          and on (job, host_name) nvidia_gpu_node_status{nvidia_gpu_node_state="ok"} == 1
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "The health of {{ $value }} GPUs on {{ $labels.host_name }} is not known"
          action: "Run gpu-doctor there, or read the collector's log, for the cause and the remedy."
      - alert: GPUSliceNearMemoryLimit
        expr: nvidia_gpu_workload_memory_limit_utilization_ratio > 0.9
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: "An xGPU of {{ $labels.hw_id }} on {{ $labels.host_name }} uses {{ $value | humanizePercentage }} of its memory"
          action: "Raise the workload's memory request or shrink its batches, before an allocation fails."
      - alert: GPUHeldButIdle
        expr: |
          nvidia_gpu_workload_allocation_share_ratio > 0
          and nvidia_gpu_workload_compute_utilization_ratio < 0.01
        for: 1h
        labels: {severity: info}
        annotations:
          summary: "{{ $value | humanizePercentage }} of {{ $labels.hw_id }} on {{ $labels.host_name }} has been held and idle for an hour"
          action: "Ask the owner of the pod or job in the labels to release it, or to move to a smaller part of a GPU."

  - name: nvidia-gpu-silence
    # These fire within three intervals of 15 s. Scale every time here with collection_interval, or with scrape_interval
    # if that is longer.
    interval: 5s
    rules:
      # Only while other nodes are heard, and have been for a while: an outage of Prometheus must not page for each node.
      - alert: GPUNodeSilent
        expr: |
          (
            group by (job, host_name) (present_over_time(nvidia_gpu_node_status[1h]))
            unless group by (job, host_name) (present_over_time(nvidia_gpu_node_status[35s]))
          )
          and on (job) present_over_time(nvidia_gpu_node_status[20s])
          and on (job) present_over_time(nvidia_gpu_node_status[20s] offset 20s)
        labels: {severity: critical}
        annotations:
          summary: "{{ $labels.host_name }} has stopped reporting its GPUs"
          action: "Check the node, its collector and the path to Prometheus. This ends after an hour, even if the node is not back."
      - alert: GPUClusterSilent
        expr: |
          group by (job) (present_over_time(nvidia_gpu_node_status[1h]))
          unless group by (job) (present_over_time(nvidia_gpu_node_status[35s]))
        labels: {severity: critical}
        annotations:
          summary: "No node of {{ $labels.job }} reports its GPUs"
          action: "Check Prometheus, the path to it, and the collectors' last change. This ends after an hour, even if they are not back."
