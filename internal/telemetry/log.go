package telemetry

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"hash"
	"io"
	"log/slog"
	"sync"

	"scalepad-mcp/internal/config"
)

// traceHandler adds the trace id to each line that is logged within a span.
type traceHandler struct{ slog.Handler }

func (h traceHandler) Handle(ctx context.Context, record slog.Record) error {
	if id := TraceID(ctx); id != "" {
		record.AddAttrs(slog.String("trace_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h traceHandler) WithAttrs(attrs []slog.Attr) slog.Handler {
	return traceHandler{h.Handler.WithAttrs(attrs)}
}

func (h traceHandler) WithGroup(name string) slog.Handler {
	return traceHandler{h.Handler.WithGroup(name)}
}

// tenantHasher names a ScalePad key without revealing it.
type tenantHasher struct{ macs sync.Pool }

func newTenantHasher(secret config.Secret) *tenantHasher {
	key := secret.Reveal()
	if key == "" {
		key = rand.Text()
	}
	return &tenantHasher{sync.Pool{New: func() any { return hmac.New(sha256.New, []byte(key)) }}}
}

func (h *tenantHasher) name(apiKey config.Secret) string {
	if !apiKey.IsSet() {
		return "none"
	}
	mac := h.macs.Get().(hash.Hash)
	defer h.macs.Put(mac)
	mac.Reset()
	// The prefix keeps a key such as "t=123" from putting part of a gateway signature in the log.
	_, _ = io.WriteString(mac, "tenant:"+apiKey.Reveal())
	return hex.EncodeToString(mac.Sum(nil)[:8])
}
