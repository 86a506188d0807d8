# What Kubernetes needs to know about each service, in addition to generated/services.yaml.
#   kind        A service with its own data is a StatefulSet. A Deployment starts a replacement
#               while a deleted pod is still terminating, and both would write the same files.
#   user        The image's unprivileged user.
#   readiness   The health check of compose.yaml.
#   emptyDirs   Writable directories other than /tmp. They survive a restart of the container, but
#               not a replacement of the pod.
#   configPath  Where the ConfigMap with the files of generated/<service>/ is mounted.
#   restoresRunFiles  A new pod gets RUN_DIR from the Secret <service>-run-files, if it exists.
shop:
  kind: Deployment
  user: 10001
  readiness: {httpGet: {path: /readyz, port: 8000}}
  restoresRunFiles: true
  emptyDirs: {run: /run/stand}
payment:
  kind: StatefulSet
  user: 10001
  readiness: {httpGet: {path: /healthz, port: 8001}}
  restoresRunFiles: true
  emptyDirs: {run: /run/stand}
worker:
  kind: Deployment
  user: 10001
  readiness: {httpGet: {path: /healthz, port: 8003}}
  emptyDirs: {run: /run/stand}
console:
  kind: StatefulSet
  user: 10001
  readiness: {httpGet: {path: /healthz, port: 8002}}
  emptyDirs: {run: /run/stand}
telemetry:
  kind: StatefulSet
  user: 10001
  readiness: {httpGet: {path: /healthz, port: 8004}}
  emptyDirs: {run: /run/stand}
postgres:
  kind: StatefulSet
  user: 999
  readiness: {exec: {command: [pg_isready, -h, 127.0.0.1, -U, shop]}}
  emptyDirs: {socket: /var/run/postgresql}
redis:
  kind: Deployment
  user: 999
  readiness: {exec: {command: [redis-cli, ping]}}
  emptyDirs: {data: /data}
gateway:
  kind: Deployment
  user: 65534
  readiness:
    exec:
      command:
        - sh
        - -c
        - >-
          wget -qO /dev/null http://127.0.0.1:8082/ping &&
          { test -s /tmp/routed || wget -qO /tmp/routed http://127.0.0.1:8080/healthz; }
  configPath: /etc/gateway
prometheus:
  kind: StatefulSet
  user: 65534
  readiness: {httpGet: {path: /-/ready, port: 9090}}
  configPath: /etc/prometheus
