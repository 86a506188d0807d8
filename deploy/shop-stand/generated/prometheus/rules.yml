# Generated from prometheus/rules/ by `python -m devtools.reference`. Do not edit.
groups:
- name: infrastructure
  rules:
  - alert: ExporterDown
    expr: up{job!~"shop|shop-canary"} == 0 unless max_over_time(up{job="cadvisor"}[6h]) == 0
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'The scrape target {{ $labels.job }} is down.', description: Scrapes of this target have failed for 1 minute. Alerts on its metrics cannot fire., runbook_url: 'http://localhost:8002/runbook/ExporterDown'}
  - alert: HostHighCpu
    expr: 1 - avg by (instance) (rate(node_cpu_seconds_total{mode="idle"}[1m])) > 0.9
    for: 2m
    labels: {severity: warning}
    annotations: {summary: 'The host''s CPU usage is {{ $value | humanizePercentage }}.', description: CPU usage has been over 90% for 2 minutes. Measured latencies include waiting for a core., runbook_url: 'http://localhost:8002/runbook/HostHighCpu'}
- name: money
  rules:
  - alert: WorkerDown
    expr: up{job="worker"} == 0
    for: 1m
    labels: {severity: critical}
    annotations: {summary: The worker is down., description: Scrapes of the worker have failed for 1 minute. Queued orders stay pending., runbook_url: 'http://localhost:8002/runbook/WorkerDown'}
  - alert: QueueTooOld
    expr: max by (kind) (shop_queue_oldest_age_seconds) > 30
    for: 30s
    labels: {severity: warning}
    annotations: {summary: 'The oldest {{ $labels.kind }} job has waited {{ $value | humanizeDuration }}.', description: 'The oldest job has been over 30 s old for 30 s. Jobs fail, or arrive faster than
        they finish.', runbook_url: 'http://localhost:8002/runbook/QueueTooOld'}
  - alert: DeadLetters
    expr: max by (kind) (shop_queue_dead_letters) > 0
    for: 30s
    labels: {severity: warning}
    annotations: {summary: '{{ $value }} {{ $labels.kind }} jobs have run out of attempts.', description: Dead letters are not retried until they are replayed., runbook_url: 'http://localhost:8002/runbook/DeadLetters'}
  - alert: OrdersStuckPending
    expr: max(shop_orders_unsettled) > 0 and sum(rate(shop_orders_settled_total[30s])) == 0
    for: 1m
    labels: {severity: warning}
    annotations: {summary: '{{ $value }} orders are pending and none is being settled.', description: No pending order has become paid or failed for over 1 minute., runbook_url: 'http://localhost:8002/runbook/OrdersStuckPending'}
  - alert: MoneyWithoutOrder
    expr: max(shop_money_without_order) > 0
    for: 1m
    labels: {severity: critical}
    annotations: {summary: 'Buyers were charged {{ printf "%.2f" $value }} that no paid order accounts for.', description: 'A charge has no paid order, or an order has several charges. It stays so until
        a refund.', runbook_url: 'http://localhost:8002/runbook/MoneyWithoutOrder'}
- name: patterns
  rules:
  - alert: BreakerOpen
    expr: "max by (shard) (shop_breaker_state) > 0\n  and sum by (shard) (rate(shop_breaker_refused_total[1m]) + rate(shop_breaker_opened_total[1m])) > 0\n"
    for: 30s
    labels: {severity: critical}
    annotations: {summary: 'The circuit breaker of shard {{ $labels.shard }} is not closed.', description: 'The breaker has been open or half open for 30 s, and orders are being rejected.', runbook_url: 'http://localhost:8002/runbook/BreakerOpen'}
  - alert: RetryBudgetExhausted
    expr: sum(rate(shop_retry_budget_exhausted_total[30s])) > 0
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'The retry budget denies {{ $value | humanize }} retries per second.', description: For 1 minute payment has failed more often than retry_budget allows for., runbook_url: 'http://localhost:8002/runbook/RetryBudgetExhausted'}
  - alert: BulkheadFull
    expr: sum(rate(shop_bulkhead_refused_total[30s])) > 0
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'The bulkhead rejects {{ $value | humanize }} orders per second.', description: For 1 minute concurrent orders have exceeded bulkhead_orders., runbook_url: 'http://localhost:8002/runbook/BulkheadFull'}
  - alert: SustainedShedding
    expr: sum(rate(shop_shed_total[30s])) > 0
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'The shop sheds {{ $value | humanize }} requests per second.', description: For 1 minute requests in flight have exceeded the shedding limit., runbook_url: 'http://localhost:8002/runbook/SustainedShedding'}
  - alert: LimitsFailingOpen
    expr: "sum(rate(shop_rate_limit_total{result=\"failed_open\"}[30s]))\n  + sum(rate(shop_waiting_room_total{result=\"failed_open\"}[30s]))\n  + sum(rate(shop_outbound_limit_total{result=\"failed_open\"\
      }[30s])) > 0\n"
    for: 1m
    labels: {severity: warning}
    annotations: {summary: The limits that are stored in Redis are not enforced., description: 'For 1 minute the rate limiter, the waiting room or the outbound limit could not use Redis.', runbook_url: 'http://localhost:8002/runbook/LimitsFailingOpen'}
  - alert: ServingStaleCards
    expr: sum(rate(shop_cache_stale_age_seconds_count[30s])) > 0
    for: 1m
    labels: {severity: warning}
    annotations: {summary: The shop is serving expired product cards., description: For 1 minute database reads have failed and expired cache entries have replaced them., runbook_url: 'http://localhost:8002/runbook/ServingStaleCards'}
  - {record: 'shard:orders:rate30s', expr: 'sum by (shard) (rate(shop_shard_orders_total[30s]))'}
  - {record: 'shard:order_errors:ratio_rate30s', expr: 'sum by (shard) (rate(shop_shard_orders_total{result="error"}[30s])) / (shard:orders:rate30s > 0)'}
  - alert: ShardFailing
    expr: "shard:order_errors:ratio_rate30s > 0.5\n  and on () min(shard:order_errors:ratio_rate30s) < 0.1\n"
    for: 1m
    labels: {severity: critical}
    annotations: {summary: 'Shard {{ $labels.shard }} fails {{ $value | humanizePercentage }} of its orders.', description: 'For 1 minute this shard has failed over 50% of its orders, and another under
        10%.', runbook_url: 'http://localhost:8002/runbook/ShardFailing'}
  - alert: EdgeRefusals
    expr: "sum(rate(traefik_entrypoint_requests_total{entrypoint=\"gateway\", code=\"429\"}[30s]))\n  - (sum(rate(traefik_service_requests_total{service=~\"(gateway|canary)@http\", code=\"429\"}[30s]))\
      \ or vector(0))\n  > 0.2\n"
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'The gateway rejects {{ $value | humanize }} requests per second.', description: For 1 minute the gateway has returned 429 itself. The shop's metrics omit these requests., runbook_url: 'http://localhost:8002/runbook/EdgeRefusals'}
  - alert: SidecarRetryStorm
    expr: "sum(rate(traefik_service_requests_total{service=\"sidecar@http\"}[30s]))\n  / (sum(rate(traefik_entrypoint_requests_total{entrypoint=\"sidecar\"}[30s])) > 0) > 1.5\n"
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'The sidecar turns each attempt into {{ $value | humanize }} calls.', description: For 1 minute the sidecar has made over 1.5 calls for each of the shop's payment attempts., runbook_url: 'http://localhost:8002/runbook/SidecarRetryStorm'}
- name: postgres
  rules:
  - alert: PostgresConnectionsHigh
    expr: sum(shop_postgres_connections) / max(shop_postgres_max_connections) > 0.8
    for: 30s
    labels: {severity: warning}
    annotations: {summary: 'PostgreSQL''s connections are {{ $value | humanizePercentage }} used.', description: 'At max_connections, no pool can open another connection.', runbook_url: 'http://localhost:8002/runbook/PostgresConnectionsHigh'}
  - alert: PostgresLongTransaction
    expr: max by (application) (shop_postgres_transaction_age_seconds) > 120
    labels: {severity: warning}
    annotations: {summary: 'A transaction of {{ $labels.application }} has been open for over 2 minutes.', description: 'It keeps its locks, and its snapshot can hold back VACUUM.', runbook_url: 'http://localhost:8002/runbook/PostgresLongTransaction'}
  - alert: PostgresDeadlocks
    expr: sum(rate(shop_postgres_deadlocks_total[30s])) > 0
    for: 45s
    labels: {severity: warning}
    annotations: {summary: PostgreSQL keeps aborting transactions in deadlocks., description: Two kinds of transaction lock the same rows in a different order., runbook_url: 'http://localhost:8002/runbook/PostgresDeadlocks'}
  - alert: PostgresSequenceNearLimit
    expr: max by (sequence) (shop_postgres_sequence_used_ratio) > 0.8
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'The sequence {{ $labels.sequence }} is {{ $value | humanizePercentage }} used.', description: 'At its maximum, every insert into its table fails.', runbook_url: 'http://localhost:8002/runbook/PostgresSequenceNearLimit'}
  - alert: PostgresReadOnly
    expr: max(shop_postgres_read_only * shop_postgres_up) == 1
    for: 1m
    labels: {severity: critical}
    annotations: {summary: PostgreSQL is read-only., description: 'Every write has failed for 1 minute, so no order can be placed.', runbook_url: 'http://localhost:8002/runbook/PostgresReadOnly'}
- name: recording
  rules:
  - {record: 'route:http_requests:rate1m', expr: 'sum by (method, route) (rate(http_requests_total[1m]))'}
  - {record: 'shop:http_errors:ratio_rate1m', expr: "(sum(rate(http_requests_total{status=~\"5..\"}[1m])) or vector(0))\n  / sum(rate(http_requests_total[1m]))\n"}
  - {record: 'shop:http_request_duration_seconds:p95_1m', expr: 'histogram_quantile(0.95, sum by (le) (rate(http_request_duration_seconds_bucket[1m])))'}
  - {record: 'shop:order_requests:rate1m', expr: 'sum(rate(http_requests_total{method="POST", route="/api/orders"}[1m]))'}
  - {record: 'shop:payment_attempts_per_order:ratio_rate1m', expr: 'sum(rate(shop_payment_requests_total[1m])) / shop:order_requests:rate1m'}
  - {record: 'shop:payment_duration_seconds:p95_1m', expr: 'histogram_quantile(0.95, sum by (le) (rate(shop_payment_duration_seconds_bucket[1m])))'}
  - {record: 'shop:cache_hits:ratio_rate1m', expr: "sum(rate(shop_cache_requests_total{result=\"hit\"}[1m]))\n  / sum(rate(shop_cache_requests_total[1m]))\n"}
- name: redis
  rules:
  - alert: RedisMemoryFull
    expr: redis_memory_used_bytes / redis_memory_max_bytes > 0.9 and redis_memory_max_bytes > 0
    for: 30s
    labels: {severity: critical}
    annotations: {summary: 'Redis uses {{ $value | humanizePercentage }} of maxmemory.', description: Memory usage has been over 90% of the limit for 30 s. At the limit Redis rejects writes or evicts keys.,
      runbook_url: 'http://localhost:8002/runbook/RedisMemoryFull'}
  - alert: RedisBusy
    expr: sum(rate(redis_commands_duration_seconds_total[20s])) > 0.5
    for: 30s
    labels: {severity: warning}
    annotations: {summary: 'Redis executes commands {{ $value | humanizePercentage }} of the time.', description: 'Redis has been over 50% busy for 30 s. It executes one command at a time, so every client
        waits.', runbook_url: 'http://localhost:8002/runbook/RedisBusy'}
- name: shop
  rules:
  - alert: ShopDown
    expr: up{job="shop"} == 0
    for: 1m
    labels: {severity: critical}
    annotations: {summary: The shop is down., description: 'Scrapes of the shop have failed for 1 minute. It is stopped, paused or overloaded.', runbook_url: 'http://localhost:8002/runbook/ShopDown'}
  - alert: PaymentDown
    expr: up{job="payment"} == 0
    for: 1m
    labels: {severity: critical}
    annotations: {summary: The payment stub is down., description: Scrapes of the payment stub have failed for 1 minute. Orders cannot be paid., runbook_url: 'http://localhost:8002/runbook/PaymentDown'}
  - alert: ShopHighErrorRate
    expr: shop:http_errors:ratio_rate1m > 0.05
    for: 2m
    labels: {severity: critical}
    annotations: {summary: '{{ $value | humanizePercentage }} of requests end in 5xx.', description: The share of 5xx responses has been over 5% for 2 minutes., runbook_url: 'http://localhost:8002/runbook/ShopHighErrorRate'}
  - alert: ShopHighLatencyP95
    expr: shop:http_request_duration_seconds:p95_1m > 1
    for: 5m
    labels: {severity: warning}
    annotations: {summary: 'The shop''s p95 latency is {{ $value | humanizeDuration }}.', description: The p95 latency of all requests has been over 1 s for 5 minutes., runbook_url: 'http://localhost:8002/runbook/ShopHighLatencyP95'}
  - alert: ShopDbPoolExhausted
    expr: max_over_time(shop_db_pool_waiting[30s]) > 0
    for: 1m
    labels: {severity: warning}
    annotations: {summary: 'Up to {{ $value }} requests are waiting for a database connection.', description: Requests have been queueing for the connection pool for 1 minute., runbook_url: 'http://localhost:8002/runbook/ShopDbPoolExhausted'}
  - alert: PaymentRetryStorm
    expr: shop:payment_attempts_per_order:ratio_rate1m > 2 and shop:order_requests:rate1m > 0.2
    for: 2m
    labels: {severity: warning}
    annotations: {summary: 'An order takes {{ $value | humanize }} payment attempts.', description: Orders have taken over 2 attempts each for 2 minutes. Retries multiply the load on payment., runbook_url: 'http://localhost:8002/runbook/PaymentRetryStorm'}
  - alert: PaymentSlow
    expr: shop:payment_duration_seconds:p95_1m > 1
    for: 2m
    labels: {severity: warning}
    annotations: {summary: 'The p95 latency of a payment attempt is {{ $value | humanizeDuration }}.', description: The p95 latency of payment attempts has been over 1 s for 2 minutes., runbook_url: 'http://localhost:8002/runbook/PaymentSlow'}
  - alert: ShopNoTraffic
    expr: sum(rate(http_requests_total[30m])) > 0 unless sum(rate(http_requests_total[5m])) > 0
    for: 10m
    labels: {severity: info}
    annotations: {summary: The shop has stopped receiving requests., description: 'The shop had traffic within the last 30 minutes, and has had none for 15.', runbook_url: 'http://localhost:8002/runbook/ShopNoTraffic'}
- name: slo
  interval: 15s
  rules:
  - {record: 'sli:http_error_ratio:rate5m', expr: "sum(rate(http_requests_total{status=~\"5..\"}[5m])) / (sum(rate(http_requests_total[5m])) > 0)\n  or vector(0)\n"}
  - {record: 'sli:http_error_ratio:rate30m', expr: "sum(rate(http_requests_total{status=~\"5..\"}[30m])) / (sum(rate(http_requests_total[30m])) > 0)\n  or vector(0)\n"}
  - {record: 'sli:http_error_ratio:rate1h', expr: "sum(rate(http_requests_total{status=~\"5..\"}[1h])) / (sum(rate(http_requests_total[1h])) > 0)\n  or vector(0)\n"}
  - {record: 'sli:http_error_ratio:rate6h', expr: "sum(rate(http_requests_total{status=~\"5..\"}[6h])) / (sum(rate(http_requests_total[6h])) > 0)\n  or vector(0)\n"}
  - {record: 'sli:catalog_slow_ratio:rate5m', expr: "1 - sum(rate(http_request_duration_seconds_bucket{route=~\"/api/(products|categories).*\", le=\"0.3\"}[5m]))\n  / (sum(rate(http_request_duration_seconds_count{route=~\"\
      /api/(products|categories).*\"}[5m])) > 0)\n  or vector(0)\n"}
  - {record: 'sli:catalog_slow_ratio:rate30m', expr: "1 - sum(rate(http_request_duration_seconds_bucket{route=~\"/api/(products|categories).*\", le=\"0.3\"}[30m]))\n  / (sum(rate(http_request_duration_seconds_count{route=~\"\
      /api/(products|categories).*\"}[30m])) > 0)\n  or vector(0)\n"}
  - {record: 'sli:catalog_slow_ratio:rate1h', expr: "1 - sum(rate(http_request_duration_seconds_bucket{route=~\"/api/(products|categories).*\", le=\"0.3\"}[1h]))\n  / (sum(rate(http_request_duration_seconds_count{route=~\"\
      /api/(products|categories).*\"}[1h])) > 0)\n  or vector(0)\n"}
  - {record: 'sli:catalog_slow_ratio:rate6h', expr: "1 - sum(rate(http_request_duration_seconds_bucket{route=~\"/api/(products|categories).*\", le=\"0.3\"}[6h]))\n  / (sum(rate(http_request_duration_seconds_count{route=~\"\
      /api/(products|categories).*\"}[6h])) > 0)\n  or vector(0)\n"}
  - alert: ShopErrorBudgetBurnFast
    expr: "sli:http_error_ratio:rate1h > 14.4 * 0.01\n  and sli:http_error_ratio:rate5m > 14.4 * 0.01\n"
    for: 2m
    labels: {severity: critical, slo: availability, burn: fast}
    annotations: {summary: '{{ $value | humanizePercentage }} of requests ended in 5xx in the last hour.', description: The error budget's burn rate is over 14.4 in both the last hour and the last 5 minutes.,
      runbook_url: 'http://localhost:8002/runbook/ShopErrorBudgetBurnFast'}
  - alert: ShopErrorBudgetBurnSlow
    expr: "sli:http_error_ratio:rate6h > 6 * 0.01\n  and sli:http_error_ratio:rate30m > 6 * 0.01\n"
    for: 15m
    labels: {severity: warning, slo: availability, burn: slow}
    annotations: {summary: '{{ $value | humanizePercentage }} of requests ended in 5xx in the last 6 hours.', description: The error budget's burn rate is over 6 in both the last 6 hours and the last 30
        minutes., runbook_url: 'http://localhost:8002/runbook/ShopErrorBudgetBurnSlow'}
  - alert: ShopLatencyBudgetBurnFast
    expr: "sli:catalog_slow_ratio:rate1h > 14.4 * 0.05\n  and sli:catalog_slow_ratio:rate5m > 14.4 * 0.05\n"
    for: 2m
    labels: {severity: critical, slo: latency, burn: fast}
    annotations: {summary: '{{ $value | humanizePercentage }} of catalogue requests took over 300 ms in the last hour.', description: The latency budget's burn rate is over 14.4 in both the last hour and
        the last 5 minutes., runbook_url: 'http://localhost:8002/runbook/ShopLatencyBudgetBurnFast'}
  - alert: ShopLatencyBudgetBurnSlow
    expr: "sli:catalog_slow_ratio:rate6h > 6 * 0.05\n  and sli:catalog_slow_ratio:rate30m > 6 * 0.05\n"
    for: 15m
    labels: {severity: warning, slo: latency, burn: slow}
    annotations: {summary: '{{ $value | humanizePercentage }} of catalogue requests took over 300 ms in the last 6 hours.', description: The latency budget's burn rate is over 6 in both the last 6 hours
        and the last 30 minutes., runbook_url: 'http://localhost:8002/runbook/ShopLatencyBudgetBurnSlow'}
