# An active pattern can hide a failure from the other alerts, so each has an alert of its own.
# Rate windows are shorter than `for`, so that one burst cannot fire an alert.
groups:
  - name: patterns
    rules:
      # Only a call can close a breaker, so an idle one may stay open. The alert therefore also
      # requires a rejected call or a failed probe within the last minute.
      - alert: BreakerOpen
        expr: |
          max by (shard) (shop_breaker_state) > 0
            and sum by (shard) (rate(shop_breaker_refused_total[1m]) + rate(shop_breaker_opened_total[1m])) > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: The circuit breaker of shard {{ $labels.shard }} is not closed.
          description: >-
            The breaker has been open or half open for 30 s, and orders are being rejected.
          runbook_url: http://localhost:8002/runbook/BreakerOpen

      - alert: RetryBudgetExhausted
        expr: sum(rate(shop_retry_budget_exhausted_total[30s])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The retry budget denies {{ $value | humanize }} retries per second.
          description: >-
            For 1 minute payment has failed more often than retry_budget allows for.
          runbook_url: http://localhost:8002/runbook/RetryBudgetExhausted

      - alert: BulkheadFull
        expr: sum(rate(shop_bulkhead_refused_total[30s])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The bulkhead rejects {{ $value | humanize }} orders per second.
          description: >-
            For 1 minute concurrent orders have exceeded bulkhead_orders.
          runbook_url: http://localhost:8002/runbook/BulkheadFull

      - alert: SustainedShedding
        expr: sum(rate(shop_shed_total[30s])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The shop sheds {{ $value | humanize }} requests per second.
          description: >-
            For 1 minute requests in flight have exceeded the shedding limit.
          runbook_url: http://localhost:8002/runbook/SustainedShedding

      - alert: LimitsFailingOpen
        expr: |
          sum(rate(shop_rate_limit_total{result="failed_open"}[30s]))
            + sum(rate(shop_waiting_room_total{result="failed_open"}[30s]))
            + sum(rate(shop_outbound_limit_total{result="failed_open"}[30s])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The limits that are stored in Redis are not enforced.
          description: >-
            For 1 minute the rate limiter, the waiting room or the outbound limit could not use
            Redis.
          runbook_url: http://localhost:8002/runbook/LimitsFailingOpen

      - alert: ServingStaleCards
        expr: sum(rate(shop_cache_stale_age_seconds_count[30s])) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The shop is serving expired product cards.
          description: >-
            For 1 minute database reads have failed and expired cache entries have replaced them.
          runbook_url: http://localhost:8002/runbook/ServingStaleCards

      - record: shard:orders:rate30s
        expr: sum by (shard) (rate(shop_shard_orders_total[30s]))
      - record: shard:order_errors:ratio_rate30s
        expr: sum by (shard) (rate(shop_shard_orders_total{result="error"}[30s])) / (shard:orders:rate30s > 0)

      # If no shard is healthy, the outage is general and ShopHighErrorRate covers it.
      - alert: ShardFailing
        expr: |
          shard:order_errors:ratio_rate30s > 0.5
            and on () min(shard:order_errors:ratio_rate30s) < 0.1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Shard {{ $labels.shard }} fails {{ $value | humanizePercentage }} of its orders.
          description: >-
            For 1 minute this shard has failed over 50% of its orders, and another under 10%.
          runbook_url: http://localhost:8002/runbook/ShardFailing

      # The shop's own 429 responses also pass through the gateway, so they are subtracted.
      - alert: EdgeRefusals
        expr: |
          sum(rate(traefik_entrypoint_requests_total{entrypoint="gateway", code="429"}[30s]))
            - (sum(rate(traefik_service_requests_total{service=~"(gateway|canary)@http", code="429"}[30s])) or vector(0))
            > 0.2
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The gateway rejects {{ $value | humanize }} requests per second.
          description: >-
            For 1 minute the gateway has returned 429 itself. The shop's metrics omit these
            requests.
          runbook_url: http://localhost:8002/runbook/EdgeRefusals

      - alert: SidecarRetryStorm
        expr: |
          sum(rate(traefik_service_requests_total{service="sidecar@http"}[30s]))
            / (sum(rate(traefik_entrypoint_requests_total{entrypoint="sidecar"}[30s])) > 0) > 1.5
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The sidecar turns each attempt into {{ $value | humanize }} calls.
          description: >-
            For 1 minute the sidecar has made over 1.5 calls for each of the shop's payment
            attempts.
          runbook_url: http://localhost:8002/runbook/SidecarRetryStorm
