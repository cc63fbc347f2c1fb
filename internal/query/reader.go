package query

import (
	"context"
	"crypto/sha256"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/query/load"
)

// Reader loads whole reads for one tool call, through the cache. It is safe for concurrent use.
type Reader struct {
	engine *Engine
	caller access.Caller
	job    *load.Job
}

// Reader serves a tool that wants the records themselves, and no SQL. The caller must Close it.
func (e *Engine) Reader(caller access.Caller, progress Progress) *Reader {
	return e.open(caller, nil, false, progress)
}

// FreshReader is a Reader for a write's plan. It uses nothing that was loaded, or begun, before it was made.
func (e *Engine) FreshReader(caller access.Caller, progress Progress) *Reader {
	return e.begin(caller, load.Order{Freshness: load.Fresh, Progress: progress})
}

// open returns a Reader that carries on the last call with this key, if that ran out of time.
func (e *Engine) open(caller access.Caller, key []byte, refresh bool, progress Progress) *Reader {
	hash := sha256.Sum256(key)
	order := load.Order{Key: string(hash[:]), Progress: progress}
	if refresh {
		order.Freshness = load.Refresh
	}
	return e.begin(caller, order)
}

func (e *Engine) begin(caller access.Caller, order load.Order) *Reader {
	order.Tenant, order.Secret = caller.Credentials.Fingerprint(), secretOf(caller.Credentials)
	return &Reader{engine: e, caller: caller, job: e.cache.Begin(order)}
}

// Tenant returns the fingerprint of the caller's credentials.
func (r *Reader) Tenant() load.Tenant { return r.job.Tenant }

// Close ends the use of what was read.
func (r *Reader) Close() { r.job.End() }

// Read returns every record of a read, or an error. Scope and domain are checked before the cache is.
func (r *Reader) Read(ctx context.Context, tool string, arguments map[string]any) (*load.Set, error) {
	call, err := r.engine.exec.Source(ctx, r.caller, tool, arguments)
	if err != nil {
		return nil, err
	}
	return r.job.Load(ctx, r.describe(call))
}

// Loaded reports whether Read would answer at once, with no request.
func (r *Reader) Loaded(ctx context.Context, tool string, arguments map[string]any) bool {
	call, err := r.engine.exec.Source(ctx, r.caller, tool, arguments)
	return err == nil && r.job.Loaded(r.describe(call))
}

// Count returns ScalePad's count of a read's records, from one request. It is -1 where ScalePad gives none.
func (r *Reader) Count(ctx context.Context, tool string, arguments map[string]any) (int, error) {
	call, err := r.engine.exec.Source(ctx, r.caller, tool, arguments)
	if err != nil {
		return 0, err
	}
	page, err := r.engine.exec.Page(ctx, call.WithPageSize(1), "")
	return page.Total, err
}
