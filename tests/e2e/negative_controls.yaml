# For each `proves` entry of each drill: the expectation that must fail under `--without ENTRY`.
#
#   drill:
#     entry: {phase: sentence}
#
# The sentence `until` stands for the phase's `until` condition. The run uses `--fail-fast`, so name
# the first phase that fails.

adaptive-timeout:
  adaptive_timeout: {learning: "timeout, seconds"}
backoff:
  retry_backoff_ms: {doubling: seconds of backoff per order}
  retry_backoff_max_ms: {capped: seconds of backoff per order}
backpressure:
  queue_max: {reject: peak jobs in the queue}
baseline:
  delay_ms: {slow payment: "orders in progress, by Little's law"}
breaker:
  breaker_enabled: {a hang opens it: until}
breaker-error-tail:
  breaker_enabled: {short fault opens the breaker: until}
breaker-ramp:
  breaker_recovery: {the ramp: share paid in its first three seconds}
breaker-slow-calls:
  breaker_slow_ms: {slow calls count: until}
breaker-too-sensitive:
  breaker_failure_rate: {threshold 2 %: until}
bulkhead:
  bulkhead_orders: {bulkhead: seconds per card}
  bulkhead_vip: {a VIP share: share of VIP orders paid}
cache-hit-ratio:
  cache_enabled: {warming: misses}
cache-warmup:
  cache_warmup: {warm-up is switched on: until}
cascade:
  delay_ms: {slow payment: requests for one catalogue view}
  breaker_enabled: {slow payment: until}
  bounce: {deploy: orders interrupted by the restart}
cascade-cures:
  order_deadline: {deadline: seconds per order}
  checkout_mode: {two phases: mean queue for the pool}
  bulkhead_orders: {bulkhead: orders rejected}
  shed_max_in_flight: {shedding: "longest queue for the pool, despite the retries"}
  shutdown_grace: {longer grace: orders in flight that finished}
cold-start:
  flush_redis: {flushed: database reads in the first second}
  cache_enabled: {warm: hit ratio}
coordinated-omission:
  db_delay_ms: {closed loop: "the slowest response, in seconds"}
dead-letters:
  replay_dead_letters: {replay: paid orders}
deadline:
  order_deadline: {a deadline: seconds per order}
  hang_rate: {timeouts alone: seconds per order}
deadline-propagation:
  deadline_propagation: {propagated: charges}
double-click:
  idempotency_enabled: {with a key: 'clicks that got "cart is empty"'}
edge-refusal:
  gateway_rate_limit: {limited: "requests passed, the first burst included"}
fail-fast:
  db_pool_max_waiting: {bounded queue: pool timeouts}
  db_delay_ms: {unbounded queue: seconds per rejection}
fixed-window-burst:
  rate_limit_algorithm: {fixed window: buyers who got twice the limit}
graceful-shutdown:
  shutdown_grace: {grace: interrupted orders}
hot-shard:
  capacity: {skewed: median seconds for its later orders}
  shards: {even: shard 1's share of orders}
idempotency:
  idempotency_enabled: {with a key: charges per order}
jitter:
  retry_jitter: {full jitter: seconds over which the retries are spread}
layered-retries:
  sidecar_retries: {and sidecar: calls at payment for one order}
  sidecar_enabled: {and sidecar: calls at payment for one order}
  gateway_retries: {and gateway: calls at payment for one order}
  fail_rate: {shop: calls at payment for one order}
mail:
  mail_mode: {inline: seconds for an order}
metastable:
  payment_retries: {no retries: until}
  capacity: {trigger: paid orders per second}
  payment_timeout: {trigger ended: paid orders per second}
metastable-ways-out:
  deadline_propagation: {deadline: until}
  retry_budget: {budget: until}
  breaker_enabled: {breaker: until}
  shed_max_in_flight: {shedding: until}
more-retries:
  payment_retries: {"down, 9 retries": attempts per order}
outbound-limit:
  payment_rate_limit: {limited: mean queue at payment}
  capacity: {no limit: longest queue at payment}
outer-timeout:
  gateway_timeout: {outer is shorter: buyers who got 504}
  order_deadline: {inner is shorter: buyers who got 504 from the shop itself}
  deadline_propagation: {inner is shorter: charges}
payment-gone:
  kill: {gone: share of orders that fail with 502 or 504}
pool-cascade:
  delay_ms: {slow payment: share of catalogue reads that fail}
postgres-paused:
  pause: {frozen: share of catalogue reads that time out in the pool}
postgres-restarted:
  kill: {down: share of catalogue reads rejected with 503}
queue:
  checkout_mode: {queue: share of orders accepted as pending}
rate-limit:
  rate_limit: {limited: noisy requests served}
rate-limit-algorithms:
  rate_limit_algorithm: {leaky bucket: seconds that the last one waited}
  rate_limit: {token bucket: requests served}
reconciliation:
  reconcile_seconds: {reconciliation: pending orders}
redis-lost:
  kill: {lost: share of cart changes rejected with 503}
refunds:
  refund_enabled: {refunds fail: until}
retry-after:
  retry_on: {honour Retry-After: seconds of backoff before a retry}
  capacity: {the queue fills: until}
retry-budget:
  retry_budget: {"down, with a budget": attempts per order}
retry-storm:
  fail_rate: {payment down: attempts per order}
shard-down:
  shards: {shard 2 down: share of all orders paid}
  down_shard: {shard 2 down: share paid in shard 2}
  breaker_enabled: {shard 2 down: orders that shard 2's breaker rejected}
shedding:
  shed_max_in_flight: {a fixed limit: share shed}
  shed_adaptive: {an adaptive limit: seconds for those admitted}
shedding-priority:
  shed_max_in_flight: {seven slots in use: share of the catalogue shed}
shop-killed:
  kill: {killed: share of requests that find no connection}
stale-on-error:
  cache_stale_on_error: {degraded: share of cards served as stale}
stale-price:
  cache_enabled: {cache: responses with a stale price}
  price: {no cache: share of responses with the new price}
stampede:
  cache_single_flight: {single flight: database reads}
timeout-below-tail:
  payment_timeout: {below the tail: share of orders that time out}
  slow_rate: {below the tail: share of orders that time out}
transient-retries:
  retry_on: {retry transient errors: attempts per order}
  decline_rate: {retry every failure: attempts per order}
ttl-jitter:
  cache_ttl_jitter: {spread: "most database reads in two seconds, of 40 cards"}
tuned-timeout:
  payment_retries: {tuned: attempts per order}
  payment_timeout: {long timeout: seconds that an order holds a connection}
  hang_rate: {long timeout: share of catalogue reads that fail once the pool is exhausted}
two-phase:
  checkout_mode: {two phases: connections in use on average}
waiting-room:
  waiting_room_rate: {a waiting room: share of late arrivals who must wait}
zombie-payments:
  payment_timeout: {short timeout: charges per order}
release-all-at-once:
  deploy: {stable release: share served by 1.2.0}
release-canary:
  deploy: {stable release: share served by 1.2.0}
release-gate:
  deploy: {stable release: share served by 1.2.0}
release-leak:
  deploy: {stable release: share served by 1.6.0}
release-promotion:
  deploy: {stable release: share served by 1.1.0}
liveness-probe:
  liveness_probe: {probe of a dependency: until}
  pause: {probe of a dependency: until}
rolling-update:
  readiness_probe: {readiness and preStop: share of catalogue reads that succeed}
  shutdown_grace: {graceful shutdown too: interrupted orders}
