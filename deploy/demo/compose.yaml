# The server on its fictional ScalePad, under synthetic traffic, with metrics, alerts, traces and dashboards:
#
#   docker compose -f deploy/demo/compose.yaml up --build
#
# Then open http://127.0.0.1:3000. Nothing asks for a password, so every port is on loopback.
name: scalepad-mcp-demo

x-confined: &confined
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  scalepad-mcp:
    <<: *confined
    build: ../..
    command: [demo, --traffic]
    environment:
      MCP_METRICS_ADDR: 127.0.0.1:9464
      OTEL_EXPORTER_OTLP_TRACES_ENDPOINT: http://tempo:4318/v1/traces
    # The demo checks no signature and so listens only on loopback. Prometheus scrapes it by sharing that loopback.
    network_mode: service:prometheus
    read_only: true
    depends_on: [tempo]

  prometheus:
    <<: *confined
    image: prom/prometheus:v3.5.0
    command:
      - --config.file=/etc/scalepad-mcp/demo/prometheus.yaml
      - --storage.tsdb.path=/prometheus
      - --enable-feature=exemplar-storage
    volumes:
      - ./prometheus.yaml:/etc/scalepad-mcp/demo/prometheus.yaml:ro
      - ../prometheus:/etc/scalepad-mcp/prometheus:ro
    ports:
      - 127.0.0.1:9090:9090

  tempo:
    <<: *confined
    image: grafana/tempo:2.9.5
    command: [-config.file=/etc/tempo.yaml]
    volumes:
      - ./tempo.yaml:/etc/tempo.yaml:ro

  grafana:
    <<: *confined
    image: grafana/grafana:12.3.1
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      # An exemplar opens its trace in Explore, which a viewer may not use.
      GF_AUTH_ANONYMOUS_ORG_ROLE: Editor
      GF_AUTH_DISABLE_LOGIN_FORM: "true"
      GF_SECURITY_DISABLE_INITIAL_ADMIN_CREATION: "true"
      GF_ANALYTICS_REPORTING_ENABLED: "false"
    volumes:
      - ./grafana/datasources.yaml:/etc/grafana/provisioning/datasources/scalepad-mcp.yaml:ro
      - ./grafana/dashboards.yaml:/etc/grafana/provisioning/dashboards/scalepad-mcp.yaml:ro
      - ../../dashboards:/etc/scalepad-mcp/dashboards:ro
    ports:
      - 127.0.0.1:3000:3000
    depends_on: [prometheus, tempo]
