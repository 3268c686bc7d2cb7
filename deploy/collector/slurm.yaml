# A Slurm node, as a scrape target on loopback. Reading jobs' variables needs the capabilities of systemd/slurm.conf.
receivers:
  nvidia_gpu:
    cluster_name: ${env:CLUSTER_NAME:-}
    nvml: {pause_file: /run/otelcol-gpu/pause}
    read_environ: true

exporters:
  prometheus:
    endpoint: ${env:LISTEN_ADDRESS:-127.0.0.1}:${env:PORT:-9464}
    without_scope_info: true

service:
  telemetry:
    metrics: {level: none}
  pipelines:
    metrics: {receivers: [nvidia_gpu], exporters: [prometheus]}
