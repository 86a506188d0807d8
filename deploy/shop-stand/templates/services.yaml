{{- range $name, $service := include "stand.services" . | fromYaml }}
---
apiVersion: v1
kind: Service
metadata:
  name: {{ $name }}
  labels:
    app.kubernetes.io/name: {{ $name }}
    {{- include "stand.labels" $ | nindent 4 }}
spec:
  selector:
    {{- include "stand.selector" $name | nindent 4 }}
  # There is no other pod to take the traffic, and the admin routes and /metrics of an unready pod
  # are needed to diagnose and repair it.
  publishNotReadyAddresses: true
  ports:
    {{- range $service.ports }}
    - {name: port-{{ . }}, port: {{ . }}}
    {{- end }}
{{- end }}
---
# An ordinary Service, which routes to ready pods only. They exist only during a drill.
apiVersion: v1
kind: Service
metadata:
  name: shop-replicas
  labels:
    {{- include "stand.labels" . | nindent 4 }}
spec:
  selector:
    {{- include "stand.selector" "shop-replicas" | nindent 4 }}
  ports:
    - {name: port-8000, port: 8000}
