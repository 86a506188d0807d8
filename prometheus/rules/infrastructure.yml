# The scrape targets and the host.
groups:
  - name: infrastructure
    rules:
      # cAdvisor cannot start on some Docker installations, so it counts only if it has been up.
      - alert: ExporterDown
        expr: up{job!~"shop|shop-canary"} == 0 unless max_over_time(up{job="cadvisor"}[6h]) == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The scrape target {{ $labels.job }} is down.
          description: >-
            Scrapes of this target have failed for 1 minute. Alerts on its metrics cannot fire.
          runbook_url: http://localhost:8002/runbook/ExporterDown

      - alert: HostHighCpu
        expr: 1 - avg by (instance) (rate(node_cpu_seconds_total{mode="idle"}[1m])) > 0.9
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The host's CPU usage is {{ $value | humanizePercentage }}.
          description: >-
            CPU usage has been over 90% for 2 minutes. Measured latencies include waiting for a
            core.
          runbook_url: http://localhost:8002/runbook/HostHighCpu
