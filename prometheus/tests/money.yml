rule_files: [../rules/money.yml]
evaluation_interval: 10s

tests:
  - name: a busy queue, orders that settle and prompt refunds fire nothing
    interval: 10s
    input_series:
      - {series: 'up{job="worker"}', values: 1 0 0 1x15}
      - {series: 'shop_queue_oldest_age_seconds{kind="pay"}', values: 25x18}
      - {series: 'shop_queue_dead_letters{kind="pay"}', values: 0x18}
      - {series: shop_orders_unsettled, values: 200x18}
      - {series: 'shop_orders_settled_total{status="paid"}', values: 0+80x18}
      - {series: shop_money_without_order, values: 0 548 548 137 0x14}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS{alertstate="firing"}[3m])', eval_time: 3m, exp_samples: []}

  - name: a stalled queue fires QueueTooOld and OrdersStuckPending
    interval: 10s
    input_series:
      - {series: 'shop_queue_oldest_age_seconds{kind="pay"}', values: 0+10x9}
      - {series: 'shop_queue_oldest_age_seconds{kind="mail"}', values: 0x9}
      - {series: shop_orders_unsettled, values: 12x9}
      - {series: 'shop_orders_settled_total{status="paid"}', values: 40x9}
    alert_rule_test:
      - {alertname: QueueTooOld, eval_time: 1m, exp_alerts: []}
      - alertname: QueueTooOld
        eval_time: 70s
        exp_alerts:
          - exp_labels: {severity: warning, kind: pay}
            exp_annotations:
              summary: The oldest pay job has waited 1m 10s.
              description: >-
                The oldest job has been over 30 s old for 30 s. Jobs fail, or arrive faster than
                they finish.
              runbook_url: http://localhost:8002/runbook/QueueTooOld
      - alertname: OrdersStuckPending
        eval_time: 70s
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: 12 orders are pending and none is being settled.
              description: >-
                No pending order has become paid or failed for over 1 minute.
              runbook_url: http://localhost:8002/runbook/OrdersStuckPending

  - name: dead letters and surplus charges fire until their gauges return to 0
    interval: 10s
    input_series:
      - {series: 'shop_queue_dead_letters{kind="mail"}', values: 2x6 0}
      - {series: shop_money_without_order, values: 548x6 0}
    alert_rule_test:
      - alertname: DeadLetters
        eval_time: 30s
        exp_alerts:
          - exp_labels: {severity: warning, kind: mail}
            exp_annotations:
              summary: 2 mail jobs have run out of attempts.
              description: >-
                Dead letters are not retried until they are replayed.
              runbook_url: http://localhost:8002/runbook/DeadLetters
      - alertname: MoneyWithoutOrder
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Buyers were charged 548.00 that no paid order accounts for.
              description: >-
                A charge has no paid order, or an order has several charges. It stays so until a
                refund.
              runbook_url: http://localhost:8002/runbook/MoneyWithoutOrder
    promql_expr_test:
      - {expr: ALERTS, eval_time: 70s, exp_samples: []}

  - name: WorkerDown fires after one minute
    interval: 10s
    input_series:
      - {series: 'up{job="worker"}', values: 0x6}
    alert_rule_test:
      - alertname: WorkerDown
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: critical, job: worker}
            exp_annotations:
              summary: The worker is down.
              description: >-
                Scrapes of the worker have failed for 1 minute. Queued orders stay pending.
              runbook_url: http://localhost:8002/runbook/WorkerDown
