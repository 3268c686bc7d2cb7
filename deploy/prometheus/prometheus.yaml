# What to add to Prometheus's configuration. With to-prometheus.yaml, only the rule files are needed.
rule_files: [rules.yaml, alerts.yaml, jobs.yaml, dcgm.yaml]

scrape_configs:
  - job_name: gpu-hosts
    # No longer than collection_interval: a workload's first and last figures are on the page for only that long.
    scrape_interval: 15s
    # The page has a job and an instance for each GPU and workload, as they are by OTLP. The dcgm rules rest on them.
    honor_labels: true
    static_configs: [{targets: ["127.0.0.1:9464"]}]

  # For the DaemonSet:
  # - job_name: gpu-pods
  #   scrape_interval: 15s
  #   honor_labels: true
  #   kubernetes_sd_configs:
  #     - role: pod
  #       namespaces: {names: [gpu-monitoring]}
  #       selectors: [{role: pod, label: app.kubernetes.io/name=otelcol-gpu}]
