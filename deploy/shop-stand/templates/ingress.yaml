{{- $services := include "stand.services" . | fromYaml }}
{{- $ingress := .Values.ingress }}
{{- with $hosts := include "stand.publishedHosts" . | fromYaml }}
{{- if eq $ingress.host $ingress.shopHost }}
  {{- fail "ingress.shopHost must differ from ingress.host" }}
{{- end }}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  name: stand
  labels:
    {{- include "stand.labels" $ | nindent 4 }}
  {{- with $ingress.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  {{- with $ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with $ingress.tlsSecretName }}
  tls:
    - secretName: {{ quote . }}
      hosts: {{ values $hosts | sortAlpha | toJson }}
  {{- end }}
  rules:
    {{- range $name, $host := $hosts }}
    - host: {{ quote $host }}
      http:
        paths:
          # The shop's /metrics needs no token, so only its API is published.
          - path: {{ eq $name "shop" | ternary "/api" "/" }}
            pathType: Prefix
            backend:
              service:
                name: {{ $name }}
                port: {number: {{ first (get $services $name).ports }}}
    {{- end }}
{{- end }}
