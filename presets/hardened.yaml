about:
  en: A deadline, safe retries within a budget, payment outside the transaction, and reconciliation.
  ru: Дедлайн, безопасные повторы в пределах бюджета, оплата вне транзакции и сверка.
knobs:
  # Payment holds no database connection, so a long wait delays only that buyer.
  checkout_mode: two_phase
  payment_timeout: 3
  order_deadline: 10
  deadline_propagation: on
  # Retries are idempotent. Their pauses add up to 3.5 to 7 s, which outlasts a short fault, and
  # the budget limits them to one for each order on average.
  idempotency_enabled: on
  payment_retries: 3
  retry_on: transient
  retry_backoff_ms: 1000
  retry_backoff_max_ms: 4000
  retry_jitter: equal
  retry_budget: 1
  # The breaker opens only in a lasting outage. In a short one it would reject orders that a
  # retry can still complete.
  breaker_enabled: on
  breaker_failure_rate: 0.9
  breaker_min_calls: 50
  breaker_open_seconds: 1
  # Five connections are reserved for the catalogue, and every queue is bounded.
  db_pool_max: 30
  bulkhead_orders: 25
  db_pool_max_waiting: 100
  shed_max_in_flight: 200
  # Product cards are served even while the database is unavailable.
  cache_enabled: on
  cache_single_flight: on
  cache_ttl_jitter: 0.2
  cache_warmup: on
  cache_stale_on_error: on
  # An interrupted order is settled or refunded. The first two values exceed order_deadline.
  shutdown_grace: 11
  reconcile_after: 12
  reconcile_seconds: 1
  refund_enabled: on
