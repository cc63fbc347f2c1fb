package telemetry

import (
	"context"
	"slices"
	"time"

	"scalepad-mcp/internal/fault"
)

// Confirmation counts a step in asking the user before a write. Report it between Start and End.
func (t *Telemetry) Confirmation(ctx context.Context, step Confirmation) {
	t.metrics.confirmations.Add(ctx, 1, t.series.by(resultKey, step.String())...)
	note(ctx, func(tally *tally) { tally.confirmation = step.String() })
}

// WriteRecorded puts a write's id in the call's audit line. Pass the journal's own id, never text from the caller.
func (t *Telemetry) WriteRecorded(ctx context.Context, writeID string) {
	note(ctx, func(tally *tally) { tally.writeID = writeID })
}

// TableRead records that the call reads a table, from ScalePad or from the cache. Pass the table's name or, for a source,
// its tool's name. Call it before loading, so that a failure is counted under the table too.
// A query's result size and mistakes are counted under the first table that it reports.
func (t *Telemetry) TableRead(ctx context.Context, name string) {
	name = t.allowed().table(name)
	note(ctx, func(tally *tally) {
		if !slices.Contains(tally.tables, name) {
			tally.tables = append(tally.tables, name)
		}
	})
}

// Searched counts a search, given how many tools, tables and recipes it found.
func (t *Telemetry) Searched(ctx context.Context, hits int) {
	result := searchFound
	if hits == 0 {
		result = searchEmpty
	}
	t.metrics.searches.Add(ctx, 1, t.series.by(resultKey, result)...)
}

// The results of a search.
const (
	searchFound = "found"
	searchEmpty = "nothing"
)

// SQLRefused counts a query whose SQL was refused or stopped.
func (t *Telemetry) SQLRefused(ctx context.Context, reason SQLRefusal) {
	t.metrics.sqlRefusals.Add(ctx, 1, t.series.by(reasonKey, reason.String())...)
	note(ctx, func(tally *tally) { tally.sqlRefusal = reason.String() })
}

// SQLWaited reports how long a query waited for its turn to run SQL. Report every query, also one that did not wait or gave up.
func (t *Telemetry) SQLWaited(ctx context.Context, waited time.Duration) {
	t.metrics.sqlWaits.Record(ctx, waited.Seconds())
	if op := operationOf(ctx); op != nil {
		t.byTenant.add(op.tenant, t.byTenant.sqlWaits, "", waited.Seconds())
	}
}

// CacheLookup counts one lookup of a query's source.
func (t *Telemetry) CacheLookup(ctx context.Context, use CacheUse) {
	t.metrics.cache.Add(ctx, 1, t.series.by(resultKey, use.String())...)
}

// CacheStoreUp says whether the store behind MCP_CACHE_URL answers. Never call it without that setting. It logs nothing.
func (t *Telemetry) CacheStoreUp(up bool) {
	t.metrics.cacheStoreUp.Record(context.Background(), oneIf(up))
}

// StartBackgroundLoad reports a load that goes on after its last caller has left. Call the returned function once, when it stops.
// Run every load under context.WithoutCancel of its call's context, so that its requests count for the right tenant.
func (t *Telemetry) StartBackgroundLoad(ctx context.Context) (end func(error)) {
	t.metrics.backgroundLoadsRunning.Add(ctx, 1)
	return func(err error) {
		t.metrics.backgroundLoadsRunning.Add(ctx, -1)
		t.metrics.backgroundLoads.Add(ctx, 1, t.series.by(outcomeKey, string(fault.KindOf(err)))...)
	}
}

// WatchMemoryBudget reports the memory budget. Each scrape or export calls used, which must not block.
func (t *Telemetry) WatchMemoryBudget(limit int64, used func() int64) {
	t.metrics.memoryLimit.Record(context.Background(), limit)
	t.metrics.observe(t.metrics.memoryUsed, used)
}

// MemoryRefused counts a reservation that the memory budget had no room for.
func (t *Telemetry) MemoryRefused(ctx context.Context) {
	t.metrics.memoryRefusals.Add(ctx, 1)
}
