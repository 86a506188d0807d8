# `stand up` also reads each service's environment from this file, so both runners start the same stand.
# IMAGE_PREFIX is a mirror of Docker Hub, where official images are under library/.
# GHCR_PREFIX is a mirror of ghcr.io.
name: shop

# Docker adds its configured proxy to every container, and that proxy cannot reach the stand.
# An empty value overrides it; no_proxy would not do, because BusyBox's wget ignores it.
x-no-proxy: &no-proxy
  http_proxy: ""
  HTTP_PROXY: ""

x-service: &service
  restart: unless-stopped
  environment: *no-proxy
  # The name of a stopped service is passed to the host's DNS server, which may never respond.
  # Limit that lookup to one attempt of 1 s, with no search domains.
  dns_opt: ["timeout:1", "attempts:1"]
  dns_search: .
  logging:
    driver: json-file
    options: {max-size: 20m, max-file: "3"}

x-built: &built
  <<: *service
  build:
    context: .
    args:
      IMAGE_PREFIX: ${IMAGE_PREFIX:-}
  stop_grace_period: 35s

x-monitoring: &monitoring
  <<: *service
  profiles: [monitoring]

x-healthcheck: &healthcheck
  interval: 2s
  timeout: 5s
  retries: 30
  start_period: 90s

# Arguments: port and path. In bash, because starting Python every 2 s would show in the CPU metrics.
x-http-probe: &http-probe >-
  exec 3<>/dev/tcp/127.0.0.1/$$0 && printf 'GET %s HTTP/1.0\r\n\r\n' $$1 >&3 &&
  read -r _ status _ <&3 && [ $$status = 200 ]

x-common-environment: &common-environment
  <<: *no-proxy
  BIND_ADDR: ${BIND_ADDR:-127.0.0.1}
  ADMIN_TOKEN: ${ADMIN_TOKEN:-}
  LOKI_URL: ${LOKI_URL:-http://loki:3100}
  TELEMETRY_URL: ${TELEMETRY_URL:-http://telemetry:8004}
  OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-http://tempo:4318}
  OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: ${OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:-}

x-shop-environment: &shop-environment
  DATABASE_URL: ${DATABASE_URL:-postgresql://shop:shop@postgres:5432/shop}
  REDIS_URL: ${REDIS_URL:-redis://redis:6379/0}
  PAYMENT_URL: ${PAYMENT_URL:-http://payment:8001}
  SIDECAR_URL: ${SIDECAR_URL:-http://gateway:8081}
  SHOP_URL: ${SHOP_URL:-http://shop:8000}
  OTEL_TRACES_SAMPLER: ${OTEL_TRACES_SAMPLER:-parentbased_always_on}
  OTEL_TRACES_SAMPLER_ARG: ${OTEL_TRACES_SAMPLER_ARG:-1}

services:
  shop:
    <<: *built
    command: [python, -m, shop]
    ports: ["${BIND_ADDR:-127.0.0.1}:${SHOP_PORT:-8000}:8000"]
    cpus: "1.0"
    mem_limit: 512m
    environment:
      <<: [*common-environment, *shop-environment]
      # <shop variables>
      WEB_CONCURRENCY: ${WEB_CONCURRENCY:-1}
      DB_DELAY_MS: ${DB_DELAY_MS:-0}
      BUG_N_PLUS_ONE: ${BUG_N_PLUS_ONE:-1}
      LEAK_ENABLED: ${LEAK_ENABLED:-0}
      DB_POOL_MIN: ${DB_POOL_MIN:-1}
      DB_POOL_MAX: ${DB_POOL_MAX:-5}
      DB_POOL_TIMEOUT: ${DB_POOL_TIMEOUT:-5}
      DB_POOL_MAX_WAITING: ${DB_POOL_MAX_WAITING:-0}
      BULKHEAD_ORDERS: ${BULKHEAD_ORDERS:-0}
      BULKHEAD_VIP: ${BULKHEAD_VIP:-0}
      PAYMENT_TIMEOUT: ${PAYMENT_TIMEOUT:-10}
      ORDER_DEADLINE: ${ORDER_DEADLINE:-0}
      DEADLINE_PROPAGATION: ${DEADLINE_PROPAGATION:-0}
      ADAPTIVE_TIMEOUT: ${ADAPTIVE_TIMEOUT:-0}
      ADAPTIVE_TIMEOUT_PERCENTILE: ${ADAPTIVE_TIMEOUT_PERCENTILE:-0.95}
      ADAPTIVE_TIMEOUT_MULTIPLIER: ${ADAPTIVE_TIMEOUT_MULTIPLIER:-2}
      PAYMENT_RETRIES: ${PAYMENT_RETRIES:-3}
      RETRY_ON: ${RETRY_ON:-any}
      RETRY_BACKOFF_MS: ${RETRY_BACKOFF_MS:-0}
      RETRY_BACKOFF_MAX_MS: ${RETRY_BACKOFF_MAX_MS:-2000}
      RETRY_JITTER: ${RETRY_JITTER:-none}
      RETRY_BUDGET: ${RETRY_BUDGET:-0}
      PAYMENT_RATE_LIMIT: ${PAYMENT_RATE_LIMIT:-0}
      BREAKER_ENABLED: ${BREAKER_ENABLED:-0}
      BREAKER_FAILURE_RATE: ${BREAKER_FAILURE_RATE:-0.5}
      BREAKER_MIN_CALLS: ${BREAKER_MIN_CALLS:-10}
      BREAKER_WINDOW_SECONDS: ${BREAKER_WINDOW_SECONDS:-60}
      BREAKER_SLOW_MS: ${BREAKER_SLOW_MS:-0}
      BREAKER_OPEN_SECONDS: ${BREAKER_OPEN_SECONDS:-15}
      BREAKER_RECOVERY: ${BREAKER_RECOVERY:-probe}
      SHARDS: ${SHARDS:-1}
      RATE_LIMIT: ${RATE_LIMIT:-0}
      RATE_LIMIT_BURST: ${RATE_LIMIT_BURST:-0}
      RATE_LIMIT_ALGORITHM: ${RATE_LIMIT_ALGORITHM:-token_bucket}
      RATE_LIMIT_VIP_FACTOR: ${RATE_LIMIT_VIP_FACTOR:-5}
      RATE_LIMIT_BACKGROUND_FACTOR: ${RATE_LIMIT_BACKGROUND_FACTOR:-0.2}
      SHED_MAX_IN_FLIGHT: ${SHED_MAX_IN_FLIGHT:-0}
      SHED_ADAPTIVE: ${SHED_ADAPTIVE:-0}
      SHED_SLOW_MS: ${SHED_SLOW_MS:-250}
      WAITING_ROOM_RATE: ${WAITING_ROOM_RATE:-0}
      SHUTDOWN_GRACE: ${SHUTDOWN_GRACE:-0}
      CACHE_ENABLED: ${CACHE_ENABLED:-0}
      CACHE_TTL: ${CACHE_TTL:-60}
      CACHE_SINGLE_FLIGHT: ${CACHE_SINGLE_FLIGHT:-0}
      CACHE_TTL_JITTER: ${CACHE_TTL_JITTER:-0}
      CACHE_WARMUP: ${CACHE_WARMUP:-0}
      CACHE_STALE_ON_ERROR: ${CACHE_STALE_ON_ERROR:-0}
      CHECKOUT_MODE: ${CHECKOUT_MODE:-in_transaction}
      IDEMPOTENCY_ENABLED: ${IDEMPOTENCY_ENABLED:-0}
      IDEMPOTENCY_TTL: ${IDEMPOTENCY_TTL:-86400}
      REFUND_ENABLED: ${REFUND_ENABLED:-0}
      RECONCILE_SECONDS: ${RECONCILE_SECONDS:-0}
      RECONCILE_AFTER: ${RECONCILE_AFTER:-15}
      QUEUE_WORKERS: ${QUEUE_WORKERS:-4}
      QUEUE_MAX_ATTEMPTS: ${QUEUE_MAX_ATTEMPTS:-5}
      QUEUE_MAX: ${QUEUE_MAX:-0}
      QUEUE_OVERFLOW: ${QUEUE_OVERFLOW:-reject}
      MAIL_MODE: ${MAIL_MODE:-off}
      MAIL_MAX_ATTEMPTS: ${MAIL_MAX_ATTEMPTS:-3}
      PAYMENT_UPSTREAM: ${PAYMENT_UPSTREAM:-payment}
      GATEWAY_RETRIES: ${GATEWAY_RETRIES:-0}
      GATEWAY_TIMEOUT: ${GATEWAY_TIMEOUT:-0}
      GATEWAY_RATE_LIMIT: ${GATEWAY_RATE_LIMIT:-0}
      SIDECAR_ENABLED: ${SIDECAR_ENABLED:-0}
      SIDECAR_RETRIES: ${SIDECAR_RETRIES:-0}
      SIDECAR_TIMEOUT: ${SIDECAR_TIMEOUT:-0}
      BCRYPT_ROUNDS: ${BCRYPT_ROUNDS:-12}
      SESSION_TTL: ${SESSION_TTL:-3600}
      LOG_LEVEL: ${LOG_LEVEL:-INFO}
      TRACING_ENABLED: ${TRACING_ENABLED:-1}
      # </shop variables>
    volumes: [history:/history]
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_healthy}
      payment: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, *http-probe, "8000", /readyz]

  # None of the shop's variables belongs here: changing one would recreate payment as well.
  payment:
    <<: *built
    command: [python, -m, payment]
    ports: ["${BIND_ADDR:-127.0.0.1}:${PAYMENT_PORT:-8001}:8001"]
    environment:
      <<: *common-environment
      # A request is traced only if its caller's is.
      OTEL_TRACES_SAMPLER: parentbased_always_off
      # <payment variables>
      PAYMENT_DELAY_MS: ${PAYMENT_DELAY_MS:-50}
      PAYMENT_FAIL_RATE: ${PAYMENT_FAIL_RATE:-0}
      PAYMENT_SLOW_RATE: ${PAYMENT_SLOW_RATE:-0}
      PAYMENT_SLOW_MS: ${PAYMENT_SLOW_MS:-2000}
      PAYMENT_HANG_RATE: ${PAYMENT_HANG_RATE:-0}
      PAYMENT_LOSE_REPLY_RATE: ${PAYMENT_LOSE_REPLY_RATE:-0}
      PAYMENT_DECLINE_RATE: ${PAYMENT_DECLINE_RATE:-0}
      PAYMENT_CAPACITY: ${PAYMENT_CAPACITY:-0}
      PAYMENT_DOWN_SHARD: ${PAYMENT_DOWN_SHARD:-0}
      PAYMENT_REFUND_FAIL_RATE: ${PAYMENT_REFUND_FAIL_RATE:-0}
      PAYMENT_MAIL_DELAY_MS: ${PAYMENT_MAIL_DELAY_MS:-20}
      PAYMENT_MAIL_FAIL_RATE: ${PAYMENT_MAIL_FAIL_RATE:-0}
      # </payment variables>
    volumes: [ledger:/data, history:/history]
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, *http-probe, "8001", /healthz]

  # The worker reads the shop's knobs over HTTP, so it needs none of their variables.
  worker:
    <<: *built
    command: [python, -m, shop.worker]
    ports: ["127.0.0.1:${WORKER_PORT:-8003}:8003"]
    environment:
      <<: [*common-environment, *shop-environment]
    depends_on:
      shop: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, *http-probe, "8003", /healthz]

  # No depends_on: the console must start even if the shop cannot, to show that failure.
  console:
    <<: *built
    command: [python, -m, stand.console]
    ports: ["${CONSOLE_BIND_ADDR:-${BIND_ADDR:-127.0.0.1}}:${CONSOLE_PORT:-8002}:8002"]
    environment:
      <<: *no-proxy
      BIND_ADDR: ${BIND_ADDR:-127.0.0.1}
      ADMIN_TOKEN: ${ADMIN_TOKEN:-}
      CONSOLE_BIND_ADDR: ${CONSOLE_BIND_ADDR:-}
      TEAM_TOKEN: ${TEAM_TOKEN:-}
      GRAFANA_PORT: ${GRAFANA_PORT:-3000}
      STAND_LANG: ${STAND_LANG:-}
      STAND_STUDENT: ${STAND_STUDENT:-}
      STAND_DIR: /data # for the student's progress and the instructor's course
      STAND_SHOP_URL: http://shop:8000
      STAND_PAYMENT_URL: http://payment:8001
      STAND_WORKER_URL: http://worker:8003
      STAND_TELEMETRY_URL: http://telemetry:8004
      STAND_GATEWAY_URL: http://gateway:8080
      STAND_GATEWAY_METRICS_URL: http://gateway:8082
      STAND_PROMETHEUS_URL: http://prometheus:9090
      STAND_ALERTMANAGER_URL: http://alertmanager:9093
      STAND_LOKI_URL: http://loki:3100
      STAND_TEMPO_URL: http://tempo:3200
      STAND_GRAFANA_URL: http://grafana:3000
      STAND_POSTGRES_ADDRESS: postgres:5432
      STAND_REDIS_ADDRESS: redis:6379
    volumes: [console:/data]
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, *http-probe, "8002", /healthz]

  # Stores the logs and spans that Loki or Tempo does not receive.
  telemetry:
    <<: *built
    command: [python, -m, stand.telemetry]
    ports: ["127.0.0.1:${TELEMETRY_PORT:-8004}:8004"]
    environment:
      <<: *no-proxy
      ADMIN_TOKEN: ${ADMIN_TOKEN:-}
      TELEMETRY_RETENTION_SECONDS: ${TELEMETRY_RETENTION_SECONDS:-86400}
      TELEMETRY_MAX_SIZE_MB: ${TELEMETRY_MAX_SIZE_MB:-2048}
    volumes: [telemetry:/data]
    healthcheck:
      <<: *healthcheck
      test: [CMD, bash, -c, *http-probe, "8004", /healthz]

  postgres:
    <<: *service
    image: ${IMAGE_PREFIX:-}${IMAGE_PREFIX:+library/}postgres:18.6
    # The small buffer pool leaves caching to the operating system, which shares it between stands.
    # The last four settings shrink what PostgreSQL allocates for features that the shop never uses.
    command: [postgres, -c, shared_preload_libraries=pg_stat_statements, -c, max_connections=300,
              -c, shared_buffers=16MB, -c, io_method=sync,
              -c, io_max_concurrency=1, -c, max_locks_per_transaction=16,
              -c, max_pred_locks_per_transaction=10, -c, max_logical_replication_workers=0]
    cpus: "1.0"
    mem_limit: 1g
    shm_size: 256m
    environment:
      <<: *no-proxy
      POSTGRES_DB: shop
      POSTGRES_USER: shop
      POSTGRES_PASSWORD: shop
    volumes: [pgdata:/var/lib/postgresql]
    healthcheck:
      <<: *healthcheck
      # Over TCP, because the image's first start runs a temporary server on the Unix socket only.
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, shop]

  redis:
    <<: *service
    image: ${IMAGE_PREFIX:-}${IMAGE_PREFIX:+library/}redis:8.10.2
    command: [redis-server, --save, ""]
    healthcheck:
      <<: *healthcheck
      test: [CMD, redis-cli, ping]

  gateway:
    <<: *service
    profiles: [gateway]
    image: ${IMAGE_PREFIX:-}${IMAGE_PREFIX:+library/}traefik:v3.7.1
    user: nobody
    # Traefik reads a file or the environment, never both, so the shell expands the file's variables.
    entrypoint:
      - sh
      - -ec
      - |
        case "$$BIND_ADDR,$$ADMIN_TOKEN" in
          127.*) ;; *,) echo "BIND_ADDR=$$BIND_ADDR is not loopback, so set ADMIN_TOKEN" >&2; exit 1 ;;
        esac
        # Traefik has one endpoint for spans. If Tempo is not running, use the embedded store.
        if [ "$$OTEL_EXPORTER_OTLP_ENDPOINT" = http://tempo:4318 ] && ! getent hosts tempo. > /dev/null; then
          OTEL_EXPORTER_OTLP_ENDPOINT=$$TELEMETRY_URL
        fi
        eval "cat > /tmp/traefik.yml <<END
        $$(grep -v '^ *#' /etc/gateway/traefik.yml)
        END"
        : > /tmp/routed
        exec traefik --configFile=/tmp/traefik.yml
    ports:
      - "${BIND_ADDR:-127.0.0.1}:${GATEWAY_PORT:-8080}:8080"
      - "127.0.0.1:${GATEWAY_METRICS_PORT:-8082}:8082"
    environment:
      <<: *no-proxy
      BIND_ADDR: ${BIND_ADDR:-127.0.0.1}
      ADMIN_TOKEN: ${ADMIN_TOKEN:-}
      SHOP_URL: ${SHOP_URL:-http://shop:8000}
      OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-http://tempo:4318}
      TELEMETRY_URL: ${TELEMETRY_URL:-http://telemetry:8004}
    volumes: ["./gateway:/etc/gateway:ro,z"]
    depends_on:
      shop: {condition: service_healthy}
    healthcheck:
      <<: *healthcheck
      # Traefik responds to /ping before it has loaded its routes, so one request goes through a route.
      # Only one, because they are counted in the metrics.
      test:
        - CMD-SHELL
        - >-
          wget -qO /dev/null http://127.0.0.1:8082/ping &&
          { test -s /tmp/routed || wget -qO /tmp/routed http://127.0.0.1:8080/healthz; }

  prometheus:
    <<: *monitoring
    image: ${IMAGE_PREFIX:-}prom/prometheus:v3.15.0
    command:
      - --config.file=/etc/prometheus/prometheus.yml
      - --storage.tsdb.path=/prometheus
      - --storage.tsdb.retention.time=3d
      - --storage.tsdb.retention.size=1GB
      # The base of an alert's link to its graph. The default is the container's host name.
      - --web.external-url=http://localhost:${PROMETHEUS_PORT:-9090}
      - --enable-feature=exemplar-storage
      - --web.enable-remote-write-receiver
    ports: ["127.0.0.1:${PROMETHEUS_PORT:-9090}:9090"]
    volumes: ["./prometheus:/etc/prometheus:ro,z", prometheus:/prometheus]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9090/-/ready"]

  alertmanager:
    <<: *monitoring
    image: ${IMAGE_PREFIX:-}prom/alertmanager:v0.34.1
    command:
      - --config.file=/etc/alertmanager/alertmanager.yml
      - --storage.path=/alertmanager
      - --cluster.listen-address=
    ports: ["127.0.0.1:${ALERTMANAGER_PORT:-9093}:9093"]
    volumes: ["./alertmanager:/etc/alertmanager:ro,z"]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:9093/-/ready"]

  loki:
    <<: *monitoring
    image: ${IMAGE_PREFIX:-}grafana/loki:3.7.8
    command: [-config.file=/etc/loki/loki.yml, -config.expand-env=true]
    ports: ["127.0.0.1:${LOKI_PORT:-3100}:3100"]
    volumes: ["./loki:/etc/loki:ro,z", loki:/loki]
    healthcheck:
      <<: *healthcheck
      test: [CMD, /usr/bin/loki, -health]

  # No health check: the image has no shell, and Tempo has -health only from version 3.
  tempo:
    <<: *monitoring
    image: ${IMAGE_PREFIX:-}grafana/tempo:2.10.8
    command: [-config.file=/etc/tempo/tempo.yml, -config.expand-env=true]
    ports: ["127.0.0.1:${TEMPO_PORT:-3200}:3200", "127.0.0.1:${OTLP_PORT:-4318}:4318"]
    environment:
      <<: *no-proxy
      # A soft limit. Without it, the garbage of each completed block triples Tempo's memory.
      GOMEMLIMIT: 180MiB
    volumes: ["./tempo:/etc/tempo:ro,z", tempo:/var/tempo]

  grafana:
    <<: *monitoring
    image: ${IMAGE_PREFIX:-}grafana/grafana:13.2.3
    # An anonymous user is an administrator, so Grafana must not start off loopback without a token.
    # It reads its password only when it creates its database, so each token gets its own database.
    entrypoint:
      - sh
      - -ec
      - |
        case "$$BIND_ADDR,$$GF_SECURITY_ADMIN_PASSWORD" in
          127.*) ;; *,) echo "BIND_ADDR=$$BIND_ADDR is not loopback, so set ADMIN_TOKEN" >&2; exit 1 ;;
        esac
        export GF_PATHS_DATA="/var/lib/grafana/$$(echo "$$GF_SECURITY_ADMIN_PASSWORD" | sha256sum | cut -c-8)"
        mkdir -p "$$GF_PATHS_DATA"
        exec /run.sh
    ports: ["${BIND_ADDR:-127.0.0.1}:${GRAFANA_PORT:-3000}:3000"]
    environment:
      <<: *no-proxy
      BIND_ADDR: ${BIND_ADDR:-127.0.0.1}
      # Grafana ignores an empty variable, so with no token grafana.ini applies.
      GF_AUTH_ANONYMOUS_ENABLED: ${ADMIN_TOKEN:+false}
      GF_SECURITY_ADMIN_PASSWORD: ${ADMIN_TOKEN:-}
      GRAFANA_DASHBOARDS_DIR: /etc/grafana/dashboards
      PROMETHEUS_URL: http://prometheus:9090
      ALERTMANAGER_URL: http://alertmanager:9093
      LOKI_URL: http://loki:3100
      TEMPO_URL: http://tempo:3200
    volumes: ["./grafana:/etc/grafana:ro,z", grafana:/var/lib/grafana]
    healthcheck:
      <<: *healthcheck
      test: [CMD, wget, -qO, /dev/null, "http://127.0.0.1:3000/api/health"]

  # cAdvisor cannot run on some Docker installations, and that must not fail `up --wait`.
  # Its container therefore stays up and healthy; `up{job="cadvisor"}` shows whether it works.
  cadvisor:
    <<: *monitoring
    image: ${GHCR_PREFIX:-ghcr.io/}google/cadvisor:v0.60.6
    entrypoint:
      - sh
      - -c
      - cadvisor -logtostderr -docker_only -housekeeping_interval=2s || exec sleep infinity
    # A shell that is PID 1 ignores SIGTERM, and cAdvisor has no state to save.
    stop_signal: SIGKILL
    # Not `privileged`, which some engines refuse. SELinux alone would deny the mounts below.
    security_opt: ["label=disable"]
    # No bind of /var/lib/docker, which Docker from snap cannot create. cAdvisor asks the engine
    # for its data directory and reads it under /rootfs.
    volumes:
      - /:/rootfs:ro
      - /var/run:/var/run:ro
      - /sys:/sys:ro
    healthcheck:
      <<: *healthcheck
      # Replaces the image's check. With `disable: true`, `up --wait` fails on Compose 2.
      test:
        - CMD-SHELL
        - timeout 3 wget -qO- http://127.0.0.1:8080/healthz || echo "cAdvisor is not running"

  node-exporter:
    <<: *monitoring
    image: ${IMAGE_PREFIX:-}prom/node-exporter:v1.12.1

  postgres-exporter:
    <<: *monitoring
    image: ${IMAGE_PREFIX:-}prometheuscommunity/postgres-exporter:v0.20.1
    environment:
      <<: *no-proxy
      DATA_SOURCE_NAME: postgresql://shop:shop@postgres:5432/shop?sslmode=disable

volumes:
  pgdata:
  ledger:
  console:
  history:
  telemetry:
  prometheus:
  loki:
  tempo:
  grafana:
