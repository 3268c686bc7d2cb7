rule_files: [alerts.yaml]
evaluation_interval: 5s

tests:
  - name: a GPU pages once, for its gravest state, unless it is over at once
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="1", nvidia_gpu_health_reason="lost"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="1", nvidia_gpu_health_reason="remap_pending"}', values: '1x20'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="1", hw_type="gpu", hw_state="degraded"}', values: '0x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="2", nvidia_gpu_health_reason="stuck"}', values: '1 0x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="3", nvidia_gpu_health_reason="fatal_xid"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="4", nvidia_gpu_health_reason="thermal_slowdown"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="4", nvidia_gpu_health_reason="nvlink_down"}', values: '0x20'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="4", hw_type="gpu", hw_state="degraded"}', values: '1x20'}
    promql_expr_test:
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUFailed", alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{host_name="a", hw_id="1"}', value: 1}
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUFatalXid", alertstate="firing"})
        eval_time: 0m
        exp_samples:
          - {labels: '{host_name="a", hw_id="3"}', value: 1}
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUDegraded", alertstate="firing"})
        eval_time: 9m
        exp_samples: []
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUDegraded", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{host_name="a", hw_id="4"}', value: 1}

  - name: an unreadable GPU has failed, and a slow link, a low clock and leaked memory degrade one
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="1", nvidia_gpu_health_reason="unreadable"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="2", nvidia_gpu_health_reason="sram_threshold"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="3", nvidia_gpu_health_reason="fabric_not_ready"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="4", nvidia_gpu_health_reason="pcie_degraded"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="4", nvidia_gpu_health_reason="clock_low"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="4", nvidia_gpu_health_reason="memory_leaked"}', values: '1x20'}
      - {series: 'nvidia_gpu_health_issue{job="c", host_name="a", hw_id="4", nvidia_gpu_health_reason="unreadable"}', values: '0x20'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="4", hw_type="gpu", hw_state="degraded"}', values: '1x20'}
    promql_expr_test:
      - expr: count by (alertname, nvidia_gpu_health_reason) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="GPUFailed", nvidia_gpu_health_reason="unreadable"}', value: 1}
          - {labels: '{alertname="GPUFailed", nvidia_gpu_health_reason="sram_threshold"}', value: 1}
          - {labels: '{alertname="GPUFailed", nvidia_gpu_health_reason="fabric_not_ready"}', value: 1}
          - {labels: '{alertname="GPUDegraded", nvidia_gpu_health_reason="pcie_degraded"}', value: 1}
          - {labels: '{alertname="GPUDegraded", nvidia_gpu_health_reason="clock_low"}', value: 1}
          - {labels: '{alertname="GPUDegraded", nvidia_gpu_health_reason="memory_leaked"}', value: 1}

  - name: each of a node's own reasons pages at once
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_health_issue{job="c", host_name="a", nvidia_gpu_health_reason="gpu_missing"}', values: '0 1'}
      - {series: 'nvidia_gpu_node_health_issue{job="c", host_name="b", nvidia_gpu_health_reason="driver_down"}', values: '0 1'}
      - {series: 'nvidia_gpu_node_health_issue{job="c", host_name="c", nvidia_gpu_health_reason="fatal_sxid"}', values: '0 1'}
      - {series: 'nvidia_gpu_node_health_issue{job="c", host_name="d", nvidia_gpu_health_reason="fatal_sxid"}', values: '0 0'}
    promql_expr_test:
      - expr: count by (host_name) (ALERTS{alertname="GPUNodeFailed", alertstate="firing"})
        eval_time: 1m
        exp_samples:
          - {labels: '{host_name="a"}', value: 1}
          - {labels: '{host_name="b"}', value: 1}
          - {labels: '{host_name="c"}', value: 1}

  - name: a node is silent within three intervals, and not after one lost scrape
    interval: 15s
    input_series:
      - {series: 'nvidia_gpu_node_status{job="c", host_name="a"}', values: '1x4'}
      - {series: 'nvidia_gpu_node_status{job="c", host_name="b"}', values: '1 1 _ 1x10'}
    promql_expr_test:
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUNodeSilent", alertstate="firing"})
        eval_time: 55s
        exp_samples: []
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUNodeSilent", alertstate="firing"})
        eval_time: 1m45s
        exp_samples:
          - {labels: '{host_name="a"}', value: 1}

  - name: an outage is one alert, also while the nodes come back one by one
    interval: 5s
    input_series:
      - {series: 'nvidia_gpu_node_status{job="c", host_name="a"}', values: '1 _ _ 1 _ _ 1 _x23 1 _ _ 1 _ _ 1 _ _ 1'}
      - {series: 'nvidia_gpu_node_status{job="c", host_name="b"}', values: '_ _ 1 _ _ 1 _ _ 1 _x23 1 _ _ 1 _ _ 1 _ _ 1'}
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 1m25s
        exp_samples:
          - {labels: '{alertname="GPUClusterSilent"}', value: 1}
      - expr: count by (alertname) (max_over_time(ALERTS[5m]))
        eval_time: 3m15s
        exp_samples:
          - {labels: '{alertname="GPUClusterSilent"}', value: 1}

  - name: a restart does not hide a GPU that is dead or gone
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="a", hw_state="ok", nvidia_gpu_model="h100"}', values: '8 8 7x20'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="a", hw_state="failed"}', values: '_ _ 1x20'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="b", hw_state="ok", nvidia_gpu_model="h100"}', values: '8 8 7x20'}
    promql_expr_test:
      - expr: count by (alertname, host_name) (ALERTS{alertstate="firing", alertname=~"GPUUnidentified|GPUMissing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="GPUUnidentified", host_name="a"}', value: 1}
          - {labels: '{alertname="GPUMissing", host_name="b"}', value: 1}

  - name: a paused node is no alarm
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_status{job="c", host_name="a", nvidia_gpu_node_state="no_driver"}', values: '1x20'}
      - {series: 'nvidia_gpu_node_status{job="c", host_name="b", nvidia_gpu_node_state="paused"}', values: '1x20'}
    promql_expr_test:
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUNodeCannotReadGPUs", alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{host_name="a"}', value: 1}

  - name: a stalled node is one alert, and a GPU that sleeps is none
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_status{job="c", host_name="a", nvidia_gpu_node_state="stalled"}', values: '1x20'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="a", hw_state="unknown"}', values: '8x20'}
      - {series: 'nvidia_gpu_node_status{job="c", host_name="b", nvidia_gpu_node_state="ok"}', values: '1x20'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="b", hw_state="unknown"}', values: '1x20'}
      - {series: 'nvidia_gpu_node_status{job="c", host_name="c", nvidia_gpu_node_state="ok"}', values: '1x20'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="c", hw_state="asleep"}', values: '1x20'}
    promql_expr_test:
      - expr: count by (alertname, host_name) (ALERTS{alertstate="firing"})
        eval_time: 15m
        exp_samples:
          - {labels: '{alertname="GPUDriverStalled", host_name="a"}', value: 1}
          - {labels: '{alertname="GPUHealthUnknown", host_name="b"}', value: 1}

  - name: only a holder that is measured and idle for an hour is idle
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", host_name="a", hw_id="1"}', values: '1x70'}
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", host_name="a", hw_id="2"}', values: '1x70'}
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", host_name="a", hw_id="3"}', values: '1x70'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="a", hw_id="1"}', values: '0x70'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="a", hw_id="2"}', values: '0x30 0.5 0x40'}
    promql_expr_test:
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUHeldButIdle", alertstate="firing"})
        eval_time: 59m
        exp_samples: []
      - expr: count by (hw_id, host_name) (ALERTS{alertname="GPUHeldButIdle", alertstate="firing"})
        eval_time: 65m
        exp_samples:
          - {labels: '{host_name="a", hw_id="1"}', value: 1}

  - name: an alert says what to do
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_memory_limit_utilization_ratio{job="c", host_name="a", hw_id="1"}', values: '0.95x9'}
      - {series: 'nvidia_gpu_workload_memory_limit_utilization_ratio{job="c", host_name="a", hw_id="2"}', values: '0.85x9'}
    alert_rule_test:
      - alertname: GPUSliceNearMemoryLimit
        eval_time: 5m
        exp_alerts:
          - exp_labels: {severity: warning, job: c, host_name: a, hw_id: "1"}
            exp_annotations:
              summary: An xGPU of 1 on a uses 95% of its memory
              action: Raise the workload's memory request or shrink its batches, before an allocation fails.
