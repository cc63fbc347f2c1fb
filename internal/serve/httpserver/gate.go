// Package httpserver listens for HTTP, and decides which requests reach the MCP handler, and as whom.
package httpserver

import (
	"net/http"
	"sync/atomic"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/access/tokens"
	"scalepad-mcp/internal/config"
	"scalepad-mcp/internal/telemetry"
)

// Endpoint is the one path that speaks MCP.
const Endpoint = "/mcp"

// Gate is the handler of the public listener.
type Gate struct {
	cfg      *config.Config
	tel      *telemetry.Telemetry
	mcp      http.Handler
	signIn   *signIn          // nil outside oauth mode
	tokens   *tokens.Verifier // nil outside token mode
	inFlight *inFlight
	draining atomic.Bool
}

// NewGate guards mcp, which finds each request's access.Caller in its context.
func NewGate(cfg *config.Config, tel *telemetry.Telemetry, mcp http.Handler) *Gate {
	gate := &Gate{cfg: cfg, tel: tel, mcp: mcp, inFlight: newInFlight(cfg.HTTP)}
	if cfg.HTTP.AuthMode == config.AuthOAuth {
		gate.signIn = newSignIn(cfg.HTTP.OAuth, tel.Logger())
	}
	if cfg.HTTP.AuthMode == config.AuthToken {
		gate.tokens = tokens.NewVerifier(cfg.HTTP.TokensFile, tel.Logger())
	}
	return gate
}

func (g *Gate) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	defer g.recoverPanic(w, r)
	if g.draining.Load() {
		// Closing an idle connection ourselves could cut off a request that is already on its way.
		w.Header().Set("Connection", "close")
	}
	switch path := r.URL.Path; {
	case path == Endpoint || path == Endpoint+"/":
		if refused := g.serveMCP(w, r); refused != nil {
			g.refuse(w, r, refused)
		}
	case path == "/health" || path == "/healthz":
		g.serveHealth(w)
	case path == "/readyz":
		g.serveReadiness(w)
	case g.signIn != nil && g.signIn.publishes(path):
		g.signIn.metadata.ServeHTTP(w, r)
	default:
		g.tel.Refused(r, telemetry.UnknownPath)
		writeJSON(w, http.StatusNotFound, map[string]string{"error": "not found", "endpoint": Endpoint})
	}
}

// serveMCP runs the checks in order. ScalePad credentials are read only after authentication, and the body only after every check.
func (g *Gate) serveMCP(w http.ResponseWriter, r *http.Request) *refusal {
	if refused := g.checkBrowser(w, r); refused != nil {
		return refused
	}
	if isPreflight(r) {
		answerPreflight(w, r)
		return nil
	}
	if refused := g.checkSignature(r); refused != nil {
		return refused
	}
	user := g.nameSender(r)
	granted, refused := g.checkToken(r)
	if refused != nil {
		return refused
	}
	caller, refused := g.bindCaller(r.Header, granted)
	if refused != nil {
		return refused
	}
	caller.NamedUser = user
	r = r.WithContext(access.NewContext(r.Context(), caller))
	if refused := g.limitBody(w, r); refused != nil {
		return refused
	}
	if refused := g.inFlight.enter(caller); refused != nil {
		return refused
	}
	defer g.inFlight.leave(caller)
	g.mcp.ServeHTTP(w, r)
	return nil
}

// recoverPanic replaces net/http's own recovery, which would log the panic's value. That value may quote a caller.
func (g *Gate) recoverPanic(w http.ResponseWriter, r *http.Request) {
	if recover() != nil {
		g.tel.Panicked(r.Context())
		writeError(w, http.StatusInternalServerError, codeInternal, "The server failed unexpectedly.")
	}
}
