# A Slurm node, as a scrape target on loopback. Reading jobs' variables needs the capabilities of systemd/slurm.conf.
receivers:
  nvidia_gpu:
    cluster_name: ${env:CLUSTER_NAME:-}
    nvml: {pause_file: /run/otelcol-gpu/pause}
    health:
      status_file: ${env:RUNTIME_DIRECTORY:-/run/otelcol-gpu}/health.json
      clear_file: ${env:RUNTIME_DIRECTORY:-/run/otelcol-gpu}/clear
    storage: file_storage
    read_environ: true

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
