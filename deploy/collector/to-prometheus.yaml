# Metrics to Prometheus 3 at $PROMETHEUS_URL, which must run with --web.enable-otlp-receiver.
receivers:
  nvidia_gpu: {}

exporters:
  otlp_http/prometheus:
    endpoint: ${env:PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/otlp
    # Prometheus refuses samples that come out of order.
    sending_queue: {num_consumers: 1}

service:
  telemetry:
    metrics: {level: none}
  pipelines:
    metrics: {receivers: [nvidia_gpu], exporters: [otlp_http/prometheus]}
