# The worker exports these metrics.
groups:
  - name: redis
    rules:
      - alert: RedisMemoryFull
        expr: redis_memory_used_bytes / redis_memory_max_bytes > 0.9 and redis_memory_max_bytes > 0
        for: 30s
        labels: {severity: critical}
        annotations:
          summary: Redis uses {{ $value | humanizePercentage }} of maxmemory.
          description: >-
            Memory usage has been over 90% of the limit for 30 s. At the limit Redis rejects writes
            or evicts keys.
          runbook_url: http://localhost:8002/runbook/RedisMemoryFull

      - alert: RedisBusy
        expr: sum(rate(redis_commands_duration_seconds_total[20s])) > 0.5
        for: 30s
        labels: {severity: warning}
        annotations:
          summary: Redis executes commands {{ $value | humanizePercentage }} of the time.
          description: >-
            Redis has been over 50% busy for 30 s. It executes one command at a time, so every
            client waits.
          runbook_url: http://localhost:8002/runbook/RedisBusy
