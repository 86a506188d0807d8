$task
groups:
  - name: exercise
    rules:
      - alert: ShopOutage
        # $expr
        expr: |
          vector(0) > 1
        # $duration
        for: 0m
