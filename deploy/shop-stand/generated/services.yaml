# Generated from compose.yaml by `python -m devtools.reference`. Do not edit.
shop:
  image: ''
  command: []
  args: [python, -m, shop]
  ports: [8000]
  claims: {history: /history}
  stopGraceSeconds: 35
  sharedMemory: ''
  tokens: [ADMIN_TOKEN]
  environment:
    DATABASE_URL: {value: 'postgresql://shop:shop@postgres:5432/shop', variable: DATABASE_URL}
    REDIS_URL: {value: 'redis://redis:6379/0', variable: REDIS_URL}
    PAYMENT_URL: {value: 'http://payment:8001', variable: PAYMENT_URL}
    SIDECAR_URL: {value: 'http://gateway:8081', variable: SIDECAR_URL}
    SHOP_URL: {value: 'http://shop:8000', variable: SHOP_URL}
    OTEL_TRACES_SAMPLER: {value: parentbased_always_on, variable: OTEL_TRACES_SAMPLER}
    OTEL_TRACES_SAMPLER_ARG: {value: '1', variable: OTEL_TRACES_SAMPLER_ARG}
    BIND_ADDR: {value: 0.0.0.0}
    LOKI_URL: {value: 'http://telemetry:8004', variable: LOKI_URL}
    TELEMETRY_URL: {value: 'http://telemetry:8004', variable: TELEMETRY_URL}
    OTEL_EXPORTER_OTLP_ENDPOINT: {value: 'http://telemetry:8004', variable: OTEL_EXPORTER_OTLP_ENDPOINT}
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: {value: '', variable: OTEL_EXPORTER_OTLP_TRACES_ENDPOINT}
    WEB_CONCURRENCY: {value: '1', variable: WEB_CONCURRENCY}
    DB_DELAY_MS: {value: '0', variable: DB_DELAY_MS}
    BUG_N_PLUS_ONE: {value: '1', variable: BUG_N_PLUS_ONE}
    LEAK_ENABLED: {value: '0', variable: LEAK_ENABLED}
    DB_POOL_MIN: {value: '1', variable: DB_POOL_MIN}
    DB_POOL_MAX: {value: '5', variable: DB_POOL_MAX}
    DB_POOL_TIMEOUT: {value: '5', variable: DB_POOL_TIMEOUT}
    DB_POOL_MAX_WAITING: {value: '0', variable: DB_POOL_MAX_WAITING}
    BULKHEAD_ORDERS: {value: '0', variable: BULKHEAD_ORDERS}
    BULKHEAD_VIP: {value: '0', variable: BULKHEAD_VIP}
    PAYMENT_TIMEOUT: {value: '10', variable: PAYMENT_TIMEOUT}
    ORDER_DEADLINE: {value: '0', variable: ORDER_DEADLINE}
    DEADLINE_PROPAGATION: {value: '0', variable: DEADLINE_PROPAGATION}
    ADAPTIVE_TIMEOUT: {value: '0', variable: ADAPTIVE_TIMEOUT}
    ADAPTIVE_TIMEOUT_PERCENTILE: {value: '0.95', variable: ADAPTIVE_TIMEOUT_PERCENTILE}
    ADAPTIVE_TIMEOUT_MULTIPLIER: {value: '2', variable: ADAPTIVE_TIMEOUT_MULTIPLIER}
    PAYMENT_RETRIES: {value: '3', variable: PAYMENT_RETRIES}
    RETRY_ON: {value: any, variable: RETRY_ON}
    RETRY_BACKOFF_MS: {value: '0', variable: RETRY_BACKOFF_MS}
    RETRY_BACKOFF_MAX_MS: {value: '2000', variable: RETRY_BACKOFF_MAX_MS}
    RETRY_JITTER: {value: none, variable: RETRY_JITTER}
    RETRY_BUDGET: {value: '0', variable: RETRY_BUDGET}
    PAYMENT_RATE_LIMIT: {value: '0', variable: PAYMENT_RATE_LIMIT}
    BREAKER_ENABLED: {value: '0', variable: BREAKER_ENABLED}
    BREAKER_FAILURE_RATE: {value: '0.5', variable: BREAKER_FAILURE_RATE}
    BREAKER_MIN_CALLS: {value: '10', variable: BREAKER_MIN_CALLS}
    BREAKER_WINDOW_SECONDS: {value: '60', variable: BREAKER_WINDOW_SECONDS}
    BREAKER_SLOW_MS: {value: '0', variable: BREAKER_SLOW_MS}
    BREAKER_OPEN_SECONDS: {value: '15', variable: BREAKER_OPEN_SECONDS}
    BREAKER_RECOVERY: {value: probe, variable: BREAKER_RECOVERY}
    SHARDS: {value: '1', variable: SHARDS}
    RATE_LIMIT: {value: '0', variable: RATE_LIMIT}
    RATE_LIMIT_BURST: {value: '0', variable: RATE_LIMIT_BURST}
    RATE_LIMIT_ALGORITHM: {value: token_bucket, variable: RATE_LIMIT_ALGORITHM}
    RATE_LIMIT_VIP_FACTOR: {value: '5', variable: RATE_LIMIT_VIP_FACTOR}
    RATE_LIMIT_BACKGROUND_FACTOR: {value: '0.2', variable: RATE_LIMIT_BACKGROUND_FACTOR}
    SHED_MAX_IN_FLIGHT: {value: '0', variable: SHED_MAX_IN_FLIGHT}
    SHED_ADAPTIVE: {value: '0', variable: SHED_ADAPTIVE}
    SHED_SLOW_MS: {value: '250', variable: SHED_SLOW_MS}
    WAITING_ROOM_RATE: {value: '0', variable: WAITING_ROOM_RATE}
    SHUTDOWN_GRACE: {value: '0', variable: SHUTDOWN_GRACE}
    CACHE_ENABLED: {value: '0', variable: CACHE_ENABLED}
    CACHE_TTL: {value: '60', variable: CACHE_TTL}
    CACHE_SINGLE_FLIGHT: {value: '0', variable: CACHE_SINGLE_FLIGHT}
    CACHE_TTL_JITTER: {value: '0', variable: CACHE_TTL_JITTER}
    CACHE_WARMUP: {value: '0', variable: CACHE_WARMUP}
    CACHE_STALE_ON_ERROR: {value: '0', variable: CACHE_STALE_ON_ERROR}
    CHECKOUT_MODE: {value: in_transaction, variable: CHECKOUT_MODE}
    IDEMPOTENCY_ENABLED: {value: '0', variable: IDEMPOTENCY_ENABLED}
    IDEMPOTENCY_TTL: {value: '86400', variable: IDEMPOTENCY_TTL}
    REFUND_ENABLED: {value: '0', variable: REFUND_ENABLED}
    RECONCILE_SECONDS: {value: '0', variable: RECONCILE_SECONDS}
    RECONCILE_AFTER: {value: '15', variable: RECONCILE_AFTER}
    QUEUE_WORKERS: {value: '4', variable: QUEUE_WORKERS}
    QUEUE_MAX_ATTEMPTS: {value: '5', variable: QUEUE_MAX_ATTEMPTS}
    QUEUE_MAX: {value: '0', variable: QUEUE_MAX}
    QUEUE_OVERFLOW: {value: reject, variable: QUEUE_OVERFLOW}
    MAIL_MODE: {value: 'off', variable: MAIL_MODE}
    MAIL_MAX_ATTEMPTS: {value: '3', variable: MAIL_MAX_ATTEMPTS}
    PAYMENT_UPSTREAM: {value: payment, variable: PAYMENT_UPSTREAM}
    GATEWAY_RETRIES: {value: '0', variable: GATEWAY_RETRIES}
    GATEWAY_TIMEOUT: {value: '0', variable: GATEWAY_TIMEOUT}
    GATEWAY_RATE_LIMIT: {value: '0', variable: GATEWAY_RATE_LIMIT}
    SIDECAR_ENABLED: {value: '0', variable: SIDECAR_ENABLED}
    SIDECAR_RETRIES: {value: '0', variable: SIDECAR_RETRIES}
    SIDECAR_TIMEOUT: {value: '0', variable: SIDECAR_TIMEOUT}
    BCRYPT_ROUNDS: {value: '12', variable: BCRYPT_ROUNDS}
    SESSION_TTL: {value: '3600', variable: SESSION_TTL}
    LOG_LEVEL: {value: INFO, variable: LOG_LEVEL}
    TRACING_ENABLED: {value: '1', variable: TRACING_ENABLED}
payment:
  image: ''
  command: []
  args: [python, -m, payment]
  ports: [8001]
  claims: {ledger: /data, history: /history}
  stopGraceSeconds: 35
  sharedMemory: ''
  tokens: [ADMIN_TOKEN]
  environment:
    BIND_ADDR: {value: 0.0.0.0}
    LOKI_URL: {value: 'http://telemetry:8004', variable: LOKI_URL}
    TELEMETRY_URL: {value: 'http://telemetry:8004', variable: TELEMETRY_URL}
    OTEL_EXPORTER_OTLP_ENDPOINT: {value: 'http://telemetry:8004', variable: OTEL_EXPORTER_OTLP_ENDPOINT}
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: {value: '', variable: OTEL_EXPORTER_OTLP_TRACES_ENDPOINT}
    OTEL_TRACES_SAMPLER: {value: parentbased_always_off}
    PAYMENT_DELAY_MS: {value: '50', variable: PAYMENT_DELAY_MS}
    PAYMENT_FAIL_RATE: {value: '0', variable: PAYMENT_FAIL_RATE}
    PAYMENT_SLOW_RATE: {value: '0', variable: PAYMENT_SLOW_RATE}
    PAYMENT_SLOW_MS: {value: '2000', variable: PAYMENT_SLOW_MS}
    PAYMENT_HANG_RATE: {value: '0', variable: PAYMENT_HANG_RATE}
    PAYMENT_LOSE_REPLY_RATE: {value: '0', variable: PAYMENT_LOSE_REPLY_RATE}
    PAYMENT_DECLINE_RATE: {value: '0', variable: PAYMENT_DECLINE_RATE}
    PAYMENT_CAPACITY: {value: '0', variable: PAYMENT_CAPACITY}
    PAYMENT_DOWN_SHARD: {value: '0', variable: PAYMENT_DOWN_SHARD}
    PAYMENT_REFUND_FAIL_RATE: {value: '0', variable: PAYMENT_REFUND_FAIL_RATE}
    PAYMENT_MAIL_DELAY_MS: {value: '20', variable: PAYMENT_MAIL_DELAY_MS}
    PAYMENT_MAIL_FAIL_RATE: {value: '0', variable: PAYMENT_MAIL_FAIL_RATE}
worker:
  image: ''
  command: []
  args: [python, -m, shop.worker]
  ports: [8003]
  claims: {}
  stopGraceSeconds: 35
  sharedMemory: ''
  tokens: [ADMIN_TOKEN]
  environment:
    DATABASE_URL: {value: 'postgresql://shop:shop@postgres:5432/shop', variable: DATABASE_URL}
    REDIS_URL: {value: 'redis://redis:6379/0', variable: REDIS_URL}
    PAYMENT_URL: {value: 'http://payment:8001', variable: PAYMENT_URL}
    SIDECAR_URL: {value: 'http://gateway:8081', variable: SIDECAR_URL}
    SHOP_URL: {value: 'http://shop:8000', variable: SHOP_URL}
    OTEL_TRACES_SAMPLER: {value: parentbased_always_on, variable: OTEL_TRACES_SAMPLER}
    OTEL_TRACES_SAMPLER_ARG: {value: '1', variable: OTEL_TRACES_SAMPLER_ARG}
    BIND_ADDR: {value: 0.0.0.0}
    LOKI_URL: {value: 'http://telemetry:8004', variable: LOKI_URL}
    TELEMETRY_URL: {value: 'http://telemetry:8004', variable: TELEMETRY_URL}
    OTEL_EXPORTER_OTLP_ENDPOINT: {value: 'http://telemetry:8004', variable: OTEL_EXPORTER_OTLP_ENDPOINT}
    OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: {value: '', variable: OTEL_EXPORTER_OTLP_TRACES_ENDPOINT}
console:
  image: ''
  command: []
  args: [python, -m, stand.console]
  ports: [8002]
  claims: {console: /data}
  stopGraceSeconds: 35
  sharedMemory: ''
  tokens: [ADMIN_TOKEN, TEAM_TOKEN]
  environment:
    BIND_ADDR: {value: 0.0.0.0}
    CONSOLE_BIND_ADDR: {value: 0.0.0.0}
    STAND_LANG: {value: '', variable: STAND_LANG}
    STAND_STUDENT: {value: '', variable: STAND_STUDENT}
    STAND_DIR: {value: /data}
    STAND_SHOP_URL: {value: 'http://shop:8000'}
    STAND_PAYMENT_URL: {value: 'http://payment:8001'}
    STAND_WORKER_URL: {value: 'http://worker:8003'}
    STAND_TELEMETRY_URL: {value: 'http://telemetry:8004'}
    STAND_GATEWAY_URL: {value: 'http://gateway:8080'}
    STAND_GATEWAY_METRICS_URL: {value: 'http://gateway:8082'}
    STAND_PROMETHEUS_URL: {value: 'http://prometheus:9090'}
    STAND_POSTGRES_ADDRESS: {value: 'postgres:5432'}
    STAND_REDIS_ADDRESS: {value: 'redis:6379'}
telemetry:
  image: ''
  command: []
  args: [python, -m, stand.telemetry]
  ports: [8004]
  claims: {telemetry: /data}
  stopGraceSeconds: 35
  sharedMemory: ''
  tokens: [ADMIN_TOKEN]
  environment:
    TELEMETRY_RETENTION_SECONDS: {value: '86400', variable: TELEMETRY_RETENTION_SECONDS}
    TELEMETRY_MAX_SIZE_MB: {value: '2048', variable: TELEMETRY_MAX_SIZE_MB}
postgres:
  image: postgres:18.6
  command: []
  args: [postgres, -c, shared_preload_libraries=pg_stat_statements, -c, max_connections=300, -c, shared_buffers=16MB, -c, io_method=sync, -c, io_max_concurrency=1, -c, max_locks_per_transaction=16, -c,
    max_pred_locks_per_transaction=10, -c, max_logical_replication_workers=0]
  ports: [5432]
  claims: {pgdata: /var/lib/postgresql}
  stopGraceSeconds: 30
  sharedMemory: 256Mi
  tokens: []
  environment:
    POSTGRES_DB: {value: shop}
    POSTGRES_USER: {value: shop}
    POSTGRES_PASSWORD: {value: shop}
redis:
  image: redis:8.10.2
  command: []
  args: [redis-server, --save, '']
  ports: [6379]
  claims: {}
  stopGraceSeconds: 30
  sharedMemory: ''
  tokens: []
  environment: {}
gateway:
  image: traefik:v3.7.1
  command: [sh, -ec, "case \"$$BIND_ADDR,$$ADMIN_TOKEN\" in\n  127.*) ;; *,) echo \"BIND_ADDR=$$BIND_ADDR is not loopback, so set ADMIN_TOKEN\" >&2; exit 1 ;;\nesac\n# Traefik has one endpoint for spans.\
      \ If Tempo is not running, use the embedded store.\nif [ \"$$OTEL_EXPORTER_OTLP_ENDPOINT\" = http://tempo:4318 ] && ! getent hosts tempo. > /dev/null; then\n  OTEL_EXPORTER_OTLP_ENDPOINT=$$TELEMETRY_URL\n\
      fi\neval \"cat > /tmp/traefik.yml <<END\n$$(grep -v '^ *#' /etc/gateway/traefik.yml)\nEND\"\n: > /tmp/routed\nexec traefik --configFile=/tmp/traefik.yml\n"]
  args: []
  ports: [8080, 8082, 8081]
  claims: {}
  stopGraceSeconds: 30
  sharedMemory: ''
  tokens: [ADMIN_TOKEN]
  environment:
    BIND_ADDR: {value: 0.0.0.0}
    SHOP_URL: {value: 'http://shop:8000', variable: SHOP_URL}
    OTEL_EXPORTER_OTLP_ENDPOINT: {value: 'http://telemetry:8004', variable: OTEL_EXPORTER_OTLP_ENDPOINT}
    TELEMETRY_URL: {value: 'http://telemetry:8004', variable: TELEMETRY_URL}
prometheus:
  image: prom/prometheus:v3.15.0
  command: []
  args: [--config.file=/etc/prometheus/prometheus.yml, --storage.tsdb.path=/prometheus, --storage.tsdb.retention.time=3d, --storage.tsdb.retention.size=1GB, '--web.external-url=http://localhost:9090', --enable-feature=exemplar-storage,
    --web.enable-remote-write-receiver]
  ports: [9090]
  claims: {prometheus: /prometheus}
  stopGraceSeconds: 30
  sharedMemory: ''
  tokens: []
  environment: {}
