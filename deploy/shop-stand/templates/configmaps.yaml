{{- range $name, $service := include "stand.services" . | fromYaml }}
{{- if $service.configPath }}
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: {{ $name }}
  labels:
    {{- include "stand.labels" $ | nindent 4 }}
data:
  {{- ($.Files.Glob (printf "generated/%s/*" $name)).AsConfig | nindent 2 }}
{{- end }}
{{- end }}
