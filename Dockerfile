FROM --platform=$BUILDPLATFORM golang:1.26.8-alpine AS build
ARG TARGETOS TARGETARCH
ARG VERSION=dev
WORKDIR /src
COPY . .
RUN --mount=type=cache,target=/go/pkg/mod --mount=type=cache,target=/root/.cache/go-build \
    CGO_ENABLED=0 go run ./internal/dev/notices THIRD_PARTY_NOTICES.txt $TARGETOS && \
    CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH \
    go build -trimpath -ldflags "-s -w -X main.version=$VERSION" -o scalepad-mcp ./cmd/scalepad-mcp && \
    mkdir state

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/ca-certificates.crt
COPY --from=build /src/LICENSE /LICENSE
COPY --from=build /src/THIRD_PARTY_NOTICES.txt /THIRD_PARTY_NOTICES.txt
COPY --from=build /src/scalepad-mcp /scalepad-mcp
# A new volume that is mounted here takes this owner, so the server can keep its history in it.
COPY --from=build --chown=65532:65532 /src/state /state
# Numeric, so that Kubernetes can verify runAsNonRoot.
USER 65532:65532
# With these, the server exits unless it is given a real CONDUIT_S2S_SECRET.
ENV MCP_TRANSPORT=http MCP_HTTP_HOST=0.0.0.0 AUTH_MODE=gateway
EXPOSE 8080
HEALTHCHECK --interval=15s --timeout=5s --start-period=5s CMD ["/scalepad-mcp", "healthcheck"]
ENTRYPOINT ["/scalepad-mcp"]
