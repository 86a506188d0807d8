{{/* The pod template of a service. Takes `root`, `name` and `service`. */}}
{{- define "stand.pod" -}}
{{- $root := .root }}{{ $service := .service }}{{ $values := .root.Values -}}
{{- $tokens := include "stand.tokens" $root | fromYaml -}}
{{- $configFiles := $root.Files.Glob (printf "generated/%s/*" .name) -}}
{{- $emptyDirs := merge (dict "tmp" "/tmp") ($service.emptyDirs | default dict) -}}
metadata:
  labels:
    app.kubernetes.io/name: {{ .name }}
    {{- include "stand.labels" $root | nindent 4 }}
    {{- if hasKey $service.claims "history" }}
    shop-stand/volume: history
    {{- end }}
  # A pod reads its tokens and configuration only at start, so a change must replace it.
  annotations:
    checksum/config: {{ $configFiles.AsConfig | sha256sum | quote }}
    {{- range $service.tokens }}
    checksum/{{ . }}: {{ get $tokens . | sha256sum | quote }}
    {{- end }}
spec:
  automountServiceAccountToken: false
  # A service link would set SHOP_PORT=tcp://..., which the shop reads as its port.
  enableServiceLinks: false
  # PID 1 ignores SIGKILL and SIGSTOP from its own namespace, and `stand kill` and `pause` send them.
  shareProcessNamespace: true
  terminationGracePeriodSeconds: {{ $service.stopGraceSeconds }}
  securityContext:
    runAsNonRoot: true
    runAsUser: {{ $service.user }}
    runAsGroup: {{ $service.user }}
    fsGroup: {{ $service.user }}
    # The default would make PostgreSQL's data directory group-writable at each start.
    fsGroupChangePolicy: OnRootMismatch
    seccompProfile: {type: RuntimeDefault}
  {{- with $values.image.pullSecrets }}
  imagePullSecrets:
    {{- range . }}
    - name: {{ quote . }}
    {{- end }}
  {{- end }}
  {{- if hasKey $service.claims "history" }}
  # A ReadWriteOnce volume attaches to one node, so the pods that share it must run there. The
  # scheduler exempts the first pod, which matches its own selector.
  affinity:
    podAffinity:
      requiredDuringSchedulingIgnoredDuringExecution:
        - topologyKey: kubernetes.io/hostname
          labelSelector:
            matchLabels: {shop-stand/volume: history}
  {{- end }}
  {{- if $service.restoresRunFiles }}
  # `stand kill` and `bounce` replace the pod. They pass its live knobs on through a Secret.
  initContainers:
    - name: restore-run-files
      {{- include "stand.container" . | nindent 6 }}
      command:
        - sh
        - -ec
        - for file in /saved/*; do [ ! -f "$file" ] || cat "$file" > "/run/stand/${file##*/}"; done
      volumeMounts:
        - {name: saved-run-files, mountPath: /saved, readOnly: true}
        - {name: run, mountPath: /run/stand}
  {{- end }}
  containers:
    - name: {{ .name }}
      {{- include "stand.container" . | nindent 6 }}
      {{- with $service.command }}
      command: {{ toJson . }}
      {{- end }}
      args: {{ toJson $service.args }}
      env:
        {{- range $service.tokens }}
        - name: {{ . }}
          valueFrom:
            secretKeyRef: {name: tokens, key: {{ . }}}
        {{- end }}
        {{- range $key, $entry := $service.environment }}
        {{- $override := include "stand.formatVariable" (index ($values.variables | default dict) ($entry.variable | default "")) }}
        - name: {{ $key }}
          {{- /* Kubernetes expands $(NAME) in a value, and reads $$ as $. */}}
          value: {{ $override | default $entry.value | replace "$" "$$" | toJson }}
        {{- end }}
        {{- if eq .name "shop" }}
        # A canary listens on a random port, which the Service does not forward.
        - name: CANARY_HOST
          valueFrom:
            fieldRef: {fieldPath: status.podIP}
        {{- end }}
        {{- if eq .name "gateway" }}
        # Without its pod's name, Traefik asks the API server. Without a token, it then disables tracing.
        - name: POD_NAME
          valueFrom:
            fieldRef: {fieldPath: metadata.name}
        - name: OTEL_RESOURCE_ATTRIBUTES
          value: k8s.pod.name=$(POD_NAME)
        {{- end }}
      ports:
        {{- range $service.ports }}
        - containerPort: {{ . }}
        {{- end }}
      {{- $port := first $service.ports }}
      startupProbe:
        tcpSocket: {port: {{ $port }}}
        periodSeconds: 1
        failureThreshold: 300
      # The kernel accepts a connection even while the process is overloaded, paused or waiting for
      # its database. Those are the stand's faults, and a restart would hide them.
      livenessProbe:
        tcpSocket: {port: {{ $port }}}
        periodSeconds: 10
        timeoutSeconds: 5
        failureThreshold: 6
      readinessProbe:
        {{- toYaml $service.readiness | nindent 8 }}
        periodSeconds: 5
        timeoutSeconds: 5
      volumeMounts:
        {{- range $volume, $path := merge (dict) $emptyDirs $service.claims }}
        - {name: {{ $volume }}, mountPath: {{ $path }}}
        {{- end }}
        {{- with $service.configPath }}
        - {name: config, mountPath: {{ . }}, readOnly: true}
        {{- end }}
        {{- if $service.sharedMemory }}
        - {name: shm, mountPath: /dev/shm}
        {{- end }}
  volumes:
    {{- range $volume, $_ := $emptyDirs }}
    - {name: {{ $volume }}, emptyDir: {}}
    {{- end }}
    {{- range $volume, $_ := $service.claims }}
    - {name: {{ $volume }}, persistentVolumeClaim: {claimName: {{ $volume }}}}
    {{- end }}
    {{- if $service.restoresRunFiles }}
    - {name: saved-run-files, secret: {secretName: {{ .name }}-run-files, optional: true}}
    {{- end }}
    {{- if $service.configPath }}
    - {name: config, configMap: {name: {{ .name }}}}
    {{- end }}
    {{- with $service.sharedMemory }}
    - {name: shm, emptyDir: {medium: Memory, sizeLimit: {{ . }}}}
    {{- end }}
{{- end -}}

{{/* What every container of a service's pod has. Takes the same arguments. */}}
{{- define "stand.container" -}}
{{- $values := .root.Values -}}
{{- with .service.image -}}
{{- /* A mirror has Docker Hub's official images under library/. */ -}}
{{- $hasLibraryPath := and (not (empty $values.imagePrefix)) (not (contains "/" .)) -}}
image: {{ print ($values.imagePrefix | default "") (ternary "library/" "" $hasLibraryPath) . | quote }}
{{- else -}}
image: {{ printf "%s:%s" $values.image.repository ($values.image.tag | default .root.Chart.AppVersion) | quote }}
imagePullPolicy: {{ $values.image.pullPolicy }}
{{- end }}
resources:
  {{- get $values.resources .name | default dict | toYaml | nindent 2 }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities: {drop: [ALL]}
{{- end -}}
