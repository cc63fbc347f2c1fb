package httpserver

import (
	"net/http"

	"scalepad-mcp/internal/config"
)

type health struct {
	Status    string           `json:"status"`
	Name      string           `json:"name"`
	Transport config.Transport `json:"transport"`
	AuthMode  config.AuthMode  `json:"authMode"`
}

func (g *Gate) serveHealth(w http.ResponseWriter) { g.report(w, http.StatusOK, "ok") }

// serveReadiness never asks ScalePad or the issuer: their outage would take every replica out at once.
func (g *Gate) serveReadiness(w http.ResponseWriter) {
	switch {
	case g.draining.Load():
		g.report(w, http.StatusServiceUnavailable, "draining")
	case g.cfg.HTTP.AuthMode != config.AuthGateway && !g.cfg.APIKey.IsSet():
		g.report(w, http.StatusServiceUnavailable, "SCALEPAD_API_KEY is not set")
	default:
		g.report(w, http.StatusOK, "ok")
	}
}

func (g *Gate) report(w http.ResponseWriter, code int, status string) {
	writeJSON(w, code, health{Status: status, Name: "scalepad-mcp", Transport: config.TransportHTTP, AuthMode: g.cfg.HTTP.AuthMode})
}
