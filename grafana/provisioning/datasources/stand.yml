# Grafana expands variables from its environment; a doubled dollar sign is a literal one.
apiVersion: 1

datasources:
  - name: Prometheus
    uid: prometheus
    type: prometheus
    access: proxy
    url: ${PROMETHEUS_URL}
    isDefault: true
    jsonData:
      # The scrape interval: Grafana derives each rate's window from it.
      timeInterval: 2s
      alertmanagerUid: alertmanager
      # Links an exemplar on a latency panel to its trace.
      exemplarTraceIdDestinations:
        - name: trace_id
          datasourceUid: tempo

  - name: Loki
    uid: loki
    type: loki
    access: proxy
    url: ${LOKI_URL}
    jsonData:
      manageAlerts: false
      # Links a log line to its trace.
      derivedFields:
        - name: trace_id
          matcherType: regex
          matcherRegex: '"trace_id": "([0-9a-f]{32})"'
          datasourceUid: tempo
          url: $${__value.raw}
          urlDisplayLabel: Open the trace

  - name: Tempo
    uid: tempo
    type: tempo
    access: proxy
    url: ${TEMPO_URL}
    jsonData:
      # Links a span to every log line of its trace. A request's line is written
      # when it ends, which can be long after one of its spans.
      tracesToLogsV2:
        datasourceUid: loki
        spanStartTimeShift: -1m
        spanEndTimeShift: 1m
        customQuery: true
        query: '{service=~".+"} |= "$${__span.traceId}"'
      nodeGraph:
        enabled: true

  - name: Alertmanager
    uid: alertmanager
    type: alertmanager
    access: proxy
    url: ${ALERTMANAGER_URL}
    jsonData:
      implementation: prometheus
