# Targets are Compose service names; the local runner replaces them with loopback addresses.
# Start Prometheus with --enable-feature=exemplar-storage and --web.enable-remote-write-receiver.
global:
  # Far more often than in production, so that a 10 s experiment has several samples.
  scrape_interval: 2s
  scrape_timeout: 2s
  evaluation_interval: 5s

rule_files:
  - rules/*.yml

alerting:
  alertmanagers:
    - static_configs:
        - targets: [alertmanager:9093]

scrape_configs:
  - job_name: shop
    static_configs:
      - targets: [shop:8000]

  # A canary has no fixed port, so the shop relays its metrics. Without one, the response is empty.
  - job_name: shop-canary
    metrics_path: /metrics/canary
    static_configs:
      - targets: [shop:8000]

  - job_name: payment
    static_configs:
      - targets: [payment:8001]

  - job_name: worker
    static_configs:
      - targets: [worker:8003]

  # The gateway has its own profile. With DNS discovery, an absent gateway is not a failed target.
  # The final dot disables search domains, in which `gateway` may be the local network's router.
  - job_name: gateway
    dns_sd_configs:
      - {names: [gateway.], type: A, port: 8082, refresh_interval: 5s}

  # The remaining targets are large or slow to scrape, and no experiment needs them every 2 s.
  - job_name: prometheus
    scrape_interval: 15s
    static_configs:
      - targets: [prometheus:9090]

  - job_name: alertmanager
    scrape_interval: 15s
    static_configs:
      - targets: [alertmanager:9093]

  - job_name: telemetry
    scrape_interval: 15s
    static_configs:
      - targets: [telemetry:8004]

  - job_name: node
    scrape_interval: 5s
    scrape_timeout: 5s
    static_configs:
      - targets: [node-exporter:9100]

  - job_name: cadvisor
    scrape_interval: 5s
    scrape_timeout: 5s
    static_configs:
      - targets: [cadvisor:8080]

  - job_name: postgres
    scrape_interval: 5s
    scrape_timeout: 5s
    static_configs:
      - targets: [postgres-exporter:9187]
