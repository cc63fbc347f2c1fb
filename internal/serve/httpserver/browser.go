package httpserver

import (
	"net/http"
	"net/url"
	"slices"

	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/telemetry"
)

// checkBrowser keeps foreign web pages out, and lets the allowed ones read the answer.
func (g *Gate) checkBrowser(w http.ResponseWriter, r *http.Request) *refusal {
	// With no signature or token, a page could reach us by pointing its own host name at 127.0.0.1 (DNS rebinding).
	// Otherwise any Host is accepted, since a gateway on the same machine passes on the public one.
	if g.cfg.HTTP.IsOpen() && !config.IsLoopback((&url.URL{Host: r.Host}).Hostname()) {
		return newRefusal(telemetry.BadHost, http.StatusForbidden, "Without a signing secret, the server answers only as localhost or 127.0.0.1.")
	}
	origins := r.Header["Origin"]
	if len(origins) == 0 {
		return nil
	}
	if len(origins) > 1 || !g.allowsOrigin(origins[0]) {
		return newRefusal(telemetry.BadOrigin, http.StatusForbidden, "This Origin is neither loopback nor in MCP_ALLOWED_ORIGINS.")
	}
	w.Header().Set("Access-Control-Allow-Origin", origins[0])
	w.Header().Set("Access-Control-Expose-Headers", "WWW-Authenticate, Retry-After")
	w.Header().Add("Vary", "Origin")
	return nil
}

func (g *Gate) allowsOrigin(origin string) bool {
	if slices.Contains(g.cfg.HTTP.AllowedOrigins, origin) {
		return true
	}
	address, err := url.Parse(origin)
	return err == nil && (address.Scheme == "http" || address.Scheme == "https") && config.IsLoopback(address.Hostname())
}

func isPreflight(r *http.Request) bool {
	return r.Method == http.MethodOptions && r.Header.Get("Origin") != ""
}

// answerPreflight needs no signature or token, as a browser sends none with it.
func answerPreflight(w http.ResponseWriter, r *http.Request) {
	// GET and DELETE are let through to their 405, which 2025-era clients expect to read.
	w.Header().Set("Access-Control-Allow-Methods", "POST, GET, DELETE")
	w.Header().Set("Access-Control-Allow-Headers", r.Header.Get("Access-Control-Request-Headers"))
	w.Header().Set("Access-Control-Max-Age", "600")
	w.WriteHeader(http.StatusNoContent)
}
