# The server behind a gateway on the same host. Each request brings its own ScalePad key.
# There is no env_file, and no credential is named below, so a key in .env stays out of the container.
name: scalepad-mcp

services:
  scalepad-mcp:
    build: .
    environment:
      AUTH_MODE: gateway
      CONDUIT_S2S_SECRET: ${CONDUIT_S2S_SECRET:?set it to the gateway's signing secret, or make one with openssl rand -hex 32}
      CONDUIT_S2S_SECRET_PREVIOUS: ${CONDUIT_S2S_SECRET_PREVIOUS:-}
      MCP_ALLOWED_ORIGINS: ${MCP_ALLOWED_ORIGINS:-}
      MCP_DOMAINS: ${MCP_DOMAINS:-}
      MCP_SURFACE: ${MCP_SURFACE:-}
      MCP_REDIS_URL: ${MCP_REDIS_URL:-}
      # Not published: only containers on this project's network can scrape it.
      MCP_METRICS_ADDR: 0.0.0.0:9464
      LOG_LEVEL: ${LOG_LEVEL:-}
      OTEL_EXPORTER_OTLP_ENDPOINT: ${OTEL_EXPORTER_OTLP_ENDPOINT:-}
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: ${OTEL_EXPORTER_OTLP_TRACES_ENDPOINT:-}
      GOMEMLIMIT: 512MiB # half of mem_limit, because SQL runs outside Go's heap
    ports:
      - 127.0.0.1:8080:8080
    mem_limit: 1g
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    # A stop may take 60 s, for a whole call and the telemetry, and Compose would wait only 10.
    stop_grace_period: 65s
    restart: unless-stopped
