# The node that `make run` simulates. The loads have different periods, so the picture keeps changing.
name: simulated-node
kubelet: {ids: nvidia}
gpus:
  - model: h100
  - model: h100
  - model: h100
    mig: [{id: 1, slices: 3}, {id: 5, slices: 2}, {id: 13, slices: 1}]
  - model: h100
  - model: t4
workloads:
  - namespace: training
    pod: llm-0
    container: trainer
    holds: [{gpu: 0}, {gpu: 1}]
    processes:
      - {pid: 4101, gpu: 0, memory_mib: 68000, load: 0.95, on: 41s, off: 7s}
      - {pid: 4102, gpu: 1, memory_mib: 67500, load: 0.90, on: 37s, off: 11s}
  - namespace: serving
    pod: embedder
    container: server
    holds: [{gpu: 2, instance: 1}]
    processes: [{pid: 4201, gpu: 2, instance: 1, memory_mib: 22000, load: 0.7, on: 3s, off: 4s}]
  - namespace: serving
    pod: reranker
    container: server
    holds: [{gpu: 2, instance: 5}]
    processes: [{pid: 4202, gpu: 2, instance: 5, memory_mib: 9000, load: 0.5, on: 19s, off: 4s}]
  - namespace: serving
    pod: speech
    container: server
    slices: [{gpu: 3, memory_mib: 32768, cores: 50}]
    holds: [{gpu: 3}]
    processes: [{pid: 4301, gpu: 3, memory_mib: 26000, load: 0.45, on: 13s, off: 4s}]
  - namespace: research
    pod: finetune
    container: main
    slices: [{gpu: 3, memory_mib: 24576, cores: 30}]
    holds: [{gpu: 3}]
    processes: [{pid: 4302, gpu: 3, memory_mib: 23400, load: 0.28}]
  - namespace: research
    pod: notebook
    container: jupyter
    slices: [{gpu: 3, memory_mib: 16384, cores: 20}]
    holds: [{gpu: 3}]
    processes: [{pid: 4303, gpu: 3, memory_mib: 1200}]
  - container: transcoder
    processes: [{pid: 4401, gpu: 4, memory_mib: 3000, load: 0.6, on: 5s, off: 8s}]
