package main

import (
	"context"
	"crypto/rand"
	"net/http"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/sandbox/traffic"
	"scalepad-mcp/internal/serve/httpserver"
)

// playTraffic sends the demo's made-up traffic through a second listener in gateway mode, so that the demo's own needs no signature.
func (p *process) playTraffic(ctx context.Context, mcp http.Handler) error {
	listener, err := listenTCP("127.0.0.1:0")
	if err != nil {
		return err
	}
	gateway := *p.cfg
	gateway.HTTP.AuthMode, gateway.HTTP.SigningSecrets = config.AuthGateway, []config.Secret{config.NewSecret(rand.Text())}
	endpoint := httpserver.LocalURL(listener.Addr().String()) + httpserver.Endpoint
	go traffic.Run(ctx, traffic.Target{URL: endpoint, Secret: gateway.HTTP.SigningSecret(), Sandbox: p.sandbox})
	return httpserver.New(&gateway, p.tel, p.memory, mcp).Serve(ctx, listener)
}
