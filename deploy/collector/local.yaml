# What `make run` uses: this host's GPUs, served to Prometheus on loopback.
receivers:
  nvidia_gpu:
    collection_interval: 5s

exporters:
  prometheus:
    endpoint: 127.0.0.1:${env:PORT:-9464}
    without_scope_info: true

service:
  telemetry:
    metrics: {level: none}
  pipelines:
    metrics:
      receivers: [nvidia_gpu]
      exporters: [prometheus]
