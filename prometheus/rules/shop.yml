# Symptoms that buyers see, and the causes that the lessons name.
groups:
  - name: shop
    rules:
      - alert: ShopDown
        expr: up{job="shop"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The shop is down.
          description: >-
            Scrapes of the shop have failed for 1 minute. It is stopped, paused or overloaded.
          runbook_url: http://localhost:8002/runbook/ShopDown

      - alert: PaymentDown
        expr: up{job="payment"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The payment stub is down.
          description: >-
            Scrapes of the payment stub have failed for 1 minute. Orders cannot be paid.
          runbook_url: http://localhost:8002/runbook/PaymentDown

      - alert: ShopHighErrorRate
        expr: shop:http_errors:ratio_rate1m > 0.05
        for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests end in 5xx."
          description: >-
            The share of 5xx responses has been over 5% for 2 minutes.
          runbook_url: http://localhost:8002/runbook/ShopHighErrorRate

      - alert: ShopHighLatencyP95
        expr: shop:http_request_duration_seconds:p95_1m > 1
        for: 5m
        labels: {severity: warning}
        annotations:
          summary: The shop's p95 latency is {{ $value | humanizeDuration }}.
          description: >-
            The p95 latency of all requests has been over 1 s for 5 minutes.
          runbook_url: http://localhost:8002/runbook/ShopHighLatencyP95

      # The queue of an exhausted pool empties for a moment when several connections are released
      # together. Without max_over_time, each such scrape would restart `for`.
      - alert: ShopDbPoolExhausted
        expr: max_over_time(shop_db_pool_waiting[30s]) > 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: Up to {{ $value }} requests are waiting for a database connection.
          description: >-
            Requests have been queueing for the connection pool for 1 minute.
          runbook_url: http://localhost:8002/runbook/ShopDbPoolExhausted

      # The minimum order rate keeps a single retried order from firing the alert.
      - alert: PaymentRetryStorm
        expr: shop:payment_attempts_per_order:ratio_rate1m > 2 and shop:order_requests:rate1m > 0.2
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: An order takes {{ $value | humanize }} payment attempts.
          description: >-
            Orders have taken over 2 attempts each for 2 minutes. Retries multiply the load on
            payment.
          runbook_url: http://localhost:8002/runbook/PaymentRetryStorm

      - alert: PaymentSlow
        expr: shop:payment_duration_seconds:p95_1m > 1
        for: 2m
        labels: {severity: warning}
        annotations:
          summary: The p95 latency of a payment attempt is {{ $value | humanizeDuration }}.
          description: >-
            The p95 latency of payment attempts has been over 1 s for 2 minutes.
          runbook_url: http://localhost:8002/runbook/PaymentSlow

      # `unless`, not `== 0`: after a restart of the shop the series may be absent.
      - alert: ShopNoTraffic
        expr: sum(rate(http_requests_total[30m])) > 0 unless sum(rate(http_requests_total[5m])) > 0
        for: 10m
        labels: {severity: info}
        annotations:
          summary: The shop has stopped receiving requests.
          description: >-
            The shop had traffic within the last 30 minutes, and has had none for 15.
          runbook_url: http://localhost:8002/runbook/ShopNoTraffic
