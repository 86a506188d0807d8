groups:
  - name: recording
    rules:
      - record: route:http_requests:rate1m
        expr: sum by (method, route) (rate(http_requests_total[1m]))

      # Before the first 5xx the series may be absent, and the ratio must still be 0.
      - record: shop:http_errors:ratio_rate1m
        expr: |
          (sum(rate(http_requests_total{status=~"5.."}[1m])) or vector(0))
            / sum(rate(http_requests_total[1m]))

      - record: shop:http_request_duration_seconds:p95_1m
        expr: histogram_quantile(0.95, sum by (le) (rate(http_request_duration_seconds_bucket[1m])))

      - record: shop:order_requests:rate1m
        expr: sum(rate(http_requests_total{method="POST", route="/api/orders"}[1m]))

      - record: shop:payment_attempts_per_order:ratio_rate1m
        expr: sum(rate(shop_payment_requests_total[1m])) / shop:order_requests:rate1m

      - record: shop:payment_duration_seconds:p95_1m
        expr: histogram_quantile(0.95, sum by (le) (rate(shop_payment_duration_seconds_bucket[1m])))

      - record: shop:cache_hits:ratio_rate1m
        expr: |
          sum(rate(shop_cache_requests_total{result="hit"}[1m]))
            / sum(rate(shop_cache_requests_total[1m]))
