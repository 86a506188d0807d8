# Objectives: 99 % of requests do not end in 5xx, so the error budget is 0.01; 95 % of catalogue
# requests take at most 300 ms, so the latency budget is 0.05.
# The burn rate is the share of bad requests divided by the budget: at 1, a 30-day budget lasts 30 days.
groups:
  - name: slo
    # A 6h rate reads many samples, so this group runs less often than the others.
    interval: 15s
    rules:
      # The share of 5xx responses. It is 0 when there are none, also with no traffic.
      - record: sli:http_error_ratio:rate5m
        expr: |
          sum(rate(http_requests_total{status=~"5.."}[5m])) / (sum(rate(http_requests_total[5m])) > 0)
            or vector(0)
      - record: sli:http_error_ratio:rate30m
        expr: |
          sum(rate(http_requests_total{status=~"5.."}[30m])) / (sum(rate(http_requests_total[30m])) > 0)
            or vector(0)
      - record: sli:http_error_ratio:rate1h
        expr: |
          sum(rate(http_requests_total{status=~"5.."}[1h])) / (sum(rate(http_requests_total[1h])) > 0)
            or vector(0)
      - record: sli:http_error_ratio:rate6h
        expr: |
          sum(rate(http_requests_total{status=~"5.."}[6h])) / (sum(rate(http_requests_total[6h])) > 0)
            or vector(0)

      # The share of catalogue requests over 300 ms. It is 0 with no traffic.
      - record: sli:catalog_slow_ratio:rate5m
        expr: |
          1 - sum(rate(http_request_duration_seconds_bucket{route=~"/api/(products|categories).*", le="0.3"}[5m]))
            / (sum(rate(http_request_duration_seconds_count{route=~"/api/(products|categories).*"}[5m])) > 0)
            or vector(0)
      - record: sli:catalog_slow_ratio:rate30m
        expr: |
          1 - sum(rate(http_request_duration_seconds_bucket{route=~"/api/(products|categories).*", le="0.3"}[30m]))
            / (sum(rate(http_request_duration_seconds_count{route=~"/api/(products|categories).*"}[30m])) > 0)
            or vector(0)
      - record: sli:catalog_slow_ratio:rate1h
        expr: |
          1 - sum(rate(http_request_duration_seconds_bucket{route=~"/api/(products|categories).*", le="0.3"}[1h]))
            / (sum(rate(http_request_duration_seconds_count{route=~"/api/(products|categories).*"}[1h])) > 0)
            or vector(0)
      - record: sli:catalog_slow_ratio:rate6h
        expr: |
          1 - sum(rate(http_request_duration_seconds_bucket{route=~"/api/(products|categories).*", le="0.3"}[6h]))
            / (sum(rate(http_request_duration_seconds_count{route=~"/api/(products|categories).*"}[6h])) > 0)
            or vector(0)

      # The long window shows that the loss is significant, the short one that it continues.
      - alert: ShopErrorBudgetBurnFast
        expr: |
          sli:http_error_ratio:rate1h > 14.4 * 0.01
            and sli:http_error_ratio:rate5m > 14.4 * 0.01
        for: 2m
        labels: {severity: critical, slo: availability, burn: fast}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests ended in 5xx in the last hour."
          description: >-
            The error budget's burn rate is over 14.4 in both the last hour and the last 5 minutes.
          runbook_url: http://localhost:8002/runbook/ShopErrorBudgetBurnFast

      - alert: ShopErrorBudgetBurnSlow
        expr: |
          sli:http_error_ratio:rate6h > 6 * 0.01
            and sli:http_error_ratio:rate30m > 6 * 0.01
        for: 15m
        labels: {severity: warning, slo: availability, burn: slow}
        annotations:
          summary: "{{ $value | humanizePercentage }} of requests ended in 5xx in the last 6 hours."
          description: >-
            The error budget's burn rate is over 6 in both the last 6 hours and the last 30 minutes.
          runbook_url: http://localhost:8002/runbook/ShopErrorBudgetBurnSlow

      - alert: ShopLatencyBudgetBurnFast
        expr: |
          sli:catalog_slow_ratio:rate1h > 14.4 * 0.05
            and sli:catalog_slow_ratio:rate5m > 14.4 * 0.05
        for: 2m
        labels: {severity: critical, slo: latency, burn: fast}
        annotations:
          summary: "{{ $value | humanizePercentage }} of catalogue requests took over 300 ms in the last hour."
          description: >-
            The latency budget's burn rate is over 14.4 in both the last hour and the last 5
            minutes.
          runbook_url: http://localhost:8002/runbook/ShopLatencyBudgetBurnFast

      - alert: ShopLatencyBudgetBurnSlow
        expr: |
          sli:catalog_slow_ratio:rate6h > 6 * 0.05
            and sli:catalog_slow_ratio:rate30m > 6 * 0.05
        for: 15m
        labels: {severity: warning, slo: latency, burn: slow}
        annotations:
          summary: "{{ $value | humanizePercentage }} of catalogue requests took over 300 ms in the last 6 hours."
          description: >-
            The latency budget's burn rate is over 6 in both the last 6 hours and the last 30
            minutes.
          runbook_url: http://localhost:8002/runbook/ShopLatencyBudgetBurnSlow
