groups:
  - name: exercise
    rules:
      - alert: ShopOutage
        expr: |
          sum(rate(http_requests_total{status=~"5.."}[1m])) / sum(rate(http_requests_total[1m])) > 0.05
          and sum(rate(http_requests_total[1m])) > 0.5
          or up{job="shop"} == 0
        for: 3m
