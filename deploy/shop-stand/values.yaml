# Protects the admin routes and the console. If empty, the first install generates one.
adminToken: ""
# Makes the stand hosted: the console also accepts this token, with a team's permissions.
teamToken: ""

# The image built from the project's Dockerfile. None is published: the default name works only if
# you load that image into the nodes. Otherwise push it to a registry and set `repository`.
image:
  repository: shop-stand
  tag: "" # the chart's appVersion if empty
  pullPolicy: IfNotPresent
  pullSecrets: [] # names of Secrets in the stand's namespace

# A mirror of Docker Hub, ending in /, for PostgreSQL, Redis, Traefik and Prometheus.
imagePrefix: ""

# The variables of .env.example, except for ports, listen addresses, images and tokens. For example:
#   DB_POOL_MAX: 15
#   STAND_STUDENT: "Team 1"
variables: {}

gateway:
  enabled: true
prometheus:
  enabled: true

ingress:
  host: "" # publishes the console
  shopHost: "" # publishes the shop's /api, whose seeded passwords are public
  className: ""
  tlsSecretName: "" # a Secret with a certificate for these hosts
  annotations: {}

# Isolates the namespace. The cluster's network plugin must enforce policies.
networkPolicy:
  enabled: true

persistence:
  storageClass: "" # the cluster's default if empty
  sizes:
    pgdata: 2Gi
    ledger: 1Gi
    history: 1Gi
    console: 1Gi
    telemetry: 3Gi # above TELEMETRY_MAX_SIZE_MB
    prometheus: 2Gi

# The requests cover an idle stand. The shop and PostgreSQL have the limits of compose.yaml.
resources:
  shop:
    requests: {cpu: 50m, memory: 160Mi}
    limits: {cpu: "1", memory: 512Mi}
  payment:
    requests: {cpu: 20m, memory: 96Mi}
    limits: {cpu: "1", memory: 512Mi}
  worker:
    requests: {cpu: 20m, memory: 96Mi}
    limits: {cpu: "1", memory: 512Mi}
  console:
    requests: {cpu: 30m, memory: 160Mi}
    limits: {cpu: "1", memory: 1Gi}
  telemetry:
    requests: {cpu: 20m, memory: 96Mi}
    limits: {cpu: "1", memory: 512Mi}
  postgres:
    requests: {cpu: 30m, memory: 128Mi}
    limits: {cpu: "1", memory: 1Gi}
  redis:
    requests: {cpu: 10m, memory: 32Mi}
    limits: {cpu: "1", memory: 512Mi}
  gateway:
    requests: {cpu: 10m, memory: 64Mi}
    limits: {cpu: "1", memory: 512Mi}
  prometheus:
    requests: {cpu: 20m, memory: 96Mi}
    limits: {cpu: "1", memory: 1Gi}
