# Generated from prometheus/prometheus.yml by `python -m devtools.reference`. Do not edit.
global: {scrape_interval: 2s, scrape_timeout: 2s, evaluation_interval: 5s}
rule_files: [rules.yml]
scrape_configs:
- job_name: shop
  static_configs:
  - targets: ['shop:8000']
- job_name: shop-canary
  metrics_path: /metrics/canary
  static_configs:
  - targets: ['shop:8000']
- job_name: payment
  static_configs:
  - targets: ['payment:8001']
- job_name: worker
  static_configs:
  - targets: ['worker:8003']
- job_name: gateway
  dns_sd_configs:
  - names: [gateway]
    type: A
    port: 8082
    refresh_interval: 5s
- job_name: prometheus
  scrape_interval: 15s
  static_configs:
  - targets: ['prometheus:9090']
- job_name: telemetry
  scrape_interval: 15s
  static_configs:
  - targets: ['telemetry:8004']
