# Each way of holding a GPU that the kubelet or HAMi can show, with steady loads.
name: golden-node
kubelet: {ids: nvidia}
gpus:
  - model: h100
  - model: h100
    mig: [{id: 1, slices: 3}, {id: 5, slices: 2}]
  - model: t4
    values: {throttle: 0x40}
    fields: [{id: 4, wide: true, value: 1}]
  - model: a100
    replicas: 4
workloads:
  - namespace: training
    pod: llm
    container: trainer
    holds: [{gpu: 0}]
    processes: [{pid: 101, gpu: 0, memory_mib: 65536, load: 0.8}]
  - namespace: serving
    pod: embedder
    container: server
    holds: [{gpu: 1, instance: 1}]
    processes: [{pid: 102, gpu: 1, instance: 1, memory_mib: 20480, load: 0.7}]
  - namespace: research
    pod: notebook
    container: jupyter
    slices: [{gpu: 2, memory_mib: 4096, cores: 50}]
    processes: [{pid: 103, gpu: 2, memory_mib: 1024, load: 0.25}]
  - slurm_job: "42"
    processes: [{pid: 104, gpu: 2, memory_mib: 2048, load: 0.5}]
  - namespace: research
    pod: idle
    container: main
    holds: [{gpu: 3, replicas: 2}]
  - container: transcoder
    processes: [{pid: 105, gpu: 3, memory_mib: 3072, load: 0.4}]
