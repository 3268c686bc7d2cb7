# Metrics and events to any OTLP/HTTP backend at $OTLP_ENDPOINT, through a queue on disk that outlasts outages and
# restarts. There is no batch processor, because what waits in one is lost in a crash.
receivers:
  nvidia_gpu:
    storage: file_storage

extensions:
  file_storage:
    directory: ${env:STATE_DIRECTORY:-/var/lib/otelcol-gpu}
    create_directory: true

exporters:
  otlp_http:
    endpoint: ${env:OTLP_ENDPOINT:-http://127.0.0.1:4318}
    retry_on_failure: {max_elapsed_time: 0s}
    # One request is one scrape, so this is six hours. One consumer keeps them in order.
    sending_queue: {storage: file_storage, queue_size: 1440, num_consumers: 1}

service:
  extensions: [file_storage]
  telemetry:
    metrics: {level: none}
  pipelines:
    metrics: {receivers: [nvidia_gpu], exporters: [otlp_http]}
    logs: {receivers: [nvidia_gpu], exporters: [otlp_http]}
