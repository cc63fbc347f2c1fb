package telemetry

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"
)

// audit writes the one line of a tool call, whatever the log level. Other methods get theirs at debug level.
func (op *Operation) audit(end ending) {
	handler, level, message, wanted := op.t.log.Handler(), slog.LevelInfo, "call", op.t.audits
	if !op.isCall() {
		level, message, wanted = slog.LevelDebug, "message", handler.Enabled(op.ctx, slog.LevelDebug)
	}
	if !wanted {
		return
	}
	fields := make(auditFields, 0, 28)
	if op.isCall() {
		fields = append(fields, slog.String("tool", op.tool.name), slog.String("effect", op.tool.effect), slog.Int("result_bytes", end.resultBytes))
	} else {
		fields = append(fields, slog.String("method", op.method))
	}
	fields = append(fields,
		slog.String("outcome", string(end.outcome)), slog.String("blame", string(end.blame)),
		slog.Int64("duration_ms", end.elapsed.Milliseconds()), slog.String("era", op.era), slog.String("tenant", op.tenant))
	fields = fields.text("user", op.user).text("subject", op.subject).text("client_program", op.program).
		text("prompt", op.prompt).text("arguments_hash", op.argumentsHash)
	if end.target != op.tool.name {
		fields = fields.text("target", end.target)
	}
	if end.run >= loopLength {
		fields = append(fields, slog.Int("repeated", end.run))
	}
	// Going straight to the handler skips the level, and the logger's search for a source position, which is never printed.
	record := slog.NewRecord(op.started.Add(end.elapsed), level, message, 0)
	record.AddAttrs(op.tally.appendTo(fields)...)
	_ = handler.Handle(op.ctx, record) // a line that is lost is counted where it is dropped
}

type auditFields []slog.Attr

// text adds a field unless it is empty.
func (f auditFields) text(key, value string) auditFields {
	if value == "" {
		return f
	}
	return append(f, slog.String(key, value))
}

// tally gathers what happened during one operation, from all its goroutines, for its audit line.
type tally struct {
	mu             sync.Mutex
	requests       int
	upstreamStatus int // of the request that failed the call, or else of the last one
	waited         time.Duration
	peakUsage      int // percent of the key's rate limit
	nested         map[string]int
	tables         []string
	confirmation   string
	writeID        string
	sqlRefusal     string
	cause          string
}

func (t *tally) change(change func(*tally)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	change(t)
}

// note changes the tally of the operation that ctx belongs to, if there is one.
func note(ctx context.Context, change func(*tally)) {
	if op := operationOf(ctx); op != nil {
		op.tally.change(change)
	}
}

func (t *tally) appendTo(fields auditFields) auditFields {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.requests > 0 || t.waited > 0 {
		fields = append(fields, slog.Int("requests", t.requests), slog.Int("rate_limit_percent", t.peakUsage))
	}
	if t.waited > 0 {
		fields = append(fields, slog.Int64("rate_limit_wait_ms", t.waited.Milliseconds()))
	}
	if t.upstreamStatus != 0 {
		fields = append(fields, slog.Int("upstream_status", t.upstreamStatus))
	}
	if t.tables != nil {
		fields = append(fields, slog.Any("tables", slices.Clone(t.tables)))
	}
	if t.nested != nil {
		fields = append(fields, slog.Any("operations", maps.Clone(t.nested)))
	}
	return fields.text("confirmation", t.confirmation).text("write_id", t.writeID).text("sql_refusal", t.sqlRefusal).text("cause", t.cause)
}
