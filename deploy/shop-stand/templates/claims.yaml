{{- $claims := dict }}
{{- range include "stand.services" . | fromYaml }}{{ $claims = merge $claims .claims }}{{ end }}
{{- range $name, $_ := $claims }}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: {{ $name }}
  labels:
    {{- include "stand.labels" $ | nindent 4 }}
  annotations:
    # `helm uninstall` keeps the data, and a release of the same name adopts it.
    helm.sh/resource-policy: keep
spec:
  accessModes: [ReadWriteOnce]
  {{- with $.Values.persistence.storageClass }}
  storageClassName: {{ quote . }}
  {{- end }}
  resources:
    requests:
      storage: {{ get $.Values.persistence.sizes $name }}
{{- end }}
