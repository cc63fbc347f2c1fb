image:
  # Required. Build the repository's Dockerfile and push it to a registry of yours.
  repository: ""
  # The chart's appVersion if empty. A digest wins over the tag.
  tag: ""
  digest: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

# Required: the name of a Secret in the release's namespace. No credential is ever given as a value.
# The chart reads only these keys (optional ones in brackets):
#   gateway  CONDUIT_S2S_SECRET [CONDUIT_S2S_SECRET_PREVIOUS]
#   env      the same, and SCALEPAD_API_KEY [QUOTER_CLIENT_ID, QUOTER_CLIENT_SECRET]
#   oauth    as env, but the signing secret is optional; MCP_OAUTH_CLIENT_SECRET with introspection
#   and MCP_REDIS_URL when rateLimit.across is redis.
existingSecret: ""

auth:
  # gateway: each request brings its own ScalePad key. env and oauth: all use the Secret's key.
  mode: gateway
  oauth:
    issuer: ""
    # The address at which clients reach /mcp.
    resource: ""
    # What a token's aud must hold, if that is not the resource.
    audience: ""
    # The issuer's own name for mcp:read, if it has another.
    scope: ""
    # For opaque tokens: this server's client id at the issuer's introspection endpoint.
    clientID: ""

server:
  surface: flat
  # Empty means all.
  domains: []
  # For env and oauth mode. A gateway sends the region with each request.
  region: us
  allowedOrigins: []
  logLevel: info
  callTimeoutSeconds: 50
  # How long a stopping pod goes on serving while the balancers learn that it is not ready.
  drainDelaySeconds: 10

# At least drainDelaySeconds + callTimeoutSeconds + 10, which is the longest that a stop takes.
terminationGracePeriodSeconds: 75

rateLimit:
  # Requests to ScalePad in any 5 s, per key.
  requests: 50
  # Required with more than one replica.
  #   redis:   the replicas share each key's allowance, through the Secret's MCP_REDIS_URL.
  #   nothing: each replica counts alone, so N replicas may send N times the allowance and draw 429s.
  across: ""

# Ignored when autoscaling is enabled.
replicaCount: 1

autoscaling:
  enabled: false
  minReplicas: 2
  maxReplicas: 6
  targetCPUUtilizationPercentage: 70

podDisruptionBudget:
  enabled: true
  maxUnavailable: 1

# The memory limit is in Mi or Gi. GOMEMLIMIT is set to half of it, because SQL runs outside Go's heap.
resources:
  requests:
    cpu: 250m
    memory: 256Mi
  limits:
    memory: 1Gi

# Tuning, telemetry and proxy variables only: values.schema.json lists the names.
# One that can hold a credential, such as OTEL_EXPORTER_OTLP_HEADERS, must use valueFrom.
extraEnv: []

service:
  port: 8080

ingress:
  enabled: false
  className: ""
  host: ""
  # Required when enabled, because keys, tokens and signatures travel in headers.
  tlsSecretName: ""
  annotations: {}

networkPolicy:
  enabled: true
  # Who may call /mcp: by default, the pods of this namespace. Add your gateway or ingress controller.
  clients:
    - podSelector: {}
  # Who may read /metrics. Add your Prometheus.
  scrapers:
    - podSelector: {}
  # TCP ports that the server may connect to, besides DNS: HTTPS, OTLP and Redis.
  egressPorts: [443, 4317, 4318, 6379]

# These two need the Prometheus Operator. Give them the labels that your Prometheus selects.
serviceMonitor:
  enabled: false
  interval: 30s
  labels: {}
prometheusRule:
  enabled: false
  labels: {}

# One ConfigMap per dashboard, labelled for Grafana's sidecar.
dashboards:
  enabled: false
  labels:
    grafana_dashboard: "1"

podAnnotations: {}
podLabels: {}
nodeSelector: {}
tolerations: []
affinity: {}
