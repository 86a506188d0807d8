{{/* The enabled services, as YAML: what compose.yaml declares, merged with services.yaml. */}}
{{- define "stand.services" -}}
{{- $services := .Files.Get "generated/services.yaml" | fromYaml -}}
{{- $services = merge $services (.Files.Get "services.yaml" | fromYaml) -}}
{{- range $name := list "gateway" "prometheus" -}}
  {{- if not (get $.Values $name).enabled }}{{ $_ := unset $services $name }}{{ end -}}
{{- end -}}
{{- toYaml $services -}}
{{- end -}}

{{- define "stand.labels" -}}
app.kubernetes.io/part-of: shop-stand
app.kubernetes.io/instance: {{ .Release.Name | quote }}
app.kubernetes.io/managed-by: {{ .Release.Service }}
{{- end -}}

{{/* Takes a service's name. */}}
{{- define "stand.selector" -}}
app.kubernetes.io/name: {{ . }}
app.kubernetes.io/part-of: shop-stand
{{- end -}}

{{/*
The tokens by variable, as YAML. Without `adminToken`, the installed token is kept or a random one
is generated. It is cached in .Values, so that every template gets the same one.
*/}}
{{- define "stand.tokens" -}}
{{- if not .Values.adminToken -}}
  {{- $secret := lookup "v1" "Secret" .Release.Namespace "tokens" -}}
  {{- $installed := dig "data" "ADMIN_TOKEN" "" $secret | b64dec -}}
  {{- $_ := set .Values "adminToken" ($installed | default (randAlphaNum 32)) -}}
{{- end -}}
{{- if eq .Values.adminToken (.Values.teamToken | default "") -}}
  {{- fail "teamToken must differ from adminToken" -}}
{{- end -}}
ADMIN_TOKEN: {{ .Values.adminToken | quote }}
TEAM_TOKEN: {{ .Values.teamToken | default "" | quote }}
{{- end -}}

{{/*
A value of `variables` as text. YAML reads `off` as a boolean, and every boolean variable accepts
`on` and `off`. toString would write 1000000 as 1e+06.
*/}}
{{- define "stand.formatVariable" -}}
{{- if kindIs "bool" . }}{{ ternary "on" "off" . }}
{{- else if kindIs "string" . }}{{ . }}
{{- else if not (kindIs "invalid" .) }}{{ toJson . }}
{{- end -}}
{{- end -}}

{{/* Fails on a name in `variables` that no service reads. */}}
{{- define "stand.validateVariables" -}}
{{- $known := list -}}
{{- range $service := .Files.Get "generated/services.yaml" | fromYaml -}}
  {{- range $service.environment }}{{ $known = append $known .variable }}{{ end -}}
{{- end -}}
{{- range $name, $_ := .Values.variables -}}
  {{- if not (has $name $known) -}}
    {{- fail (printf "variables.%s is unknown: use a variable of .env.example, other than a port, a listen address, an image prefix or a token" $name) -}}
  {{- end -}}
{{- end -}}
{{- end -}}

{{/* The host names that the Ingress publishes, by service, as YAML. */}}
{{- define "stand.publishedHosts" -}}
{{- with .Values.ingress.host }}
console: {{ quote . }}
{{- end }}
{{- with .Values.ingress.shopHost }}
shop: {{ quote . }}
{{- end }}
{{- end -}}
