# PostgreSQL's statistics, which the worker exports.
groups:
  - name: postgres
    rules:
      - alert: PostgresConnectionsHigh
        expr: sum(shop_postgres_connections) / max(shop_postgres_max_connections) > 0.8
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: PostgreSQL's connections are {{ $value | humanizePercentage }} used.
          description: At max_connections, no pool can open another connection.
          runbook_url: http://localhost:8002/runbook/PostgresConnectionsHigh

      # An order that waits for payment holds its transaction for up to 40 s at default settings.
      - alert: PostgresLongTransaction
        expr: max by (application) (shop_postgres_transaction_age_seconds) > 120
        labels: {severity: warning}
        annotations:
          summary: A transaction of {{ $labels.application }} has been open for over 2 minutes.
          description: It keeps its locks, and its snapshot can hold back VACUUM.
          runbook_url: http://localhost:8002/runbook/PostgresLongTransaction

      - alert: PostgresDeadlocks
        expr: sum(rate(shop_postgres_deadlocks_total[30s])) > 0
        for: 45s
        labels: {severity: warning}
        annotations:
          summary: PostgreSQL keeps aborting transactions in deadlocks.
          description: Two kinds of transaction lock the same rows in a different order.
          runbook_url: http://localhost:8002/runbook/PostgresDeadlocks

      - alert: PostgresSequenceNearLimit
        expr: max by (sequence) (shop_postgres_sequence_used_ratio) > 0.8
        for: 1m
        labels: {severity: warning}
        annotations:
          summary: The sequence {{ $labels.sequence }} is {{ $value | humanizePercentage }} used.
          description: At its maximum, every insert into its table fails.
          runbook_url: http://localhost:8002/runbook/PostgresSequenceNearLimit

      - alert: PostgresReadOnly
        expr: max(shop_postgres_read_only * shop_postgres_up) == 1
        for: 1m
        labels: {severity: critical}
        annotations:
          summary: PostgreSQL is read-only.
          description: Every write has failed for 1 minute, so no order can be placed.
          runbook_url: http://localhost:8002/runbook/PostgresReadOnly
