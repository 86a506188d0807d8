# A sample every 30 s, so `0+300x120` is 10 requests per second for an hour.
rule_files: [../rules/slo.yml]
evaluation_interval: 30s

tests:
  - name: a quarter of requests in 5xx burns fast, and resolves minutes after the repair
    interval: 30s
    input_series:
      - {series: 'http_requests_total{status="200"}', values: 0+225x140}
      - {series: 'http_requests_total{status="502"}', values: 0+75x120 9000x20}
    alert_rule_test:
      - {alertname: ShopErrorBudgetBurnFast, eval_time: 2m, exp_alerts: []}
      - alertname: ShopErrorBudgetBurnFast
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, slo: availability, burn: fast}
            exp_annotations:
              summary: 25% of requests ended in 5xx in the last hour.
              description: >-
                The error budget's burn rate is over 14.4 in both the last hour and the last 5
                minutes.
              runbook_url: http://localhost:8002/runbook/ShopErrorBudgetBurnFast
      - {alertname: ShopErrorBudgetBurnFast, eval_time: 64m, exp_alerts: []}
    promql_expr_test:
      - expr: '{__name__=~"sli:http_error_ratio:.*"}'
        eval_time: 10m
        exp_samples:
          - {labels: 'sli:http_error_ratio:rate5m', value: 0.25}
          - {labels: 'sli:http_error_ratio:rate30m', value: 0.25}
          - {labels: 'sli:http_error_ratio:rate1h', value: 0.25}
          - {labels: 'sli:http_error_ratio:rate6h', value: 0.25}

  - name: a tenth of requests in 5xx burns slowly
    interval: 30s
    input_series:
      - {series: 'http_requests_total{status="200"}', values: 0+270x40}
      - {series: 'http_requests_total{status="502"}', values: 0+30x40}
    alert_rule_test:
      - {alertname: ShopErrorBudgetBurnFast, eval_time: 20m, exp_alerts: []}
      - {alertname: ShopErrorBudgetBurnSlow, eval_time: 15m, exp_alerts: []}
      - alertname: ShopErrorBudgetBurnSlow
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, slo: availability, burn: slow}
            exp_annotations:
              summary: 10% of requests ended in 5xx in the last 6 hours.
              description: >-
                The error budget's burn rate is over 6 in both the last 6 hours and the last 30
                minutes.
              runbook_url: http://localhost:8002/runbook/ShopErrorBudgetBurnSlow

  - name: a two-minute outage after a good hour fires nothing
    interval: 30s
    input_series:
      - {series: 'http_requests_total{status="200"}', values: 0+300x120 36000x3 36300+300x20}
      - {series: 'http_requests_total{status="502"}', values: 0x120 300+300x3 1200x20}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[2h])', eval_time: 70m, exp_samples: []}

  - name: half of catalogue requests over 300 ms burns slowly, and slow orders do not count
    interval: 30s
    input_series:
      - {series: 'http_request_duration_seconds_count{route="/api/products/{id}"}', values: 0+300x40}
      - {series: 'http_request_duration_seconds_bucket{route="/api/products/{id}",le="0.3"}', values: 0+150x40}
      - {series: 'http_request_duration_seconds_count{route="/api/orders"}', values: 0+900x40}
      - {series: 'http_request_duration_seconds_bucket{route="/api/orders",le="0.3"}', values: 0x40}
    alert_rule_test:
      - {alertname: ShopLatencyBudgetBurnFast, eval_time: 20m, exp_alerts: []}
      - {alertname: ShopLatencyBudgetBurnSlow, eval_time: 15m, exp_alerts: []}
      - alertname: ShopLatencyBudgetBurnSlow
        eval_time: 16m
        exp_alerts:
          - exp_labels: {severity: warning, slo: latency, burn: slow}
            exp_annotations:
              summary: 50% of catalogue requests took over 300 ms in the last 6 hours.
              description: >-
                The latency budget's burn rate is over 6 in both the last 6 hours and the last 30
                minutes.
              runbook_url: http://localhost:8002/runbook/ShopLatencyBudgetBurnSlow
    promql_expr_test:
      - expr: '{__name__=~"sli:catalog_slow_ratio:.*"}'
        eval_time: 10m
        exp_samples:
          - {labels: 'sli:catalog_slow_ratio:rate5m', value: 0.5}
          - {labels: 'sli:catalog_slow_ratio:rate30m', value: 0.5}
          - {labels: 'sli:catalog_slow_ratio:rate1h', value: 0.5}
          - {labels: 'sli:catalog_slow_ratio:rate6h', value: 0.5}

  - name: three quarters of catalogue requests over 300 ms burns fast, and resolves with no traffic
    interval: 30s
    input_series:
      - {series: 'http_request_duration_seconds_count{route="/api/categories"}', values: 0+400x20 8000x20}
      - {series: 'http_request_duration_seconds_bucket{route="/api/categories",le="0.3"}', values: 0+100x20 2000x20}
    alert_rule_test:
      - {alertname: ShopLatencyBudgetBurnFast, eval_time: 2m, exp_alerts: []}
      - alertname: ShopLatencyBudgetBurnFast
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, slo: latency, burn: fast}
            exp_annotations:
              summary: 75% of catalogue requests took over 300 ms in the last hour.
              description: >-
                The latency budget's burn rate is over 14.4 in both the last hour and the last 5
                minutes.
              runbook_url: http://localhost:8002/runbook/ShopLatencyBudgetBurnFast
      - {alertname: ShopLatencyBudgetBurnFast, eval_time: 16m, exp_alerts: []}

  - name: the ratios are 0 with no 5xx series and with no traffic
    interval: 30s
    input_series:
      - {series: 'http_requests_total{status="200"}', values: 0+300x10}
      - {series: 'http_request_duration_seconds_count{route="/api/products"}', values: 0x10}
      - {series: 'http_request_duration_seconds_bucket{route="/api/products",le="0.3"}', values: 0x10}
    promql_expr_test:
      - expr: '{__name__=~"sli:http_error_ratio:.*"}'
        eval_time: 5m
        exp_samples:
          - {labels: 'sli:http_error_ratio:rate5m', value: 0}
          - {labels: 'sli:http_error_ratio:rate30m', value: 0}
          - {labels: 'sli:http_error_ratio:rate1h', value: 0}
          - {labels: 'sli:http_error_ratio:rate6h', value: 0}
      - expr: '{__name__=~"sli:catalog_slow_ratio:.*"}'
        eval_time: 5m
        exp_samples:
          - {labels: 'sli:catalog_slow_ratio:rate5m', value: 0}
          - {labels: 'sli:catalog_slow_ratio:rate30m', value: 0}
          - {labels: 'sli:catalog_slow_ratio:rate1h', value: 0}
          - {labels: 'sli:catalog_slow_ratio:rate6h', value: 0}
