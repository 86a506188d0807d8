# The worker exports these metrics, so while it is down only WorkerDown can fire.
groups:
  - name: money
    rules:
      - alert: WorkerDown
        expr: up{job="worker"} == 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: The worker is down.
          description: >-
            Scrapes of the worker have failed for 1 minute. Queued orders stay pending.
          runbook_url: http://localhost:8002/runbook/WorkerDown

      - alert: QueueTooOld
        expr: max by (kind) (shop_queue_oldest_age_seconds) > 30
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: The oldest {{ $labels.kind }} job has waited {{ $value | humanizeDuration }}.
          description: >-
            The oldest job has been over 30 s old for 30 s. Jobs fail, or arrive faster than they
            finish.
          runbook_url: http://localhost:8002/runbook/QueueTooOld

      - alert: DeadLetters
        expr: max by (kind) (shop_queue_dead_letters) > 0
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} {{ $labels.kind }} jobs have run out of attempts."
          description: >-
            Dead letters are not retried until they are replayed.
          runbook_url: http://localhost:8002/runbook/DeadLetters

      # Under load some orders are always pending, so the alert also requires that none is settled.
      - alert: OrdersStuckPending
        expr: max(shop_orders_unsettled) > 0 and sum(rate(shop_orders_settled_total[30s])) == 0
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: "{{ $value }} orders are pending and none is being settled."
          description: >-
            No pending order has become paid or failed for over 1 minute.
          runbook_url: http://localhost:8002/runbook/OrdersStuckPending

      - alert: MoneyWithoutOrder
        expr: max(shop_money_without_order) > 0
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: Buyers were charged {{ printf "%.2f" $value }} that no paid order accounts for.
          description: >-
            A charge has no paid order, or an order has several charges. It stays so until a refund.
          runbook_url: http://localhost:8002/runbook/MoneyWithoutOrder
