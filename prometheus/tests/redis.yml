rule_files: [../rules/redis.yml]
evaluation_interval: 10s

tests:
  - name: memory near the limit fires after 30 seconds
    interval: 10s
    input_series:
      - {series: redis_memory_used_bytes, values: 50 95x6}
      - {series: redis_memory_max_bytes, values: 100x7}
    alert_rule_test:
      - {alertname: RedisMemoryFull, eval_time: 30s, exp_alerts: []}
      - alertname: RedisMemoryFull
        eval_time: 40s
        exp_alerts:
          - exp_labels: {severity: critical}
            exp_annotations:
              summary: Redis uses 95% of maxmemory.
              description: >-
                Memory usage has been over 90% of the limit for 30 s. At the limit Redis rejects
                writes or evicts keys.
              runbook_url: http://localhost:8002/runbook/RedisMemoryFull

  - name: no limit and fast commands fire nothing
    interval: 10s
    input_series:
      - {series: redis_memory_used_bytes, values: 95x12}
      - {series: redis_memory_max_bytes, values: 0x12}
      - {series: 'redis_commands_duration_seconds_total{cmd="get"}', values: 0+1x12}
    promql_expr_test:
      - {expr: 'count_over_time(ALERTS[2m])', eval_time: 2m, exp_samples: []}

  - name: the time of all commands is added up
    interval: 5s
    input_series:
      - {series: 'redis_commands_duration_seconds_total{cmd="keys"}', values: 0+2x24}
      - {series: 'redis_commands_duration_seconds_total{cmd="get"}', values: 0+2x24}
    alert_rule_test:
      - alertname: RedisBusy
        eval_time: 1m
        exp_alerts:
          - exp_labels: {severity: warning}
            exp_annotations:
              summary: Redis executes commands 80% of the time.
              description: >-
                Redis has been over 50% busy for 30 s. It executes one command at a time, so every
                client waits.
              runbook_url: http://localhost:8002/runbook/RedisBusy
