# A bare host, as a scrape target on loopback. Set $LISTEN_ADDRESS to open it to Prometheus.
receivers:
  nvidia_gpu:
    cluster_name: ${env:CLUSTER_NAME:-}
    nvml: {pause_file: /run/otelcol-gpu/pause}

exporters:
  prometheus:
    endpoint: ${env:LISTEN_ADDRESS:-127.0.0.1}:${env:PORT:-9464}
    without_scope_info: true

service:
  telemetry:
    metrics: {level: none}
  pipelines:
    metrics: {receivers: [nvidia_gpu], exporters: [prometheus]}
