rule_files: [../rules/postgres.yml]
evaluation_interval: 10s

tests:
  - name: connections count against the limit across applications
    interval: 10s
    input_series:
      - {series: 'shop_postgres_connections{application="shop"}', values: 30x12}
      - {series: 'shop_postgres_connections{application="report"}', values: 200x5 240x6}
      - {series: 'shop_postgres_max_connections', values: 300x12}
    alert_rule_test:
      - {alertname: PostgresConnectionsHigh, eval_time: 80s, exp_alerts: []}
      - alertname: PostgresConnectionsHigh
        eval_time: 90s
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: PostgreSQL's connections are 90% used.
              description: At max_connections, no pool can open another connection.
              runbook_url: http://localhost:8002/runbook/PostgresConnectionsHigh

  - name: only a transaction of over 2 minutes fires
    interval: 10s
    input_series:
      - {series: 'shop_postgres_transaction_age_seconds{application="shop"}', values: 40x15}
      - {series: 'shop_postgres_transaction_age_seconds{application="psql"}', values: 0+10x15}
    alert_rule_test:
      - {alertname: PostgresLongTransaction, eval_time: 2m, exp_alerts: []}
      - alertname: PostgresLongTransaction
        eval_time: 130s
        exp_alerts:
          - exp_labels: {severity: warning, application: psql}
            exp_annotations:
              summary: A transaction of psql has been open for over 2 minutes.
              description: It keeps its locks, and its snapshot can hold back VACUUM.
              runbook_url: http://localhost:8002/runbook/PostgresLongTransaction

  - name: one deadlock fires nothing, and repeated ones do
    interval: 10s
    input_series:
      - {series: 'shop_postgres_deadlocks_total', values: 0 1x10 2+1x9}
    alert_rule_test:
      - {alertname: PostgresDeadlocks, eval_time: 1m, exp_alerts: []}
      - alertname: PostgresDeadlocks
        eval_time: 3m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: PostgreSQL keeps aborting transactions in deadlocks.
              description: Two kinds of transaction lock the same rows in a different order.
              runbook_url: http://localhost:8002/runbook/PostgresDeadlocks

  - name: a sequence fires before its maximum
    interval: 10s
    input_series:
      - {series: 'shop_postgres_sequence_used_ratio{sequence="a"}', values: 0.5x9}
      - {series: 'shop_postgres_sequence_used_ratio{sequence="b"}', values: 0.9x9}
    alert_rule_test:
      - {alertname: PostgresSequenceNearLimit, eval_time: 50s, exp_alerts: []}
      - alertname: PostgresSequenceNearLimit
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning, sequence: b}
            exp_annotations:
              summary: The sequence b is 90% used.
              description: At its maximum, every insert into its table fails.
              runbook_url: http://localhost:8002/runbook/PostgresSequenceNearLimit

  - name: the last value of an unreachable server does not count as read-only
    interval: 10s
    input_series:
      - {series: 'shop_postgres_read_only', values: 1x18}
      - {series: 'shop_postgres_up', values: 0x8 1x9}
    alert_rule_test:
      - {alertname: PostgresReadOnly, eval_time: 80s, exp_alerts: []}
      - alertname: PostgresReadOnly
        eval_time: 150s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: PostgreSQL is read-only.
              description: Every write has failed for 1 minute, so no order can be placed.
              runbook_url: http://localhost:8002/runbook/PostgresReadOnly
