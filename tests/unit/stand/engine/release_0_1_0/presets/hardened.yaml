about:
  en: Bounded waits, rationed retries, payment outside the transaction, and books that mend themselves.
  ru: Ожидания ограничены, повторы по бюджету, оплата вне транзакции, а расхождения чинит сверка.
knobs:
  # Every wait has an end, and payment knows when.
  payment_timeout: 1
  order_deadline: 2.5
  deadline_propagation: on
  # A retry is safe, spread out and rationed.
  idempotency_enabled: on
  payment_retries: 2
  retry_on: transient
  retry_backoff_ms: 50
  retry_jitter: full
  retry_budget: 0.2
  # Stop calling a dead provider, and look again soon.
  breaker_enabled: on
  breaker_failure_rate: 0.7
  breaker_open_seconds: 1
  # Payment holds no connection, and orders cannot take the catalogue's.
  checkout_mode: two_phase
  db_pool_max: 15
  bulkhead_orders: 10
  db_pool_max_waiting: 100
  shed_max_in_flight: 200
  # Cards outlive the database.
  cache_enabled: on
  cache_single_flight: on
  cache_ttl_jitter: 0.2
  cache_warmup: on
  cache_stale_on_error: on
  # Whatever is still cut off gets settled or refunded. Both times are above the deadline.
  shutdown_grace: 3
  reconcile_after: 4
  reconcile_seconds: 1
  refund_enabled: on
