# Fewer metrics, for large fleets. What is left feeds alerts.yaml, and the rules for capacity, cost and autoscaling.
receivers:
  nvidia_gpu:
    storage: file_storage
    metrics:
      hw.energy: {enabled: false}
      hw.errors: {enabled: false}
      hw.fan.speed_ratio: {enabled: false}
      hw.gpu.io: {enabled: false}
      hw.gpu.memory.utilization: {enabled: false}
      nvidia.gpu.busy.time: {enabled: false}
      nvidia.gpu.flop.utilization: {enabled: false}
      nvidia.gpu.graphics_engine.utilization: {enabled: false}
      nvidia.gpu.info: {enabled: false}
      nvidia.gpu.memory.clock: {enabled: false}
      nvidia.gpu.memory.free: {enabled: false}
      nvidia.gpu.memory.remapped_rows: {enabled: false}
      nvidia.gpu.memory.reserved: {enabled: false}
      nvidia.gpu.memory.retired_pages: {enabled: false}
      nvidia.gpu.memory_copy.utilization: {enabled: false}
      nvidia.gpu.memory_interface.utilization: {enabled: false}
      nvidia.gpu.mig.flop.utilization: {enabled: false}
      nvidia.gpu.mig.memory.limit: {enabled: false}
      nvidia.gpu.mig.memory.usage: {enabled: false}
      nvidia.gpu.mig.memory_interface.utilization: {enabled: false}
      nvidia.gpu.mig.pipe.utilization: {enabled: false}
      nvidia.gpu.mig.sm.count: {enabled: false}
      nvidia.gpu.mig.sm.occupancy: {enabled: false}
      nvidia.gpu.mig.tensor_pipe.utilization: {enabled: false}
      nvidia.gpu.node.memory.free: {enabled: false}
      nvidia.gpu.node.memory.limit: {enabled: false}
      nvidia.gpu.node.memory.usage: {enabled: false}
      nvidia.gpu.node.utilization: {enabled: false}
      nvidia.gpu.node.xgpu.compute.utilization: {enabled: false}
      nvidia.gpu.node.xgpu.count: {enabled: false}
      nvidia.gpu.node.xgpu.memory.limit: {enabled: false}
      nvidia.gpu.node.xgpu.memory.usage: {enabled: false}
      nvidia.gpu.node.xgpu.memory.utilization: {enabled: false}
      nvidia.gpu.node.xgpu.pending: {enabled: false}
      nvidia.gpu.nvlink.count: {enabled: false}
      nvidia.gpu.nvlink.errors: {enabled: false}
      nvidia.gpu.nvlink.io: {enabled: false}
      nvidia.gpu.pcie.link.generation: {enabled: false}
      nvidia.gpu.pcie.link.max_generation: {enabled: false}
      nvidia.gpu.pcie.link.max_width: {enabled: false}
      nvidia.gpu.pcie.link.width: {enabled: false}
      nvidia.gpu.pcie.replay: {enabled: false}
      nvidia.gpu.pipe.utilization: {enabled: false}
      nvidia.gpu.power.limit: {enabled: false}
      nvidia.gpu.sm.clock: {enabled: false}
      nvidia.gpu.sm.clock.limit: {enabled: false}
      nvidia.gpu.sm.occupancy: {enabled: false}
      nvidia.gpu.sm.time: {enabled: false}
      nvidia.gpu.temperature.headroom: {enabled: false}
      nvidia.gpu.tensor_pipe.time: {enabled: false}
      nvidia.gpu.throttle.active: {enabled: false}
      nvidia.gpu.throttle.time: {enabled: false}
      nvidia.gpu.workload.compute.limit_utilization: {enabled: false}
      nvidia.gpu.workload.flop.utilization: {enabled: false}
      nvidia.gpu.workload.info: {enabled: false}
      nvidia.gpu.workload.memory.limit: {enabled: false}
      nvidia.gpu.workload.memory.peak: {enabled: false}
      nvidia.gpu.workload.sm.utilization: {enabled: false}
      nvidia.gpu.workload.tensor_pipe.utilization: {enabled: false}
      nvidia.gpu.workload.unmeasured.time: {enabled: false}
      nvidia.gpu.xgpu.compute.limit: {enabled: false}
      nvidia.gpu.xgpu.compute.utilization: {enabled: false}
      nvidia.gpu.xgpu.count: {enabled: false}
      nvidia.gpu.xgpu.memory.allocation: {enabled: false}
      nvidia.gpu.xgpu.memory.limit: {enabled: false}
      nvidia.gpu.xgpu.memory.usage: {enabled: false}
      nvidia.gpu.xgpu.memory.utilization: {enabled: false}
      nvidia.gpu.xgpu.policy: {enabled: false}
      nvidia.gpu.xid.last: {enabled: false}

extensions:
  file_storage:
    directory: ${env:STATE_DIRECTORY:-/var/tmp}
    # A power cut must not damage its files, and one that is damaged all the same is moved away.
    fsync: true
    recreate: true

exporters:
  prometheus:
    endpoint: ${env:LISTEN_ADDRESS:-127.0.0.1}:${env:PORT:-9464}
    without_scope_info: true

service:
  extensions: [file_storage]
  telemetry:
    metrics: {level: none}
  pipelines:
    metrics: {receivers: [nvidia_gpu], exporters: [prometheus]}
