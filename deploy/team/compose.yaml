# One MSP's server for its own staff: bearer tokens, behind Traefik for TLS. docs/team.md is the guide.
name: scalepad-mcp-team

x-confined: &confined
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  scalepad-mcp:
    extends: { file: ../server.yaml, service: server }
    environment:
      AUTH_MODE: ${AUTH_MODE:-token}
      MCP_TOKENS_FILE: /tokens/tokens.json
      MCP_SURFACE: ${MCP_SURFACE:-compact}
      SCALEPAD_API_KEY: ${SCALEPAD_API_KEY:?put your ScalePad API key in .env}
      SCALEPAD_REGION:
      # Without it, a token that may not read Lifecycle Manager's settings would get UTC days, and so other answers.
      MCP_TIME_ZONE: ${MCP_TIME_ZONE:?put your time zone in .env, such as America/Chicago}
      QUOTER_CLIENT_ID:
      QUOTER_CLIENT_SECRET:
      MCP_STATE_DIR: /state
      MCP_SNAPSHOT_EVERY:
      # Used only with AUTH_MODE=oauth.
      MCP_OAUTH_RESOURCE: https://${MCP_HOST}/mcp
      MCP_OAUTH_ISSUER:
      MCP_OAUTH_AUDIENCE:
      MCP_OAUTH_SCOPE:
      MCP_OAUTH_CLIENT_ID:
      MCP_OAUTH_CLIENT_SECRET:
    volumes:
      # The folder, not the file: a change replaces the file, which a mount of the file alone would not show.
      - tokens:/tokens:ro
      - state:/state
    # The host's journal keeps the audit log when an upgrade replaces the container. Docker's own log goes with it.
    logging: { driver: "${LOG_DRIVER:-journald}" }

  # docker compose run --rm token add NAME
  token:
    <<: *confined
    profiles: [tools]
    build: ../..
    entrypoint: [/scalepad-mcp, token]
    user: "0:0" # a new volume belongs to root
    network_mode: none
    environment:
      MCP_TOKENS_FILE: /tokens/tokens.json
    volumes:
      - tokens:/tokens
    logging: { driver: none } # it prints the token

  proxy:
    <<: *confined
    image: traefik:v3.7.1
    command:
      - --global.checkNewVersion=false
      - --global.sendAnonymousUsage=false
      - --entryPoints.https.address=:8443
      - --providers.file.filename=/etc/scalepad-mcp/routes.yaml
      - --certificatesResolvers.acme.acme.caServer=${ACME_SERVER:-https://acme-v02.api.letsencrypt.org/directory}
      - --certificatesResolvers.acme.acme.storage=/acme/certificates.json
      - --certificatesResolvers.acme.acme.tlsChallenge=true
    environment:
      MCP_HOST: ${MCP_HOST:?put this host's DNS name in .env, such as scalepad.example.com}
      OWN_CERTIFICATE: ${OWN_CERTIFICATE:-}
      UPSTREAM: http://scalepad-mcp:8080
    cap_add: [DAC_OVERRIDE] # to read a certificate's key that belongs to your user
    ports:
      - 443:8443
    volumes:
      - ./routes.yaml:/etc/scalepad-mcp/routes.yaml:ro
      - ./certs:/certs:ro
      - acme:/acme
    logging: { driver: local } # Docker's default log grows without bound
    restart: unless-stopped

volumes:
  tokens:
  state:
  acme:
