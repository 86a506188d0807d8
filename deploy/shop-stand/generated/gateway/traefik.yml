# Generated from gateway/traefik.yml by `python -m devtools.reference`. Do not edit.
global: {checkNewVersion: false, sendAnonymousUsage: false}
entryPoints:
  gateway: {address: '${GATEWAY_LISTEN_ADDR:-0.0.0.0}:${GATEWAY_PORT:-8080}'}
  sidecar: {address: '${GATEWAY_INTERNAL_ADDR:-0.0.0.0}:${SIDECAR_PORT:-8081}'}
  metrics: {address: '${GATEWAY_INTERNAL_ADDR:-0.0.0.0}:${GATEWAY_METRICS_PORT:-8082}'}
providers:
  providersThrottleDuration: 100ms
  http:
    endpoint: ${SHOP_URL:-http://shop:8000}/admin/gateway
    pollInterval: 250ms
    pollTimeout: 2s
    headers: {Authorization: 'Bearer ${ADMIN_TOKEN:-none}'}
ping: {entryPoint: metrics}
metrics:
  prometheus:
    entryPoint: metrics
    buckets: [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 1.1, 2.1, 2.5, 3.1, 5, 10]
tracing:
  serviceName: gateway
  otlp:
    http: {endpoint: '${OTEL_EXPORTER_OTLP_ENDPOINT:-http://tempo:4318}/v1/traces'}
log: {level: ERROR, format: json}
