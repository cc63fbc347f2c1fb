package httpserver

import (
	"fmt"
	"net/http"

	"scalepad-mcp/internal/telemetry"
	"scalepad-mcp/internal/value/jsonvalue"
)

// The codes of the JSON-RPC errors that the gate writes.
const (
	codeRefused      = -32000
	codeUnauthorized = -32001
	codeInternal     = -32603
)

// refusal is the gate's answer to a request that it turns away. Its message never quotes the request.
type refusal struct {
	reason    telemetry.Refusal
	status    int
	message   string
	challenge string // WWW-Authenticate
}

func newRefusal(reason telemetry.Refusal, status int, format string, args ...any) *refusal {
	return &refusal{reason: reason, status: status, message: fmt.Sprintf(format, args...)}
}

func (g *Gate) refuse(w http.ResponseWriter, r *http.Request, refused *refusal) {
	g.tel.Refused(r, refused.reason)
	code := codeRefused
	switch refused.status {
	case http.StatusUnauthorized:
		code = codeUnauthorized
	case http.StatusTooManyRequests, http.StatusServiceUnavailable:
		w.Header().Set("Retry-After", "1")
	}
	if refused.challenge != "" {
		w.Header().Set("WWW-Authenticate", refused.challenge)
	}
	writeError(w, refused.status, code, refused.message)
}

// writeError answers with a JSON-RPC error. It has no id, because the body has not been read and MCP forbids a null id.
func writeError(w http.ResponseWriter, status, code int, message string) {
	writeJSON(w, status, map[string]any{"jsonrpc": "2.0", "error": map[string]any{"code": code, "message": message}})
}

func writeJSON(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_, _ = w.Write(append(jsonvalue.Encode(body), '\n')) // fails only if the client has gone
}
