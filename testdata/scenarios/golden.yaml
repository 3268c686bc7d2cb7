# Steady loads, so that every gauge is the same in each run.
name: golden-node
gpus:
  - model: h100
    mig: [{id: 1, slices: 3}]
  - model: t4
workloads:
  - namespace: serving
    pod: embedder
    container: server
    processes: [{pid: 101, gpu: 0, instance: 1, memory_mib: 20480, load: 0.7}]
  - namespace: research
    pod: notebook
    container: jupyter
    slices: [{gpu: 1, memory_mib: 4096, cores: 50}]
    processes: [{pid: 102, gpu: 1, memory_mib: 1024, load: 0.25}]
  - slurm_job: "42"
    processes: [{pid: 103, gpu: 1, memory_mib: 2048, load: 0.5}]
