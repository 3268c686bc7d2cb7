# Rules of thumb about jobs. They say where to look, and prove nothing. A job is an id in a namespace of a cluster.
groups:
  - name: nvidia-gpu-jobs
    rules:
      # The thresholds. How long a state must last is each alert's "for".

      # Tensor activity from which a GPU is doing tensor work.
      - {record: "threshold:nvidia_gpu_job_tensor:ratio", expr: "0.01"}
      # Share of its power limit below which a GPU is doing no real work. One that waits for its peers draws 10 to 25%.
      - {record: "threshold:nvidia_gpu_job_low_power:ratio", expr: "0.35"}
      # SM activity from which a GPU is computing, whatever it draws. One that waits for its peers keeps few SMs active.
      - {record: "threshold:nvidia_gpu_job_computing:ratio", expr: "0.5"}
      # Busy share from which a GPU is working, or is spinning while it waits.
      - {record: "threshold:nvidia_gpu_job_busy:ratio", expr: "0.8"}
      # Share of its job's median clock below which a GPU is slow.
      - {record: "threshold:nvidia_gpu_job_low_clock:ratio", expr: "0.85"}
      # Share of its power limit from which it is heavy work that holds a GPU's clock down.
      - {record: "threshold:nvidia_gpu_job_full_power:ratio", expr: "0.9"}

      # Each job's GPUs, and their figures.
      - record: job_gpu:nvidia_gpu_workload:info
        expr: |
          group by (job, k8s_namespace_name, nvidia_gpu_job_id, nvidia_gpu_job_kind, host_name, hw_id, nvidia_gpu_model) (
            nvidia_gpu_workload_info{nvidia_gpu_job_id!=""})
      - record: job_gpu:nvidia_gpu_tensor:ratio
        expr: |
          job_gpu:nvidia_gpu_workload:info * on (job, k8s_namespace_name, nvidia_gpu_job_id, hw_id) group_left ()
          max by (job, k8s_namespace_name, nvidia_gpu_job_id, hw_id) (nvidia_gpu_workload_tensor_pipe_utilization_ratio)
      - record: job_gpu:nvidia_gpu_sm:ratio
        expr: |
          job_gpu:nvidia_gpu_workload:info * on (job, k8s_namespace_name, nvidia_gpu_job_id, hw_id) group_left ()
          max by (job, k8s_namespace_name, nvidia_gpu_job_id, hw_id) (nvidia_gpu_workload_sm_utilization_ratio)
      - record: job_gpu:nvidia_gpu_busy:ratio
        expr: |
          job_gpu:nvidia_gpu_workload:info * on (job, k8s_namespace_name, nvidia_gpu_job_id, hw_id) group_left ()
          sum by (job, k8s_namespace_name, nvidia_gpu_job_id, hw_id) (nvidia_gpu_workload_compute_utilization_ratio)
      - record: job_gpu:nvidia_gpu_power:ratio
        expr: |
          job_gpu:nvidia_gpu_workload:info * on (job, hw_id) group_left ()
          (max by (job, hw_id) (hw_power_watts{hw_type="gpu"}) / max by (job, hw_id) (nvidia_gpu_power_limit_watts))
      - record: job_gpu:nvidia_gpu_sm_clock:hertz
        expr: job_gpu:nvidia_gpu_workload:info * on (job, hw_id) group_left () max by (job, hw_id) (nvidia_gpu_sm_clock_hertz)
      # The power cap is left out, because heavy work always runs into it.
      - record: job_gpu:nvidia_gpu_throttled:ratio
        expr: |
          job_gpu:nvidia_gpu_workload:info * on (job, hw_id) group_left ()
          max by (job, hw_id) (avg_over_time(nvidia_gpu_throttle_active{nvidia_gpu_throttle_reason!="power_cap"}[2m]))
      # This keeps itself for as long as the workload lives, so that a new job of an old name starts afresh.
      - record: workload:nvidia_gpu_did_tensor_work:info
        expr: |
          group by (job, k8s_namespace_name, nvidia_gpu_job_id, instance) (
            nvidia_gpu_workload_tensor_pipe_utilization_ratio > scalar(threshold:nvidia_gpu_job_tensor:ratio)
            or workload:nvidia_gpu_did_tensor_work:info and on (job, instance) nvidia_gpu_workload_info)

      # It has done tensor work, and now none of its GPUs does any, computes or draws much power. Checkpoints and compiling
      # look the same, and are told apart only by ending. A service that waits for requests is stalled only if a GPU spins.
      - alert: GPUJobStalled
        expr: |
          (
            job_gpu:nvidia_gpu_workload:info{nvidia_gpu_job_kind=~"slurm|pbs|torque|lsf|gridengine|htcondor|.*job|jobset|podgroup|workflow"}
            or job_gpu:nvidia_gpu_workload:info and on (job, k8s_namespace_name, nvidia_gpu_job_id)
              job_gpu:nvidia_gpu_busy:ratio >= scalar(threshold:nvidia_gpu_job_busy:ratio)
          )
          and on (job, k8s_namespace_name, nvidia_gpu_job_id) workload:nvidia_gpu_did_tensor_work:info
          unless on (job, k8s_namespace_name, nvidia_gpu_job_id) (
            job_gpu:nvidia_gpu_workload:info unless (
              job_gpu:nvidia_gpu_tensor:ratio <= scalar(threshold:nvidia_gpu_job_tensor:ratio)
              and job_gpu:nvidia_gpu_power:ratio < scalar(threshold:nvidia_gpu_job_low_power:ratio)
              unless job_gpu:nvidia_gpu_sm:ratio >= scalar(threshold:nvidia_gpu_job_computing:ratio)))
        for: 15m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.nvidia_gpu_job_kind }} {{ $labels.nvidia_gpu_job_id }} seems stalled: {{ $labels.hw_id }} on {{ $labels.host_name }} has stopped its tensor work, as have all its GPUs"
          action: "This is a rule of thumb. See whether the job's log has moved, and look for an Xid with gpu-doctor job."

      # Busy time cannot find a straggler, since its peers spin while they wait for it.
      - alert: GPUJobStraggler
        expr: |
          job_gpu:nvidia_gpu_busy:ratio >= scalar(threshold:nvidia_gpu_job_busy:ratio)
          and (
            (
              job_gpu:nvidia_gpu_sm_clock:hertz
                / on (job, k8s_namespace_name, nvidia_gpu_job_id, nvidia_gpu_model) group_left ()
                quantile by (job, k8s_namespace_name, nvidia_gpu_job_id, nvidia_gpu_model) (0.5, job_gpu:nvidia_gpu_sm_clock:hertz)
                < scalar(threshold:nvidia_gpu_job_low_clock:ratio)
              unless job_gpu:nvidia_gpu_power:ratio >= scalar(threshold:nvidia_gpu_job_full_power:ratio)
            ) or (
              job_gpu:nvidia_gpu_throttled:ratio > 0.5
              and on (job, k8s_namespace_name, nvidia_gpu_job_id)
                avg by (job, k8s_namespace_name, nvidia_gpu_job_id) (job_gpu:nvidia_gpu_throttled:ratio) <= 0.5
            )
          )
        for: 10m
        labels: {severity: warning}
        annotations:
          summary: "{{ $labels.hw_id }} on {{ $labels.host_name }} is slower than the other GPUs of {{ $labels.nvidia_gpu_job_kind }} {{ $labels.nvidia_gpu_job_id }}"
          action: "This is a rule of thumb. Check that GPU's cooling, its power supply and whether its clocks were locked. The whole job may be waiting for it."
