package call

import (
	"context"
	"time"

	"github.com/maypok86/otter/v2"

	"scalepad-mcp/internal/call/page"
	"scalepad-mcp/internal/memory"
	"scalepad-mcp/internal/value/jsonvalue"
)

// An oversized answer is cached while a caller follows its cursors. Fetching it again for each
// result would take time that grows with the square of its size.
const (
	walkLifetime = 5 * time.Minute
	// walkCost is the memory that a cached answer may take, as a multiple of its size: the answer, its selected records, and their joined text.
	walkCost = 3
)

type walkKey struct {
	tenant memory.Owner
	page   string
}

type walk struct {
	answer *page.Answer
	claim  *memory.Claim // parked, so the memory budget bounds the cache
}

func newWalkCache() *otter.Cache[walkKey, walk] {
	return otter.Must(&otter.Options[walkKey, walk]{
		ExpiryCalculator: otter.ExpiryWriting[walkKey, walk](walkLifetime),
		OnDeletion:       func(deleted otter.DeletionEvent[walkKey, walk]) { deleted.Value.claim.Release() },
	})
}

// resume answers a call whose cursor points into a page. The cursor's checksum says whether the cached page is the one that it came from.
func (e *Executor) resume(ctx context.Context, call *Call) (Result, error) {
	view, started := call.view, time.Now()
	key := walkKey{call.caller.Credentials.Fingerprint(), string(jsonvalue.Encode([]any{call.Key(), view.From.Upstream, view.From.PageSize, call.selected}))}
	if cached, found := e.walks().GetIfPresent(key); found {
		if text, err := view.Cut(cached.answer); err == nil {
			e.tel.NestedOperation(ctx, call.tool.Name, started, nil)
			return Result{Text: call.Notes().AddTo(text)}, nil
		}
	}
	response, err := e.Send(ctx, call)
	if err != nil {
		return Result{}, err
	}
	answer, err := view.Parse(response.Body)
	if err != nil {
		return Result{}, err
	}
	text, err := view.Cut(answer)
	if err != nil {
		return Result{}, err
	}
	if claim := e.Memory().Claim(key.tenant); claim.Grow(walkCost*len(response.Body)) == nil {
		e.walks().Set(key, walk{answer, claim})
		claim.Park(func() { e.walks().Invalidate(key) })
	}
	return Result{Text: call.Notes().AddTo(text)}, nil
}
