package telemetry

import (
	"net/http"

	"scalepad-mcp/internal/fault"
)

// blame says who can fix an outcome. For a credential error, that is whoever supplied the credentials.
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

// answered records a status from ScalePad. Only a 401 shows that the key is bad: a good key gets a 403 for something that it may not read.
func (op *Operation) answered(status int) {
	if status == http.StatusUnauthorized {
		op.keyRejected.Store(true)
	}
}
