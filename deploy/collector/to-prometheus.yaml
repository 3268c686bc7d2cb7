# Metrics to Prometheus 3 at $PROMETHEUS_URL, which must run with --web.enable-otlp-receiver.
receivers:
  nvidia_gpu: {}

exporters:
  otlp_http/prometheus:
    endpoint: ${env:PROMETHEUS_URL:-http://127.0.0.1:9090}/api/v1/otlp
    # Prometheus refuses samples that come out of order. The queue holds five minutes. After that the receiver learns
    # that its scrapes are refused, and the tenants' counters carry what they would have said.
    sending_queue: {num_consumers: 1, queue_size: 20}
    retry_on_failure: {max_elapsed_time: 0s}

service:
  telemetry:
    metrics: {level: none}
  pipelines:
    metrics: {receivers: [nvidia_gpu], exporters: [otlp_http/prometheus]}
