rule_files: [../rules/patterns.yml]
evaluation_interval: 10s

tests:
  - name: a breaker that keeps failing its probes fires, and one that closed again does not
    interval: 10s
    input_series:
      - {series: 'shop_breaker_state{shard="1"}', values: 0 1 1 0x15}
      - {series: 'shop_breaker_opened_total{shard="1"}', values: 0 1x17}
      - {series: 'shop_breaker_refused_total{shard="1"}', values: 0 5 10x16}
      - {series: 'shop_breaker_state{shard="2"}', values: 0 1 1 2 1x11 0 0}
      - {series: 'shop_breaker_opened_total{shard="2"}', values: 0+1x17}
      - {series: 'shop_breaker_refused_total{shard="2"}', values: 0x17}
    alert_rule_test:
      - {alertname: BreakerOpen, eval_time: 30s, exp_alerts: []}
      - alertname: BreakerOpen
        eval_time: 40s
        exp_alerts:
          - exp_labels: {severity: critical, shard: "2"}
            exp_annotations:
              summary: The circuit breaker of shard 2 is not closed.
              description: >-
                The breaker has been open or half open for 30 s, and orders are being rejected.
              runbook_url: http://localhost:8002/runbook/BreakerOpen
      - alertname: BreakerOpen
        eval_time: 150s
        exp_alerts:
          - exp_labels: {severity: critical, shard: "2"}
            exp_annotations:
              summary: The circuit breaker of shard 2 is not closed.
              description: >-
                The breaker has been open or half open for 30 s, and orders are being rejected.
              runbook_url: http://localhost:8002/runbook/BreakerOpen
      - {alertname: BreakerOpen, eval_time: 160s, exp_alerts: []}

  - name: an open breaker fires while it rejects calls, and resolves a minute after the last one
    interval: 10s
    input_series:
      - {series: 'shop_breaker_state{shard="2"}', values: 0 1x60}
      - {series: 'shop_breaker_opened_total{shard="2"}', values: 0 1x60}
      - {series: 'shop_breaker_refused_total{shard="2"}', values: 0+10x18 180x42}
    alert_rule_test:
      - alertname: BreakerOpen
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: critical, shard: "2"}
            exp_annotations:
              summary: The circuit breaker of shard 2 is not closed.
              description: >-
                The breaker has been open or half open for 30 s, and orders are being rejected.
              runbook_url: http://localhost:8002/runbook/BreakerOpen
      - {alertname: BreakerOpen, eval_time: 250s, exp_alerts: []}
      - {alertname: BreakerOpen, eval_time: 10m, exp_alerts: []}

  - name: rejections fire when they last a minute, and not for one burst
    interval: 10s
    input_series:
      - {series: shop_retry_budget_exhausted_total, values: &burst_then_steady 0 500x17 520+20x12}
      - {series: shop_bulkhead_refused_total, values: *burst_then_steady}
      - {series: 'shop_shed_total{priority="catalogue"}', values: *burst_then_steady}
      - {series: shop_cache_stale_age_seconds_count, values: *burst_then_steady}
      - {series: 'shop_rate_limit_total{result="failed_open"}', values: *burst_then_steady}
      - {series: 'shop_rate_limit_total{result="limited"}', values: 0+100x31}
      - {series: 'shop_waiting_room_total{result="failed_open"}', values: 0x31}
      - {series: 'shop_outbound_limit_total{result="failed_open"}', values: 0x31}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[4m])', eval_time: 4m, exp_samples: []}
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 5m
        exp_samples:
          - {labels: '{alertname="RetryBudgetExhausted"}', value: 1}
          - {labels: '{alertname="BulkheadFull"}', value: 1}
          - {labels: '{alertname="SustainedShedding"}', value: 1}
          - {labels: '{alertname="ServingStaleCards"}', value: 1}
          - {labels: '{alertname="LimitsFailingOpen"}', value: 1}

  - name: one failing shard is named, until the other fails too
    interval: 10s
    input_series:
      - {series: 'shop_shard_orders_total{shard="1",result="ok"}', values: 0+20x12 240x12}
      - {series: 'shop_shard_orders_total{shard="1",result="error"}', values: 0x12 20+20x12}
      - {series: 'shop_shard_orders_total{shard="2",result="ok"}', values: 0x25}
      - {series: 'shop_shard_orders_total{shard="2",result="error"}', values: 0+20x25}
      - {series: 'shop_shard_orders_total{shard="3",result="error"}', values: 0x25}
    alert_rule_test:
      - alertname: ShardFailing
        eval_time: 2m
        exp_alerts:
          - exp_labels: {severity: critical, shard: "2"}
            exp_annotations:
              summary: Shard 2 fails 100% of its orders.
              description: >-
                For 1 minute this shard has failed over 50% of its orders, and another under 10%.
              runbook_url: http://localhost:8002/runbook/ShardFailing
      - {alertname: ShardFailing, eval_time: 4m, exp_alerts: []}

  - name: the gateway's own 429s fire, and those that it forwards from the shop do not
    interval: 10s
    input_series:
      - {series: 'traefik_entrypoint_requests_total{entrypoint="gateway",code="429"}', values: 0+50x25}
      - {series: 'traefik_service_requests_total{service="gateway@http",code="429"}', values: _x11 0+50x13}
    alert_rule_test:
      - alertname: EdgeRefusals
        eval_time: 100s
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The gateway rejects 5 requests per second.
              description: >-
                For 1 minute the gateway has returned 429 itself. The shop's metrics omit these
                requests.
              runbook_url: http://localhost:8002/runbook/EdgeRefusals
      - {alertname: EdgeRefusals, eval_time: 4m, exp_alerts: []}

  - name: a sidecar fires once it multiplies calls
    interval: 10s
    input_series:
      - {series: 'traefik_entrypoint_requests_total{entrypoint="sidecar"}', values: 0+10x25}
      - {series: 'traefik_service_requests_total{service="sidecar@http"}', values: 0+10x12 150+30x12}
    alert_rule_test:
      - {alertname: SidecarRetryStorm, eval_time: 2m, exp_alerts: []}
      - alertname: SidecarRetryStorm
        eval_time: 4m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: The sidecar turns each attempt into 3 calls.
              description: >-
                For 1 minute the sidecar has made over 1.5 calls for each of the shop's payment
                attempts.
              runbook_url: http://localhost:8002/runbook/SidecarRetryStorm
