resourceMetrics:
  - resource:
      attributes:
        - key: host.name
          value:
            stringValue: golden-node
        - key: k8s.cluster.name
          value:
            stringValue: test
        - key: k8s.node.name
          value:
            stringValue: golden-node
        - key: service.instance.id
          value:
            stringValue: golden-node
        - key: service.name
          value:
            stringValue: nvidia_gpu
        - key: service.namespace
          value:
            stringValue: test
    scopeMetrics:
      - metrics:
          - description: GPUs on the node.
            name: nvidia.gpu.node.device.count
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: asleep
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: asleep
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: degraded
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: degraded
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: failed
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: failed
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: ok
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: ok
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: unknown
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: unknown
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{device}'
          - description: 1 while the node itself has this reason to fail, else 0. Absent where nothing could tell.
            name: nvidia.gpu.node.health.issue
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: driver_down
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: fatal_sxid
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: gpu_missing
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: 1 for the worst state of the node and its GPUs, 0 for the others. Drain the node when it is failed. Absent while nothing has failed and some GPU's health is not known.
            name: nvidia.gpu.node.health.status
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: degraded
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: failed
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.state
                      value:
                        stringValue: ok
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: Always 1. Carries the node's most common GPU model; a tie goes to the lowest index.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.node.info
            unit: '{info}'
          - description: Free memory on the node's GPUs.
            name: nvidia.gpu.node.memory.free
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "77577846784"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory of the node's GPUs.
            name: nvidia.gpu.node.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "103079215104"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory in use on the node's GPUs.
            name: nvidia.gpu.node.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "24696061952"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: 1 for the state that the node is in, 0 for the others.
            name: nvidia.gpu.node.status
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.node.state
                      value:
                        stringValue: no_driver
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.node.state
                      value:
                        stringValue: no_gpu
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.node.state
                      value:
                        stringValue: ok
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.node.state
                      value:
                        stringValue: paused
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.node.state
                      value:
                        stringValue: stalled
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: Mean busy share of the node's GPUs.
            gauge:
              dataPoints:
                - asDouble: 0.51
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.node.utilization
            unit: "1"
          - description: Compute that the node's xGPUs use, as a share of all its GPUs.
            gauge:
              dataPoints:
                - asDouble: 0.125
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.node.xgpu.compute.utilization
            unit: "1"
          - description: xGPUs on the node.
            name: nvidia.gpu.node.xgpu.count
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{xgpu}'
          - description: Sum of the memory limits of the node's xGPUs.
            name: nvidia.gpu.node.xgpu.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "4294967296"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory that the node's xGPUs use.
            name: nvidia.gpu.node.xgpu.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1073741824"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory that the node's xGPUs use, as a share of the memory of all its GPUs.
            gauge:
              dataPoints:
                - asDouble: 0.010417
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.node.xgpu.memory.utilization
            unit: "1"
          - description: xGPUs that were requested and whose GPU is not known yet.
            name: nvidia.gpu.node.xgpu.pending
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{xgpu}'
          - description: GPU-seconds that the tenant's workloads have held on the node.
            name: nvidia.gpu.tenant.allocation.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: GPU-seconds that the tenant's workloads have used on the node.
            name: nvidia.gpu.tenant.compute.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: An estimate of the tenant's part of the energy of the node's GPUs.
            name: nvidia.gpu.tenant.energy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: J
          - description: GPU-seconds that the tenant's workloads have held on the node, and whose use is not known.
            name: nvidia.gpu.tenant.unmeasured.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
        scope:
          name: github.com/otel-gpu/nvidiagpureceiver
          version: 0.1.0
  - resource:
      attributes:
        - key: host.name
          value:
            stringValue: golden-node
        - key: hw.model
          value:
            stringValue: NVIDIA H100 80GB HBM3
        - key: hw.vendor
          value:
            stringValue: NVIDIA
        - key: k8s.cluster.name
          value:
            stringValue: test
        - key: k8s.node.name
          value:
            stringValue: golden-node
        - key: nvidia.gpu.architecture
          value:
            stringValue: hopper
        - key: nvidia.gpu.index
          value:
            intValue: "0"
        - key: nvidia.gpu.minor
          value:
            intValue: "0"
        - key: nvidia.gpu.model
          value:
            stringValue: h100
        - key: nvidia.gpu.pci.bus_id
          value:
            stringValue: 00000000:1A:00.0
        - key: nvidia.gpu.product
          value:
            stringValue: NVIDIA-H100-80GB-HBM3
        - key: nvidia.gpu.uuid
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000000
        - key: service.instance.id
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000000
        - key: service.name
          value:
            stringValue: nvidia_gpu
        - key: service.namespace
          value:
            stringValue: test
    scopeMetrics:
      - metrics:
          - description: Energy the GPU has used.
            name: hw.energy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: J
          - description: ECC errors since the driver loaded.
            name: hw.errors
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: corrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: uncorrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: '{error}'
          - description: Bytes moved over PCIe. Needs GPM.
            name: hw.gpu.io
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: network.io.direction
                      value:
                        stringValue: receive
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: network.io.direction
                      value:
                        stringValue: transmit
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: By
          - description: The GPU's memory.
            name: hw.gpu.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "85899345920"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: GPU memory in use, without the part that the driver reserves.
            name: hw.gpu.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "21474836480"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Share of the GPU's memory in use.
            gauge:
              dataPoints:
                - asDouble: 0.25
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.gpu.memory.utilization
            unit: "1"
          - description: Share of time the GPU was busy. The general task is a mean over the interval; encoder and decoder are the driver's latest reading.
            gauge:
              dataPoints:
                - asDouble: 0.27
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.gpu.task
                      value:
                        stringValue: general
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.gpu.utilization
            unit: "1"
          - description: The GPU's power draw.
            gauge:
              dataPoints:
                - asDouble: 280
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.power
            unit: W
          - description: 1 for the state that the GPU is in, 0 for the others.
            name: hw.status
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.state
                      value:
                        stringValue: degraded
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.state
                      value:
                        stringValue: failed
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.state
                      value:
                        stringValue: ok
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: The GPU's temperature.
            gauge:
              dataPoints:
                - asDouble: 54
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.sensor_location
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 60
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: hw.sensor_location
                      value:
                        stringValue: memory
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.temperature
            unit: Cel
          - description: Time the GPU was busy.
            name: nvidia.gpu.busy.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Share of the GPU's peak tensor throughput in use, as tensor activity times the SM clock over its limit. It is not a model's MFU. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.18
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.flop.utilization
            unit: "1"
          - description: 1 while the GPU has this reason for ill health, else 0. Absent where the GPU does not tell.
            name: nvidia.gpu.health.issue
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: crashed
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: ecc_uncorrected
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: fabric_not_ready
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: fabric_unhealthy
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: fatal_xid
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: hw_slowdown
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: lost
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: memory_leaked
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: nvlink_down
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: pcie_degraded
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: reboot_required
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: remap_failed
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: remap_pending
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: reset_required
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: sram_threshold
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: stuck
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: thermal_slowdown
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: unreadable
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: Always 1. Carries the GPU's attributes that can change.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.driver_version
                      value:
                        stringValue: 580.65.06
                    - key: hw.firmware_version
                      value:
                        stringValue: 96.00.74.00.01
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.info
            unit: '{info}'
          - description: The memory clock.
            gauge:
              dataPoints:
                - asDouble: 2.619e+09
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.memory.clock
            unit: Hz
          - description: GPU memory that can still be allocated.
            name: nvidia.gpu.memory.free
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "63887638528"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory rows replaced by spares over the GPU's life.
            name: nvidia.gpu.memory.remapped_rows
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: corrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: uncorrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{row}'
          - description: GPU memory that the driver and firmware reserve.
            name: nvidia.gpu.memory.reserved
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "536870912"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory bandwidth used, as a share of the peak. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.12
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.memory_interface.utilization
            unit: "1"
          - description: NVLinks that are up.
            name: nvidia.gpu.nvlink.count
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "18"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{link}'
          - description: Replay, recovery and CRC errors of all NVLinks since the driver loaded.
            name: nvidia.gpu.nvlink.errors
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: '{error}'
          - description: Bytes moved over all NVLinks.
            name: nvidia.gpu.nvlink.io
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: network.io.direction
                      value:
                        stringValue: receive
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: network.io.direction
                      value:
                        stringValue: transmit
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: By
          - description: The PCIe generation in use. An idle GPU may lower it.
            name: nvidia.gpu.pcie.link.generation
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "5"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{generation}'
          - description: The highest PCIe generation that the GPU and its slot have in common.
            gauge:
              dataPoints:
                - asInt: "5"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.pcie.link.max_generation
            unit: '{generation}'
          - description: The most PCIe lanes that the GPU and its slot have in common.
            gauge:
              dataPoints:
                - asInt: "16"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.pcie.link.max_width
            unit: '{lane}'
          - description: PCIe lanes in use.
            name: nvidia.gpu.pcie.link.width
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "16"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{lane}'
          - description: PCIe replays since the driver loaded.
            name: nvidia.gpu.pcie.replay
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: '{replay}'
          - description: Share of time this SM pipe was active. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.003
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: dfma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.006
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: dmma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.024
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: fp16
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.018
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: fp32
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.012
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: fp64
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.165
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: hmma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.009
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: imma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.036
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: integer
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.pipe.utilization
            unit: "1"
          - description: The power limit in force.
            gauge:
              dataPoints:
                - asDouble: 700
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.power.limit
            unit: W
          - description: The SM clock.
            gauge:
              dataPoints:
                - asDouble: 1.98e+09
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.sm.clock
            unit: Hz
          - description: The highest SM clock that the GPU has.
            gauge:
              dataPoints:
                - asDouble: 1.98e+09
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.sm.clock.limit
            unit: Hz
          - description: Active warps as a share of the most that the SMs can hold. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.075
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.sm.occupancy
            unit: "1"
          - description: SM utilization summed over time. Needs GPM.
            name: nvidia.gpu.sm.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Share of the SMs that were busy, over the interval. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.27
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.sm.utilization
            unit: "1"
          - description: Degrees left before the GPU reaches its highest operating temperature.
            gauge:
              dataPoints:
                - asDouble: 33
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.temperature.headroom
            unit: Cel
          - description: Tensor utilization summed over time. Needs GPM.
            name: nvidia.gpu.tensor_pipe.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Share of time the SMs did any tensor work. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.18
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.tensor_pipe.utilization
            unit: "1"
          - description: 1 while the clocks are held down for this reason, else 0.
            name: nvidia.gpu.throttle.active
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: hw_slowdown
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: hw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_brake
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_cap
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: sw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: Time the clocks were held down for this reason.
            name: nvidia.gpu.throttle.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: hw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_brake
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_cap
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: sw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Sum of the compute limits of the GPU's xGPUs. An xGPU without a limit counts as 1.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.compute.limit
            unit: "1"
          - description: Share of the GPU's compute that its xGPUs use.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.compute.utilization
            unit: "1"
          - description: xGPUs on the GPU.
            name: nvidia.gpu.xgpu.count
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.xgpu.health
                      value:
                        stringValue: healthy
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.xgpu.health
                      value:
                        stringValue: unhealthy
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{xgpu}'
          - description: Sum of the xGPUs' memory limits, as a share of the GPU's memory. Above 1 when oversubscribed.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.memory.allocation
            unit: "1"
          - description: Sum of the memory limits of the GPU's xGPUs.
            name: nvidia.gpu.xgpu.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory that the GPU's xGPUs use.
            name: nvidia.gpu.xgpu.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory that the GPU's xGPUs use, as a share of the GPU's.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.memory.utilization
            unit: "1"
          - description: 0 if memory is isolated and compute shared, 1 if both are isolated, 2 if the GPU has no xGPU.
            name: nvidia.gpu.xgpu.policy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "2"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{policy}'
        scope:
          name: github.com/otel-gpu/nvidiagpureceiver
          version: 0.1.0
  - resource:
      attributes:
        - key: host.name
          value:
            stringValue: golden-node
        - key: hw.model
          value:
            stringValue: Tesla T4
        - key: hw.vendor
          value:
            stringValue: NVIDIA
        - key: k8s.cluster.name
          value:
            stringValue: test
        - key: k8s.node.name
          value:
            stringValue: golden-node
        - key: nvidia.gpu.architecture
          value:
            stringValue: turing
        - key: nvidia.gpu.index
          value:
            intValue: "1"
        - key: nvidia.gpu.minor
          value:
            intValue: "1"
        - key: nvidia.gpu.model
          value:
            stringValue: t4
        - key: nvidia.gpu.pci.bus_id
          value:
            stringValue: 00000000:1B:00.0
        - key: nvidia.gpu.product
          value:
            stringValue: Tesla-T4
        - key: nvidia.gpu.uuid
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000001
        - key: service.instance.id
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000001
        - key: service.name
          value:
            stringValue: nvidia_gpu
        - key: service.namespace
          value:
            stringValue: test
    scopeMetrics:
      - metrics:
          - description: Energy the GPU has used.
            name: hw.energy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: J
          - description: ECC errors since the driver loaded.
            name: hw.errors
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: corrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: uncorrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: '{error}'
          - description: The GPU's memory.
            name: hw.gpu.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "17179869184"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: GPU memory in use, without the part that the driver reserves.
            name: hw.gpu.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "3221225472"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Share of the GPU's memory in use.
            gauge:
              dataPoints:
                - asDouble: 0.1875
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.gpu.memory.utilization
            unit: "1"
          - description: Share of time the GPU was busy. The general task is a mean over the interval; encoder and decoder are the driver's latest reading.
            gauge:
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.gpu.task
                      value:
                        stringValue: decoder
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.gpu.task
                      value:
                        stringValue: encoder
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.75
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.gpu.task
                      value:
                        stringValue: general
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.gpu.utilization
            unit: "1"
          - description: The GPU's power draw.
            gauge:
              dataPoints:
                - asDouble: 55
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.power
            unit: W
          - description: 1 for the state that the GPU is in, 0 for the others.
            name: hw.status
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.state
                      value:
                        stringValue: degraded
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.state
                      value:
                        stringValue: failed
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.state
                      value:
                        stringValue: ok
                    - key: hw.type
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: The GPU's temperature.
            gauge:
              dataPoints:
                - asDouble: 41
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: hw.sensor_location
                      value:
                        stringValue: gpu
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: hw.temperature
            unit: Cel
          - description: Share of the GPU that workloads hold. 0 when it is free, absent when no provider can tell.
            gauge:
              dataPoints:
                - asDouble: 0.25
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.allocation.share
            unit: "1"
          - description: Time the GPU was busy.
            name: nvidia.gpu.busy.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: 1 while the GPU has this reason for ill health, else 0. Absent where the GPU does not tell.
            name: nvidia.gpu.health.issue
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: crashed
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: ecc_uncorrected
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: fatal_xid
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: hw_slowdown
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: lost
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: memory_leaked
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: pcie_degraded
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: reboot_required
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: reset_required
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: retirement_pending
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: stuck
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: thermal_slowdown
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.health.reason
                      value:
                        stringValue: unreadable
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: Always 1. Carries the GPU's attributes that can change.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.driver_version
                      value:
                        stringValue: 580.65.06
                    - key: hw.firmware_version
                      value:
                        stringValue: 96.00.74.00.01
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.info
            unit: '{info}'
          - description: The memory clock.
            gauge:
              dataPoints:
                - asDouble: 5e+09
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.memory.clock
            unit: Hz
          - description: GPU memory that can still be allocated.
            name: nvidia.gpu.memory.free
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "13690208256"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: GPU memory that the driver and firmware reserve.
            name: nvidia.gpu.memory.reserved
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "268435456"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory pages taken out of use over the GPU's life.
            name: nvidia.gpu.memory.retired_pages
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: corrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: error.type
                      value:
                        stringValue: uncorrected
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{page}'
          - description: Share of time with memory traffic, at the driver's latest reading.
            gauge:
              dataPoints:
                - asDouble: 0.3
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.memory_copy.utilization
            unit: "1"
          - description: The PCIe generation in use. An idle GPU may lower it.
            name: nvidia.gpu.pcie.link.generation
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "3"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{generation}'
          - description: The highest PCIe generation that the GPU and its slot have in common.
            gauge:
              dataPoints:
                - asInt: "3"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.pcie.link.max_generation
            unit: '{generation}'
          - description: The most PCIe lanes that the GPU and its slot have in common.
            gauge:
              dataPoints:
                - asInt: "16"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.pcie.link.max_width
            unit: '{lane}'
          - description: PCIe lanes in use.
            name: nvidia.gpu.pcie.link.width
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "8"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{lane}'
          - description: PCIe replays since the driver loaded.
            name: nvidia.gpu.pcie.replay
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: '{replay}'
          - description: The power limit in force.
            gauge:
              dataPoints:
                - asDouble: 70
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.power.limit
            unit: W
          - description: The SM clock.
            gauge:
              dataPoints:
                - asDouble: 1.59e+09
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.sm.clock
            unit: Hz
          - description: The highest SM clock that the GPU has.
            gauge:
              dataPoints:
                - asDouble: 1.59e+09
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.sm.clock.limit
            unit: Hz
          - description: 1 while the clocks are held down for this reason, else 0.
            name: nvidia.gpu.throttle.active
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: hw_slowdown
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: hw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_brake
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_cap
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: sw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: "1"
          - description: Time the clocks were held down for this reason.
            name: nvidia.gpu.throttle.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: hw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_brake
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: power_cap
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.throttle.reason
                      value:
                        stringValue: sw_thermal
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Sum of the compute limits of the GPU's xGPUs. An xGPU without a limit counts as 1.
            gauge:
              dataPoints:
                - asDouble: 0.5
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.compute.limit
            unit: "1"
          - description: Share of the GPU's compute that its xGPUs use.
            gauge:
              dataPoints:
                - asDouble: 0.25
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.compute.utilization
            unit: "1"
          - description: xGPUs on the GPU.
            name: nvidia.gpu.xgpu.count
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.xgpu.health
                      value:
                        stringValue: healthy
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asInt: "0"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.xgpu.health
                      value:
                        stringValue: unhealthy
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{xgpu}'
          - description: Sum of the xGPUs' memory limits, as a share of the GPU's memory. Above 1 when oversubscribed.
            gauge:
              dataPoints:
                - asDouble: 0.25
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.memory.allocation
            unit: "1"
          - description: Sum of the memory limits of the GPU's xGPUs.
            name: nvidia.gpu.xgpu.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "4294967296"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory that the GPU's xGPUs use.
            name: nvidia.gpu.xgpu.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1073741824"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory that the GPU's xGPUs use, as a share of the GPU's.
            gauge:
              dataPoints:
                - asDouble: 0.0625
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.xgpu.memory.utilization
            unit: "1"
          - description: 0 if memory is isolated and compute shared, 1 if both are isolated, 2 if the GPU has no xGPU.
            name: nvidia.gpu.xgpu.policy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{policy}'
        scope:
          name: github.com/otel-gpu/nvidiagpureceiver
          version: 0.1.0
  - resource:
      attributes:
        - key: host.name
          value:
            stringValue: golden-node
        - key: hw.model
          value:
            stringValue: NVIDIA H100 80GB HBM3
        - key: hw.vendor
          value:
            stringValue: NVIDIA
        - key: k8s.cluster.name
          value:
            stringValue: test
        - key: k8s.node.name
          value:
            stringValue: golden-node
        - key: nvidia.gpu.architecture
          value:
            stringValue: hopper
        - key: nvidia.gpu.index
          value:
            intValue: "0"
        - key: nvidia.gpu.mig.instance_id
          value:
            intValue: "1"
        - key: nvidia.gpu.mig.profile
          value:
            stringValue: 3g.40gb
        - key: nvidia.gpu.minor
          value:
            intValue: "0"
        - key: nvidia.gpu.model
          value:
            stringValue: h100
        - key: nvidia.gpu.pci.bus_id
          value:
            stringValue: 00000000:1A:00.0
        - key: nvidia.gpu.product
          value:
            stringValue: NVIDIA-H100-80GB-HBM3
        - key: nvidia.gpu.uuid
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000000
        - key: service.instance.id
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000000/gi1
        - key: service.name
          value:
            stringValue: nvidia_gpu
        - key: service.namespace
          value:
            stringValue: test
    scopeMetrics:
      - metrics:
          - description: The MIG instance's tensor utilization times the SM clock's share of its limit. It is not MFU. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.42
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.mig.flop.utilization
            unit: "1"
          - description: The MIG instance's memory.
            name: nvidia.gpu.mig.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "42949672960"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: The MIG instance's memory in use.
            name: nvidia.gpu.mig.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "21474836480"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: Memory bandwidth used, as a share of the MIG instance's peak. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.28
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.mig.memory_interface.utilization
            unit: "1"
          - description: Share of time this SM pipe of the MIG instance was active. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.007
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: dfma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.014
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: dmma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.056
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: fp16
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.042
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: fp32
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.028
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: fp64
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.385
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: hmma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.021
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: imma
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
                - asDouble: 0.084
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                    - key: nvidia.gpu.pipe.type
                      value:
                        stringValue: integer
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.mig.pipe.utilization
            unit: "1"
          - description: SMs in the MIG instance's compute instances.
            name: nvidia.gpu.mig.sm.count
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "48"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: '{sm}'
          - description: Active warps as a share of the most that the MIG instance can hold. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.175
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.mig.sm.occupancy
            unit: "1"
          - description: Share of the MIG instance's SMs that were busy. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.63
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.mig.sm.utilization
            unit: "1"
          - description: Share of time the MIG instance's SMs did any tensor work. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.42
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.mig.tensor_pipe.utilization
            unit: "1"
        scope:
          name: github.com/otel-gpu/nvidiagpureceiver
          version: 0.1.0
  - resource:
      attributes:
        - key: host.name
          value:
            stringValue: golden-node
        - key: hw.model
          value:
            stringValue: Tesla T4
        - key: hw.vendor
          value:
            stringValue: NVIDIA
        - key: k8s.cluster.name
          value:
            stringValue: test
        - key: k8s.node.name
          value:
            stringValue: golden-node
        - key: nvidia.gpu.architecture
          value:
            stringValue: turing
        - key: nvidia.gpu.index
          value:
            intValue: "1"
        - key: nvidia.gpu.job.id
          value:
            stringValue: "42"
        - key: nvidia.gpu.job.kind
          value:
            stringValue: slurm
        - key: nvidia.gpu.minor
          value:
            intValue: "1"
        - key: nvidia.gpu.model
          value:
            stringValue: t4
        - key: nvidia.gpu.pci.bus_id
          value:
            stringValue: 00000000:1B:00.0
        - key: nvidia.gpu.product
          value:
            stringValue: Tesla-T4
        - key: nvidia.gpu.uuid
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000001
        - key: nvidia.gpu.workload.kind
          value:
            stringValue: slurm
        - key: service.instance.id
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000001/slurm/42
        - key: service.name
          value:
            stringValue: nvidia_gpu
        - key: service.namespace
          value:
            stringValue: test
        - key: slurm.job.id
          value:
            stringValue: "42"
        - key: user.name
          value:
            stringValue: researcher
    scopeMetrics:
      - metrics:
          - description: GPU-seconds that the workload has used.
            name: nvidia.gpu.workload.compute.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: "42"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: slurm.job.id
                      value:
                        stringValue: "42"
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: The workload's part of the GPU's busy share, as a share of the whole GPU.
            gauge:
              dataPoints:
                - asDouble: 0.5
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: "42"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: slurm.job.id
                      value:
                        stringValue: "42"
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.compute.utilization
            unit: "1"
          - description: An estimate of the workload's part of the GPU's energy.
            name: nvidia.gpu.workload.energy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: "42"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: slurm.job.id
                      value:
                        stringValue: "42"
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: J
          - description: Always 1. Carries the workload's attributes that can change.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: "42"
                    - key: nvidia.gpu.job.kind
                      value:
                        stringValue: slurm
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: slurm.job.id
                      value:
                        stringValue: "42"
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.info
            unit: '{info}'
          - description: The most memory that the workload has been seen to have, since it began.
            gauge:
              dataPoints:
                - asInt: "2147483648"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: "42"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: slurm.job.id
                      value:
                        stringValue: "42"
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.memory.peak
            unit: By
          - description: GPU memory that the workload uses.
            name: nvidia.gpu.workload.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "2147483648"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: "42"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: slurm.job.id
                      value:
                        stringValue: "42"
                    - key: user.name
                      value:
                        stringValue: researcher
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
        scope:
          name: github.com/otel-gpu/nvidiagpureceiver
          version: 0.1.0
  - resource:
      attributes:
        - key: host.name
          value:
            stringValue: golden-node
        - key: hw.model
          value:
            stringValue: Tesla T4
        - key: hw.vendor
          value:
            stringValue: NVIDIA
        - key: k8s.cluster.name
          value:
            stringValue: test
        - key: k8s.container.name
          value:
            stringValue: jupyter
        - key: k8s.namespace.name
          value:
            stringValue: research
        - key: k8s.node.name
          value:
            stringValue: golden-node
        - key: k8s.pod.name
          value:
            stringValue: notebook
        - key: k8s.pod.uid
          value:
            stringValue: 39c672c2-36a5-7fe2-4feb-3623c6c4fce0
        - key: nvidia.gpu.architecture
          value:
            stringValue: turing
        - key: nvidia.gpu.index
          value:
            intValue: "1"
        - key: nvidia.gpu.job.id
          value:
            stringValue: notebook
        - key: nvidia.gpu.job.kind
          value:
            stringValue: pod
        - key: nvidia.gpu.minor
          value:
            intValue: "1"
        - key: nvidia.gpu.model
          value:
            stringValue: t4
        - key: nvidia.gpu.pci.bus_id
          value:
            stringValue: 00000000:1B:00.0
        - key: nvidia.gpu.product
          value:
            stringValue: Tesla-T4
        - key: nvidia.gpu.uuid
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000001
        - key: nvidia.gpu.workload.kind
          value:
            stringValue: kubernetes
        - key: service.instance.id
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000001/pod/39c672c2-36a5-7fe2-4feb-3623c6c4fce0/jupyter
        - key: service.name
          value:
            stringValue: nvidia_gpu
        - key: service.namespace
          value:
            stringValue: test
    scopeMetrics:
      - metrics:
          - description: Share of the whole GPU that the workload holds.
            gauge:
              dataPoints:
                - asDouble: 0.25
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.allocation.share
            unit: "1"
          - description: GPU-seconds that the workload has held.
            name: nvidia.gpu.workload.allocation.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: Share of the whole GPU's compute that the workload may use.
            gauge:
              dataPoints:
                - asDouble: 0.5
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.compute.limit
            unit: "1"
          - description: The workload's compute utilization divided by its limit.
            gauge:
              dataPoints:
                - asDouble: 0.5
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.compute.limit_utilization
            unit: "1"
          - description: GPU-seconds that the workload has used.
            name: nvidia.gpu.workload.compute.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: The workload's part of the GPU's busy share, as a share of the whole GPU.
            gauge:
              dataPoints:
                - asDouble: 0.25
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.compute.utilization
            unit: "1"
          - description: An estimate of the workload's part of the GPU's energy.
            name: nvidia.gpu.workload.energy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: J
          - description: Always 1. Carries the workload's attributes that can change.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: container.id
                      value:
                        stringValue: fb479d6cdcd984ef9cd3acb325ae35c3bc7210520a869faf0c8e5a40b793903e
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.kind
                      value:
                        stringValue: pod
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                    - key: nvidia.gpu.sharing.mode
                      value:
                        stringValue: xgpu
                    - key: nvidia.gpu.sharing.provider
                      value:
                        stringValue: hami
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.info
            unit: '{info}'
          - description: GPU memory that the workload may use.
            name: nvidia.gpu.workload.memory.limit
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "4294967296"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: The workload's memory usage divided by its limit.
            gauge:
              dataPoints:
                - asDouble: 0.25
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.memory.limit_utilization
            unit: "1"
          - description: The most memory that the workload has been seen to have, since it began.
            gauge:
              dataPoints:
                - asInt: "1073741824"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.memory.peak
            unit: By
          - description: GPU memory that the workload uses.
            name: nvidia.gpu.workload.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "1073741824"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: GPU-seconds that the workload has held, and whose use is not known.
            name: nvidia.gpu.workload.unmeasured.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 0
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000001
                    - key: k8s.container.name
                      value:
                        stringValue: jupyter
                    - key: k8s.namespace.name
                      value:
                        stringValue: research
                    - key: k8s.pod.name
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: notebook
                    - key: nvidia.gpu.model
                      value:
                        stringValue: t4
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
        scope:
          name: github.com/otel-gpu/nvidiagpureceiver
          version: 0.1.0
  - resource:
      attributes:
        - key: host.name
          value:
            stringValue: golden-node
        - key: hw.model
          value:
            stringValue: NVIDIA H100 80GB HBM3
        - key: hw.vendor
          value:
            stringValue: NVIDIA
        - key: k8s.cluster.name
          value:
            stringValue: test
        - key: k8s.container.name
          value:
            stringValue: server
        - key: k8s.namespace.name
          value:
            stringValue: serving
        - key: k8s.node.name
          value:
            stringValue: golden-node
        - key: k8s.pod.name
          value:
            stringValue: embedder
        - key: k8s.pod.uid
          value:
            stringValue: b7a8696a-b011-59eb-1eb3-c8bff2909b01
        - key: nvidia.gpu.architecture
          value:
            stringValue: hopper
        - key: nvidia.gpu.index
          value:
            intValue: "0"
        - key: nvidia.gpu.job.id
          value:
            stringValue: embedder
        - key: nvidia.gpu.job.kind
          value:
            stringValue: pod
        - key: nvidia.gpu.mig.instance_id
          value:
            intValue: "1"
        - key: nvidia.gpu.mig.profile
          value:
            stringValue: 3g.40gb
        - key: nvidia.gpu.minor
          value:
            intValue: "0"
        - key: nvidia.gpu.model
          value:
            stringValue: h100
        - key: nvidia.gpu.pci.bus_id
          value:
            stringValue: 00000000:1A:00.0
        - key: nvidia.gpu.product
          value:
            stringValue: NVIDIA-H100-80GB-HBM3
        - key: nvidia.gpu.uuid
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000000
        - key: nvidia.gpu.workload.kind
          value:
            stringValue: kubernetes
        - key: service.instance.id
          value:
            stringValue: GPU-00000000-c165-4000-8000-000000000000/gi1/pod/b7a8696a-b011-59eb-1eb3-c8bff2909b01/server
        - key: service.name
          value:
            stringValue: nvidia_gpu
        - key: service.namespace
          value:
            stringValue: test
    scopeMetrics:
      - metrics:
          - description: GPU-seconds that the workload has used.
            name: nvidia.gpu.workload.compute.time
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: s
          - description: The workload's part of the GPU's busy share, as a share of the whole GPU.
            gauge:
              dataPoints:
                - asDouble: 0.27
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.compute.utilization
            unit: "1"
          - description: An estimate of the workload's part of the GPU's energy.
            name: nvidia.gpu.workload.energy
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asDouble: 1
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
              isMonotonic: true
            unit: J
          - description: FLOP utilization of the GPU or MIG instance, where the workload is alone there. It is not MFU. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.42
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.flop.utilization
            unit: "1"
          - description: Always 1. Carries the workload's attributes that can change.
            gauge:
              dataPoints:
                - asInt: "1"
                  attributes:
                    - key: container.id
                      value:
                        stringValue: cbd2721ddcfb14d11b1fc7336ce7d1ea41d5b928f61b241bc7059799797cad0d
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.kind
                      value:
                        stringValue: pod
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.info
            unit: '{info}'
          - description: The most memory that the workload has been seen to have, since it began.
            gauge:
              dataPoints:
                - asInt: "21474836480"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.memory.peak
            unit: By
          - description: GPU memory that the workload uses.
            name: nvidia.gpu.workload.memory.usage
            sum:
              aggregationTemporality: 2
              dataPoints:
                - asInt: "21474836480"
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            unit: By
          - description: SM utilization of the GPU or MIG instance, where the workload is alone there. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.63
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.sm.utilization
            unit: "1"
          - description: Tensor utilization of the GPU or MIG instance, where the workload is alone there. Needs GPM.
            gauge:
              dataPoints:
                - asDouble: 0.42
                  attributes:
                    - key: host.name
                      value:
                        stringValue: golden-node
                    - key: hw.id
                      value:
                        stringValue: GPU-00000000-c165-4000-8000-000000000000
                    - key: k8s.container.name
                      value:
                        stringValue: server
                    - key: k8s.namespace.name
                      value:
                        stringValue: serving
                    - key: k8s.pod.name
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.job.id
                      value:
                        stringValue: embedder
                    - key: nvidia.gpu.mig.instance_id
                      value:
                        intValue: "1"
                    - key: nvidia.gpu.model
                      value:
                        stringValue: h100
                  startTimeUnixNano: "1000000"
                  timeUnixNano: "2000000"
            name: nvidia.gpu.workload.tensor_pipe.utilization
            unit: "1"
        scope:
          name: github.com/otel-gpu/nvidiagpureceiver
          version: 0.1.0
