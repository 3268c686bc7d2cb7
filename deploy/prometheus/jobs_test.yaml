rule_files: [jobs.yaml]

# Each test has a job with two GPUs, whose power limit is 700 W. It works for 10 minutes, and is looked at after 30.
tests:
  - name: a job stalls, with one GPU spinning and one idle
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="raycluster"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="raycluster"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x10 0x19'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="GPUJobStalled", nvidia_gpu_job_id="llm", hw_id="GPU-0"}', value: 1}
          - {labels: '{alertname="GPUJobStalled", nvidia_gpu_job_id="llm", hw_id="GPU-1"}', value: 1}

  - name: a batch job stalls with all its GPUs idle
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x10 0x19'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x10 0x19'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="GPUJobStalled", nvidia_gpu_job_id="llm", hw_id="GPU-0"}', value: 1}
          - {labels: '{alertname="GPUJobStalled", nvidia_gpu_job_id="llm", hw_id="GPU-1"}', value: 1}

  - name: a service that waits for requests is not stalled
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="deployment"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x10 0x19'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="deployment"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x10 0x19'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: FP64 work that draws little power is not stalled
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_sm_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.9x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_sm_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.9x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: a checkpoint that outlasts the NCCL timeout is no stall
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="pytorchjob"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0x12 0.5x6'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x10 150x12 650x6'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="pytorchjob"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x10 0x12 0.5x6'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x12 650x6'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: compiling at the start, or for minutes later on, is no stall
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="pytorchjob"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0x19 0.5x3 0x2 0.5x3'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '150x19 650x3 150x2 650x3'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="pytorchjob"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0x19 0.5x3 0x2 0.5x3'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '150x19 650x3 150x2 650x3'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: a rank that loads data is neither stalled nor a straggler, while the rest spin
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0.03x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-0"}', values: '1980x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x10 0.05x19'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-1"}', values: '1980x10 600x19'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: an FP64 code is not stalled, whether or not it has used tensor cores
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '500x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="other", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="other", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="other", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '150x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: a job is not stalled while one of its GPUs cannot be measured
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="slurm"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: a new job of an old name has done no tensor work
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="job"}', values: '1x10 stale'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x10 stale'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x10 stale'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="job"}', values: '_x11 1x19'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '_x11 0x19'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '_x11 0x19'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x10 150x19'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: a pipeline's heaviest stage runs at its power cap, and is no straggler
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.3x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '400x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-0"}', values: '1980x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.7x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '695x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-1"}', values: '1350x30'}
      - {series: 'nvidia_gpu_throttle_active{job="c", host_name="n", hw_id="GPU-1", nvidia_gpu_throttle_reason="power_cap"}', values: '1x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []

  - name: a GPU with a low clock is a straggler
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.3x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '400x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-0"}', values: '1980x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '400x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-1"}', values: '1980x10 1100x19'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="GPUJobStraggler", nvidia_gpu_job_id="llm", hw_id="GPU-1"}', value: 1}

  - name: so is one that is too hot, whatever its clock
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-0"}', values: '1980x30'}
      - {series: 'nvidia_gpu_throttle_active{job="c", host_name="n", hw_id="GPU-0", nvidia_gpu_throttle_reason="hw_thermal"}', values: '0x30 0'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-1"}', values: '1980x30'}
      - {series: 'nvidia_gpu_throttle_active{job="c", host_name="n", hw_id="GPU-1", nvidia_gpu_throttle_reason="hw_thermal"}', values: '1x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples:
          - {labels: '{alertname="GPUJobStraggler", nvidia_gpu_job_id="llm", hw_id="GPU-1"}', value: 1}

  - name: where all are too hot, none is the straggler
    interval: 1m
    input_series:
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '0.5x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-0", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-0"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-0", hw_type="gpu"}', values: '650x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-0"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-0"}', values: '1980x30'}
      - {series: 'nvidia_gpu_throttle_active{job="c", host_name="n", hw_id="GPU-0", nvidia_gpu_throttle_reason="hw_thermal"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_info{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1", nvidia_gpu_job_kind="jobset"}', values: '1x30'}
      - {series: 'nvidia_gpu_workload_tensor_pipe_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '0.5x30'}
      - {series: 'nvidia_gpu_workload_compute_utilization_ratio{job="c", host_name="n", hw_id="GPU-1", k8s_namespace_name="ml", nvidia_gpu_job_id="llm", instance="pod-1"}', values: '1x30'}
      - {series: 'hw_power_watts{job="c", host_name="n", hw_id="GPU-1", hw_type="gpu"}', values: '650x30'}
      - {series: 'nvidia_gpu_power_limit_watts{job="c", host_name="n", hw_id="GPU-1"}', values: '700x30'}
      - {series: 'nvidia_gpu_sm_clock_hertz{job="c", host_name="n", hw_id="GPU-1"}', values: '1980x30'}
      - {series: 'nvidia_gpu_throttle_active{job="c", host_name="n", hw_id="GPU-1", nvidia_gpu_throttle_reason="hw_thermal"}', values: '1x30'}
    promql_expr_test:
      - expr: group by (alertname, nvidia_gpu_job_id, hw_id) (max_over_time(ALERTS{alertstate="firing"}[30m]))
        eval_time: 30m
        exp_samples: []
