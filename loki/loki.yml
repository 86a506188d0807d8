# Start with -config.expand-env=true. The defaults suit the container. Variables:
#   LOKI_LISTEN_ADDR, LOKI_HTTP_PORT   pushes and queries
#   LOKI_GRPC_PORT                     internal gRPC calls, always on loopback
#   LOKI_DATA_DIR                      everything that it writes
auth_enabled: false

server:
  http_listen_address: ${LOKI_LISTEN_ADDR:-0.0.0.0}
  http_listen_port: ${LOKI_HTTP_PORT:-3100}
  grpc_listen_address: 127.0.0.1
  grpc_listen_port: ${LOKI_GRPC_PORT:-9096}
  graceful_shutdown_timeout: 2s
  log_level: warn

common:
  instance_addr: 127.0.0.1
  path_prefix: ${LOKI_DATA_DIR:-/loki}
  replication_factor: 1
  ring:
    kvstore:
      store: inmemory
  storage:
    filesystem:
      chunks_directory: ${LOKI_DATA_DIR:-/loki}/chunks
      rules_directory: ${LOKI_DATA_DIR:-/loki}/rules

schema_config:
  configs:
    - from: 2024-01-01
      store: tsdb
      object_store: filesystem
      schema: v13
      index:
        prefix: index_
        period: 24h

ingester:
  lifecycler:
    min_ready_duration: 0s
    final_sleep: 0s
  # Chunks stay in memory until they are flushed.
  chunk_encoding: snappy
  chunk_idle_period: 5m
  max_chunk_age: 30m
  wal:
    replay_memory_ceiling: 128MB
    # By default Loki rejects every line once the disk is 90 % full, as a laptop's often is.
    disk_full_threshold: 0

chunk_store_config:
  chunk_cache_config:
    embedded_cache:
      enabled: true
      max_size_mb: 32

query_range:
  # One process gains nothing by splitting a query among its own threads.
  parallelise_shardable_queries: false

query_scheduler:
  use_scheduler_ring: false

querier:
  max_concurrent: 2

limits_config:
  retention_period: 24h
  # `service` and `level` are the only labels; Loki would add two that repeat them.
  discover_service_name: []
  discover_log_levels: false

compactor:
  retention_enabled: true
  retention_delete_delay: 10m
  delete_request_store: filesystem

analytics:
  reporting_enabled: false
