package telemetry

import (
	"net/http"

	"scalepad-mcp/internal/fault"
)

// blame says who can mend an outcome. For credentials, that depends on who holds them.
func (op *Operation) blame(outcome fault.Kind) fault.Blame {
	switch {
	case outcome == fault.Unauthorized && op.t.holdsKey && op.keyRejected.Load():
		return fault.Server
	case outcome == fault.NotConfigured && op.hasKey:
		return fault.Caller // it asked for something that is optional, such as a token for standalone Quoter
	default:
		return outcome.Blame()
	}
}

// answered notes a status of ScalePad's. A 403 says nothing of the key: asking for the wrong thing draws one too.
func (op *Operation) answered(status int) {
	if status == http.StatusUnauthorized {
		op.keyRejected.Store(true)
	}
}
