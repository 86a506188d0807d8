groups:
  - name: exercise
    interval: 15s
    rules:
      - alert: ShopErrors
        expr: |
          sum(increase(http_requests_total{status=~"5.+"}[5m])) > 0.06 * sum(increase(http_requests_total[5m]))
          and sum(increase(http_requests_total{status=~"5.+"}[45s])) > 0.06 * sum(increase(http_requests_total[45s]))
          and sum(increase(http_requests_total[5m])) > 100
        for: 1m30s
        keep_firing_for: 2m
        labels: {severity: critical}
        annotations:
          summary: "{{ $value }} errors"
      - alert: ShopDown
        expr: max_over_time(up{job="shop"}[2m]) < 1
