apiVersion: 1

providers:
  - name: stand
    type: file
    allowUiUpdates: true
    options:
      path: ${GRAFANA_DASHBOARDS_DIR}
