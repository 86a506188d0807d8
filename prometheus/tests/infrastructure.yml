rule_files: [../rules/infrastructure.yml]
evaluation_interval: 10s

tests:
  - name: a target other than the shop fires after one minute
    interval: 10s
    input_series:
      - {series: 'up{job="shop"}', values: 0x12}
      - {series: 'up{job="postgres"}', values: 1 0x11}
      - {series: 'up{job="node"}', values: 1x12}
    alert_rule_test:
      - {alertname: ExporterDown, eval_time: 1m, exp_alerts: []}
      - alertname: ExporterDown
        eval_time: 70s
        exp_alerts:
          - exp_labels: {severity: warning, job: postgres}
            exp_annotations:
              summary: The scrape target postgres is down.
              description: >-
                Scrapes of this target have failed for 1 minute. Alerts on its metrics cannot fire.
              runbook_url: http://localhost:8002/runbook/ExporterDown

  - name: a cAdvisor that could never start fires nothing
    interval: 10s
    input_series:
      - {series: 'up{job="cadvisor"}', values: 0x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[5m])', eval_time: 5m, exp_samples: []}

  - name: a cAdvisor that has stopped fires
    interval: 10s
    input_series:
      - {series: 'up{job="cadvisor"}', values: 1 0x12}
    alert_rule_test:
      - alertname: ExporterDown
        eval_time: 70s
        exp_alerts:
          - exp_labels: {severity: warning, job: cadvisor}
            exp_annotations:
              summary: The scrape target cadvisor is down.
              description: >-
                Scrapes of this target have failed for 1 minute. Alerts on its metrics cannot fire.
              runbook_url: http://localhost:8002/runbook/ExporterDown

  - name: 95 % of all cores fires after two minutes, and one busy core of two does not
    interval: 10s
    input_series:
      - {series: 'node_cpu_seconds_total{instance="busy",cpu="0",mode="idle"}', values: 100+0.5x30}
      - {series: 'node_cpu_seconds_total{instance="busy",cpu="1",mode="idle"}', values: 100+0.5x30}
      - {series: 'node_cpu_seconds_total{instance="half",cpu="0",mode="idle"}', values: 100x30}
      - {series: 'node_cpu_seconds_total{instance="half",cpu="1",mode="idle"}', values: 100+10x30}
    alert_rule_test:
      - {alertname: HostHighCpu, eval_time: 2m, exp_alerts: []}
      - alertname: HostHighCpu
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning, instance: busy}
            exp_annotations:
              summary: The host's CPU usage is 95%.
              description: >-
                CPU usage has been over 90% for 2 minutes. Measured latencies include waiting for a
                core.
              runbook_url: http://localhost:8002/runbook/HostHighCpu
