# Start with -config.expand-env=true. The defaults suit the container. Variables:
#   TEMPO_LISTEN_ADDR   the address of the next two ports
#   TEMPO_HTTP_PORT     queries
#   TEMPO_OTLP_PORT     spans, as OTLP over HTTP
#   TEMPO_GRPC_PORT     internal gRPC calls, always on loopback
#   TEMPO_DATA_DIR      everything that it writes
server:
  http_listen_address: ${TEMPO_LISTEN_ADDR:-0.0.0.0}
  http_listen_port: ${TEMPO_HTTP_PORT:-3200}
  grpc_listen_address: 127.0.0.1
  grpc_listen_port: ${TEMPO_GRPC_PORT:-9095}
  graceful_shutdown_timeout: 2s
  log_level: warn

distributor:
  receivers:
    otlp:
      protocols:
        http:
          endpoint: ${TEMPO_LISTEN_ADDR:-0.0.0.0}:${TEMPO_OTLP_PORT:-4318}

ingester:
  lifecycler:
    address: 127.0.0.1
    min_ready_duration: 0s
  # A trace is searchable only after it has been flushed to the write-ahead log.
  trace_idle_period: 2s
  flush_check_period: 2s
  # Completing a block takes memory in proportion to its size.
  max_block_duration: 2m
  max_block_bytes: 20_000_000
  complete_block_timeout: 5m

querier:
  max_concurrent_queries: 4

query_frontend:
  search:
    # These overlap complete_block_timeout, when a block leaves the ingester, on both sides.
    query_backend_after: 1m
    query_ingesters_until: 10m

compactor:
  compaction:
    block_retention: 24h
    compacted_block_retention: 5m
    max_block_bytes: 50_000_000

storage:
  trace:
    backend: local
    blocklist_poll: 30s
    block:
      parquet_row_group_size_bytes: 5_000_000
    wal:
      path: ${TEMPO_DATA_DIR:-/var/tempo}/wal
    local:
      path: ${TEMPO_DATA_DIR:-/var/tempo}/blocks

usage_report:
  reporting_enabled: false
