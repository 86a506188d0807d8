apiVersion: v1
kind: Secret
metadata:
  name: tokens
  labels:
    {{- include "stand.labels" . | nindent 4 }}
data:
  {{- range $name, $token := include "stand.tokens" . | fromYaml }}
  {{ $name }}: {{ b64enc $token | quote }}
  {{- end }}
