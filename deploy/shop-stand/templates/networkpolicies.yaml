{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: isolation
  labels:
    {{- include "stand.labels" . | nindent 4 }}
spec:
  podSelector:
    matchLabels: {app.kubernetes.io/part-of: shop-stand}
  policyTypes: [Ingress, Egress]
  # A podSelector without a namespaceSelector matches this namespace only.
  ingress:
    - from: [podSelector: {}]
  egress:
    - to: [podSelector: {}]
    # DNS, at any address: some clusters run it on the node instead of in a pod.
    - ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]
{{- $services := include "stand.services" . | fromYaml }}
{{- range $name, $_ := include "stand.publishedHosts" . | fromYaml }}
---
# From any address: an Ingress controller may be a pod, a node or an external load balancer.
# Another stand still cannot connect, because its own policy denies the egress.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: published-{{ $name }}
  labels:
    {{- include "stand.labels" $ | nindent 4 }}
spec:
  podSelector:
    matchLabels:
      {{- include "stand.selector" $name | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [port: {{ first (get $services $name).ports }}]
{{- end }}
{{- end }}
