# promtool test rules prometheus/tests/*.yml
# A sample every 10 s, so `0+20x60` is a counter that grows by 2 per second for ten minutes.
rule_files: [../rules/recording.yml, ../rules/shop.yml]
evaluation_interval: 10s
group_eval_order: [recording, shop]

tests:
  - name: ShopDown and PaymentDown fire after one minute
    interval: 10s
    input_series:
      - {series: 'up{job="shop"}', values: 1 0x20}
      - {series: 'up{job="payment"}', values: 1 0x20}
    promql_expr_test:
      - {expr: 'ALERTS{alertstate="firing"}', eval_time: 1m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 70s
        exp_samples:
          - {labels: '{alertname="ShopDown"}', value: 1}
          - {labels: '{alertname="PaymentDown"}', value: 1}

  - name: a tenth of requests in 5xx fires after two minutes
    interval: 10s
    input_series:
      - {series: 'http_requests_total{status="200"}', values: 0+90x30}
      - {series: 'http_requests_total{status="503"}', values: 0+10x30}
    alert_rule_test:
      - {alertname: ShopHighErrorRate, eval_time: 2m, exp_alerts: []}
      - alertname: ShopHighErrorRate
        eval_time: 130s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: 10% of requests end in 5xx.
              description: >-
                The share of 5xx responses has been over 5% for 2 minutes.
              runbook_url: http://localhost:8002/runbook/ShopHighErrorRate

  - name: 4xx and a 5xx share under the threshold fire nothing
    interval: 10s
    input_series:
      - {series: 'http_requests_total{status="404"}', values: 0+96x30}
      - {series: 'http_requests_total{status="503"}', values: 0+4x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 5m, exp_samples: []}

  - name: the error share is 0, not absent, before the first 5xx
    interval: 10s
    input_series:
      - {series: 'http_requests_total{status="200"}', values: 0+10x12}
    promql_expr_test:
      - expr: shop:http_errors:ratio_rate1m
        eval_time: 1m
        exp_samples: [{labels: 'shop:http_errors:ratio_rate1m', value: 0}]

  - name: slow payment fires after two minutes, the slow shop after five
    interval: 10s
    input_series:
      - {series: 'shop_payment_duration_seconds_bucket{le="1.0"}', values: 0x40}
      - {series: 'shop_payment_duration_seconds_bucket{le="3.0"}', values: 0+20x40}
      - {series: 'shop_payment_duration_seconds_bucket{le="+Inf"}', values: 0+20x40}
      - {series: 'http_request_duration_seconds_bucket{le="1.0"}', values: 0+90x40}
      - {series: 'http_request_duration_seconds_bucket{le="3.0"}', values: 0+100x40}
      - {series: 'http_request_duration_seconds_bucket{le="+Inf"}', values: 0+100x40}
    alert_rule_test:
      - {alertname: PaymentSlow, eval_time: 2m, exp_alerts: []}
      - alertname: PaymentSlow
        eval_time: 130s
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The p95 latency of a payment attempt is 2.9s.
              description: >-
                The p95 latency of payment attempts has been over 1 s for 2 minutes.
              runbook_url: http://localhost:8002/runbook/PaymentSlow
      - {alertname: ShopHighLatencyP95, eval_time: 5m, exp_alerts: []}
      - alertname: ShopHighLatencyP95
        eval_time: 310s
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The shop's p95 latency is 2s.
              description: >-
                The p95 latency of all requests has been over 1 s for 5 minutes.
              runbook_url: http://localhost:8002/runbook/ShopHighLatencyP95

  - name: a pool queue that touches 0 fires after one minute, holds, and resolves after it ends
    interval: 10s
    input_series:
      - {series: 'shop_db_pool_waiting', values: 3 3 0 3 0 0 3 3 0 3 3 0 3 0x10}
    alert_rule_test:
      - {alertname: ShopDbPoolExhausted, eval_time: 50s, exp_alerts: []}
      - alertname: ShopDbPoolExhausted
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Up to 3 requests are waiting for a database connection.
              description: >-
                Requests have been queueing for the connection pool for 1 minute.
              runbook_url: http://localhost:8002/runbook/ShopDbPoolExhausted
      - {alertname: ShopDbPoolExhausted, eval_time: 160s, exp_alerts: []}
    promql_expr_test:
      - expr: count(count_over_time(ALERTS{alertstate="firing"}[65s]) == 7)
        eval_time: 2m
        exp_samples:
          - {labels: '{}', value: 1}

  - name: one short pool queue fires nothing
    interval: 10s
    input_series:
      - {series: 'shop_db_pool_waiting', values: 0 9 9 0x15}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[3m])', eval_time: 3m, exp_samples: []}

  - name: ShopNoTraffic fires 15 minutes after the last request, and resolves after 30
    interval: 1m
    input_series:
      - {series: 'http_requests_total', values: 0+60x5 300x40}
    alert_rule_test:
      - {alertname: ShopNoTraffic, eval_time: 18m, exp_alerts: []}
      - alertname: ShopNoTraffic
        eval_time: 21m
        exp_alerts:
          - exp_labels: {severity: info}
            exp_annotations:
              summary: The shop has stopped receiving requests.
              description: >-
                The shop had traffic within the last 30 minutes, and has had none for 15.
              runbook_url: http://localhost:8002/runbook/ShopNoTraffic
      - {alertname: ShopNoTraffic, eval_time: 36m, exp_alerts: []}

  - name: a shop that has never had traffic fires nothing
    interval: 1m
    input_series:
      - {series: 'http_requests_total', values: 0x30}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[30m])', eval_time: 30m, exp_samples: []}

  - name: four attempts an order is a storm, which ends with the repair
    interval: 10s
    input_series:
      - {series: 'http_requests_total{method="POST",route="/api/orders"}', values: 0+20x36}
      - {series: 'http_requests_total{method="GET",route="/api/orders"}', values: 0+200x36}
      - {series: 'shop_payment_requests_total{result="error"}', values: 0+80x18 1440x17}
      - {series: 'shop_payment_requests_total{result="ok"}', values: 0x18 20+20x17}
    alert_rule_test:
      - {alertname: PaymentRetryStorm, eval_time: 2m, exp_alerts: []}
      - alertname: PaymentRetryStorm
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: An order takes 4 payment attempts.
              description: >-
                Orders have taken over 2 attempts each for 2 minutes. Retries multiply the load on
                payment.
              runbook_url: http://localhost:8002/runbook/PaymentRetryStorm
      - {alertname: PaymentRetryStorm, eval_time: 5m, exp_alerts: []}

  - name: four attempts for an order every ten seconds is not a storm
    interval: 10s
    input_series:
      - {series: 'http_requests_total{method="POST",route="/api/orders"}', values: 0+1x30}
      - {series: 'shop_payment_requests_total{result="error"}', values: 0+4x30}
    promql_expr_test:
      - {expr: ALERTS, eval_time: 5m, exp_samples: []}
