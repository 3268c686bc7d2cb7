rule_files: [rules.yaml]
fuzzy_compare: true

tests:
  - name: the xGPU view divides sums, over all GPUs and over xGPU nodes
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_memory_limit_bytes{job="c", host_name="a"}', values: '100'}
      - {series: 'nvidia_gpu_node_memory_limit_bytes{job="c", host_name="b"}', values: '300'}
      - {series: 'nvidia_gpu_node_xgpu_memory_usage_bytes{job="c", host_name="a"}', values: '50'}
      - {series: 'nvidia_gpu_node_xgpu_count{job="c", host_name="a"}', values: '1'}
      - {series: 'nvidia_gpu_xgpu_compute_utilization_ratio{job="c", host_name="a", hw_id="1"}', values: '0.5'}
      - {series: 'nvidia_gpu_xgpu_policy{job="c", host_name="a", hw_id="1"}', values: '1'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="1", hw_type="gpu", hw_state="failed"}', values: '0'}
      - {series: 'hw_status{job="c", host_name="b", hw_id="2", hw_type="gpu", hw_state="failed"}', values: '0'}
      - {series: 'hw_status{job="c", host_name="b", hw_id="3", hw_type="gpu", hw_state="failed"}', values: '1'}
      # A GPU with xGPUs that has failed counts as idle.
      - {series: 'nvidia_gpu_xgpu_policy{job="c", host_name="a", hw_id="4"}', values: '1'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="4", hw_type="gpu", hw_state="failed"}', values: '1'}
      # A node whose xGPUs cannot be measured changes nothing.
      - {series: 'nvidia_gpu_node_memory_limit_bytes{job="c", host_name="u"}', values: '100'}
      - {series: 'nvidia_gpu_node_xgpu_count{job="c", host_name="u"}', values: '1'}
      - {series: 'nvidia_gpu_xgpu_policy{job="c", host_name="u", hw_id="5"}', values: '1'}
      - {series: 'hw_status{job="c", host_name="u", hw_id="5", hw_type="gpu", hw_state="failed"}', values: '0'}
    promql_expr_test:
      - expr: cluster:nvidia_gpu_xgpu_memory:ratio
        eval_time: 0m
        exp_samples:
          - {labels: 'cluster:nvidia_gpu_xgpu_memory:ratio{job="c"}', value: 0.125}
      - expr: cluster:nvidia_gpu_xgpu_compute:ratio
        eval_time: 0m
        exp_samples:
          - {labels: 'cluster:nvidia_gpu_xgpu_compute:ratio{job="c"}', value: 0.125}
      - expr: xgpu_nodes:nvidia_gpu_xgpu_memory:ratio
        eval_time: 0m
        exp_samples:
          - {labels: 'xgpu_nodes:nvidia_gpu_xgpu_memory:ratio{job="c"}', value: 0.5}
      - expr: xgpu_nodes:nvidia_gpu_xgpu_compute:ratio
        eval_time: 0m
        exp_samples:
          - {labels: 'xgpu_nodes:nvidia_gpu_xgpu_compute:ratio{job="c"}', value: 0.25}

  - name: nodes vote for the model, and those without one do not
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_info{job="c", host_name="a", nvidia_gpu_model="t4"}', values: '1'}
      - {series: 'nvidia_gpu_node_info{job="c", host_name="b", nvidia_gpu_model="t4"}', values: '1'}
      - {series: 'nvidia_gpu_node_info{job="c", host_name="c", nvidia_gpu_model="h100"}', values: '1'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="c", nvidia_gpu_model="h100"}', values: '8'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="d"}', values: '99'}
    promql_expr_test:
      - expr: cluster:nvidia_gpu_majority_model:info
        eval_time: 0m
        exp_samples:
          - {labels: 'cluster:nvidia_gpu_majority_model:info{job="c", nvidia_gpu_model="t4"}', value: 1}

  - name: a node that two receivers share votes once, and only its part with xGPUs counts as an xGPU node
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_info{job="c", host_name="a", instance="a/one", nvidia_gpu_model="t4"}', values: '1'}
      - {series: 'nvidia_gpu_node_info{job="c", host_name="a", instance="a/two", nvidia_gpu_model="t4"}', values: '1'}
      - {series: 'nvidia_gpu_node_info{job="c", host_name="b", instance="b", nvidia_gpu_model="h100"}', values: '1'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="b", instance="b", nvidia_gpu_model="h100"}', values: '8'}
      - {series: 'nvidia_gpu_node_memory_limit_bytes{job="c", host_name="a", instance="a/one"}', values: '100'}
      - {series: 'nvidia_gpu_node_memory_limit_bytes{job="c", host_name="a", instance="a/two"}', values: '300'}
      - {series: 'nvidia_gpu_node_xgpu_memory_usage_bytes{job="c", host_name="a", instance="a/one"}', values: '50'}
    promql_expr_test:
      - expr: cluster:nvidia_gpu_majority_model:info
        eval_time: 0m
        exp_samples:
          - {labels: 'cluster:nvidia_gpu_majority_model:info{job="c", nvidia_gpu_model="h100"}', value: 1}
      - expr: xgpu_nodes:nvidia_gpu_xgpu_memory:ratio
        eval_time: 0m
        exp_samples:
          - {labels: 'xgpu_nodes:nvidia_gpu_xgpu_memory:ratio{job="c"}', value: 0.5}

  - name: a tie goes to the model with more GPUs
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_info{job="c", host_name="a", nvidia_gpu_model="a100"}', values: '1'}
      - {series: 'nvidia_gpu_node_info{job="c", host_name="b", nvidia_gpu_model="t4"}', values: '1'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="a", nvidia_gpu_model="a100"}', values: '1'}
      - {series: 'nvidia_gpu_node_device_count{job="c", host_name="b", nvidia_gpu_model="t4"}', values: '2'}
    promql_expr_test:
      - expr: cluster:nvidia_gpu_majority_model:info
        eval_time: 0m
        exp_samples:
          - {labels: 'cluster:nvidia_gpu_majority_model:info{job="c", nvidia_gpu_model="t4"}', value: 1}

  - name: a full tie keeps the answer
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_node_info{job="c", host_name="a", nvidia_gpu_model="a100"}', values: '_ _ 1x8'}
      - {series: 'nvidia_gpu_node_info{job="c", host_name="b", nvidia_gpu_model="h100"}', values: '1x10'}
      - {series: 'nvidia_gpu_node_info{job="c", host_name="c", nvidia_gpu_model="t4"}', values: '_ _ 1x8'}
    promql_expr_test:
      - expr: cluster:nvidia_gpu_majority_model:info
        eval_time: 10m
        exp_samples:
          - {labels: 'cluster:nvidia_gpu_majority_model:info{job="c", nvidia_gpu_model="h100"}', value: 1}

  - name: neither failed nor oversubscribed GPUs add free capacity, and one that is split is not whole
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_allocation_share_ratio{job="c", host_name="a", hw_id="5", nvidia_gpu_model="t4"}', values: '0'}
      - {series: 'nvidia_gpu_mig_allocation_share_ratio{job="c", host_name="a", hw_id="5", nvidia_gpu_mig_instance_id="1"}', values: '0'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="5", hw_type="gpu", hw_state="failed"}', values: '0'}
      - {series: 'nvidia_gpu_allocation_share_ratio{job="c", host_name="a", hw_id="0", nvidia_gpu_model="t4"}', values: '0'}
      - {series: 'nvidia_gpu_allocation_share_ratio{job="c", host_name="a", hw_id="1", nvidia_gpu_model="t4"}', values: '0.25'}
      - {series: 'nvidia_gpu_allocation_share_ratio{job="c", host_name="a", hw_id="2", nvidia_gpu_model="t4"}', values: '1.5'}
      - {series: 'nvidia_gpu_allocation_share_ratio{job="c", host_name="a", hw_id="3", nvidia_gpu_model="t4"}', values: '0'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="0", hw_type="gpu", hw_state="failed"}', values: '0'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="1", hw_type="gpu", hw_state="failed"}', values: '0'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="2", hw_type="gpu", hw_state="failed"}', values: '0'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="3", hw_type="gpu", hw_state="failed"}', values: '1'}
      - {series: 'hw_status{job="c", host_name="a", hw_id="4", hw_type="gpu", hw_state="failed"}', values: '0'}
    promql_expr_test:
      - expr: model:nvidia_gpu_free:sum
        eval_time: 0m
        exp_samples:
          - {labels: 'model:nvidia_gpu_free:sum{job="c", nvidia_gpu_model="t4"}', value: 2.75}
      - expr: model:nvidia_gpu_free_whole:count
        eval_time: 0m
        exp_samples:
          - {labels: 'model:nvidia_gpu_free_whole:count{job="c", nvidia_gpu_model="t4"}', value: 1}

  - name: an hour of two GPUs held, half of one used, and 500 W
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", k8s_namespace_name="ml", instance="p"}', values: '0+120x70'}
      - {series: 'nvidia_gpu_tenant_compute_time_seconds_total{job="c", k8s_namespace_name="ml", instance="p"}', values: '0+30x70'}
      - {series: 'nvidia_gpu_tenant_energy_joules_total{job="c", k8s_namespace_name="ml", instance="p"}', values: '0+30000x70'}
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", slurm_account="bio", instance="p"}', values: '0+120x70'}
      - {series: 'nvidia_gpu_tenant_compute_time_seconds_total{job="c", slurm_account="bio", instance="p"}', values: '0+30x70'}
      - {series: 'nvidia_gpu_tenant_energy_joules_total{job="c", slurm_account="bio", instance="p"}', values: '0+30000x70'}
    promql_expr_test:
      - expr: namespace:nvidia_gpu_held_hours:increase1h
        eval_time: 70m
        exp_samples:
          - {labels: 'namespace:nvidia_gpu_held_hours:increase1h{job="c", k8s_namespace_name="ml"}', value: 2}
      - expr: namespace:nvidia_gpu_used_hours:increase1h
        eval_time: 70m
        exp_samples:
          - {labels: 'namespace:nvidia_gpu_used_hours:increase1h{job="c", k8s_namespace_name="ml"}', value: 0.5}
      - expr: namespace:nvidia_gpu_kilowatt_hours:increase1h
        eval_time: 70m
        exp_samples:
          - {labels: 'namespace:nvidia_gpu_kilowatt_hours:increase1h{job="c", k8s_namespace_name="ml"}', value: 0.5}
      - expr: slurm_account:nvidia_gpu_held_hours:increase1h
        eval_time: 70m
        exp_samples:
          - {labels: 'slurm_account:nvidia_gpu_held_hours:increase1h{job="c", slurm_account="bio"}', value: 2}
      - expr: slurm_account:nvidia_gpu_used_hours:increase1h
        eval_time: 70m
        exp_samples:
          - {labels: 'slurm_account:nvidia_gpu_used_hours:increase1h{job="c", slurm_account="bio"}', value: 0.5}
      - expr: slurm_account:nvidia_gpu_kilowatt_hours:increase1h
        eval_time: 70m
        exp_samples:
          - {labels: 'slurm_account:nvidia_gpu_kilowatt_hours:increase1h{job="c", slurm_account="bio"}', value: 0.5}

  - name: an hour is exact for a tenant that is new, that has gone, or that was not heard of for a while
    interval: 10m
    input_series:
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", k8s_namespace_name="new", instance="a"}', values: '_x10 0 360'}
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", k8s_namespace_name="gone", instance="a"}', values: '0+360x8'}
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", k8s_namespace_name="unheard", instance="a"}', values: '0 360 720 _x6 3240 3600 3960'}
      - {series: 'nvidia_gpu_tenant_unmeasured_time_seconds_total{job="c", user_name="ann"}', values: '0+180x12'}
    promql_expr_test:
      - expr: namespace:nvidia_gpu_held_hours:increase1h
        eval_time: 117m
        exp_samples:
          - {labels: 'namespace:nvidia_gpu_held_hours:increase1h{job="c", k8s_namespace_name="new"}', value: 0.1}
          - {labels: 'namespace:nvidia_gpu_held_hours:increase1h{job="c", k8s_namespace_name="gone"}', value: 0.3}
          - {labels: 'namespace:nvidia_gpu_held_hours:increase1h{job="c", k8s_namespace_name="unheard"}', value: 0.9}
      - expr: user:nvidia_gpu_unmeasured_hours:increase1h
        eval_time: 117m
        exp_samples:
          - {labels: 'user:nvidia_gpu_unmeasured_hours:increase1h{job="c", user_name="ann"}', value: 0.3}

  - name: waste is never negative, and what cannot be measured is not waste
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", k8s_namespace_name="ml", instance="idle"}', values: '0+60x5'}
      - {series: 'nvidia_gpu_tenant_unmeasured_time_seconds_total{job="c", k8s_namespace_name="ml", instance="idle"}', values: '0+0x5'}
      - {series: 'nvidia_gpu_tenant_compute_time_seconds_total{job="c", k8s_namespace_name="ml", instance="idle"}', values: '0+15x5'}
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", k8s_namespace_name="ml", instance="greedy"}', values: '0+15x5'}
      - {series: 'nvidia_gpu_tenant_unmeasured_time_seconds_total{job="c", k8s_namespace_name="ml", instance="greedy"}', values: '0+0x5'}
      - {series: 'nvidia_gpu_tenant_compute_time_seconds_total{job="c", k8s_namespace_name="ml", instance="greedy"}', values: '0+45x5'}
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", k8s_namespace_name="ml", instance="blind"}', values: '0+60x5'}
      - {series: 'nvidia_gpu_tenant_unmeasured_time_seconds_total{job="c", k8s_namespace_name="ml", instance="blind"}', values: '0+60x5'}
      - {series: 'nvidia_gpu_tenant_allocation_time_seconds_total{job="c", slurm_account="bio"}', values: '0+120x5'}
      - {series: 'nvidia_gpu_tenant_unmeasured_time_seconds_total{job="c", slurm_account="bio"}', values: '0+60x5'}
      - {series: 'nvidia_gpu_tenant_compute_time_seconds_total{job="c", slurm_account="bio"}', values: '0+30x5'}
    promql_expr_test:
      - expr: namespace:nvidia_gpu_wasted:sum
        eval_time: 5m
        exp_samples:
          - {labels: 'namespace:nvidia_gpu_wasted:sum{job="c", k8s_namespace_name="ml"}', value: 0.75}
      - expr: slurm_account:nvidia_gpu_wasted:sum
        eval_time: 5m
        exp_samples:
          - {labels: 'slurm_account:nvidia_gpu_wasted:sum{job="c", slurm_account="bio"}', value: 0.5}

  - name: a Deployment's use is of its pods' limits or shares
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-5d9c7b8f6-x2k4q"}', values: '1'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-5d9c7b8f6-x2k4q"}', values: '0.5'}
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-7c6b5d4f9-bbbbb"}', values: '0.1'}
      - {series: 'nvidia_gpu_workload_compute_limit_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-7c6b5d4f9-bbbbb"}', values: '0.5'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-7c6b5d4f9-bbbbb"}', values: '0.25'}
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-7c6b5d4f9-ccccc"}', values: '1'}
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-api-5d9c7b8f6-zzzzz"}', values: '1'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-api-5d9c7b8f6-zzzzz"}', values: '1'}
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-0"}', values: '1'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-0"}', values: '0'}
      # A CronJob's pod.
      - {series: 'nvidia_gpu_workload_allocation_share_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-29456789-x2k4q"}', values: '1'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", k8s_namespace_name="ml", k8s_pod_name="web-29456789-x2k4q"}', values: '0'}
    promql_expr_test:
      - expr: deployment:nvidia_gpu_compute:ratio
        eval_time: 0m
        exp_samples:
          - {labels: 'deployment:nvidia_gpu_compute:ratio{job="c", k8s_namespace_name="ml", k8s_deployment_name="web"}', value: 0.5}
          - {labels: 'deployment:nvidia_gpu_compute:ratio{job="c", k8s_namespace_name="ml", k8s_deployment_name="web-api"}', value: 1}
