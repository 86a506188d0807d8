{{- include "stand.validateVariables" . }}
{{- range $name, $service := include "stand.services" . | fromYaml }}
---
apiVersion: apps/v1
kind: {{ $service.kind }}
metadata:
  name: {{ $name }}
  labels:
    app.kubernetes.io/name: {{ $name }}
    {{- include "stand.labels" $ | nindent 4 }}
spec:
  # `replicas` has its default of 1. Setting it would make an upgrade conflict with `kubectl scale`.
  {{- if eq $service.kind "StatefulSet" }}
  serviceName: {{ $name }}
  # With OrderedReady, an upgrade cannot replace a pod that is not ready.
  podManagementPolicy: Parallel
  {{- else }}
  # Live knobs, metrics and Redis's data are per pod, so two pods must not serve at once.
  strategy: {type: Recreate}
  {{- end }}
  selector:
    matchLabels:
      {{- include "stand.selector" $name | nindent 6 }}
  template:
    {{- include "stand.pod" (dict "root" $ "name" $name "service" $service) | nindent 4 }}
{{- end }}
