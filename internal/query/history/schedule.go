package history

import (
	"context"
	"database/sql"
	"log/slog"
	"maps"
	"slices"
	"time"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/fault"
)

// checkInterval is how often the schedule looks at the file, and so how soon a snapshot that failed is tried again.
// One long timer would not do: it stands still while a laptop sleeps, and misses other processes' snapshots.
const checkInterval = 15 * time.Minute

// Keep takes a snapshot whenever the newest is older than every, until ctx ends.
func (h *History) Keep(ctx context.Context, caller access.Caller, every time.Duration, log *slog.Logger) {
	for ctx.Err() == nil {
		var summary *Summary
		err := h.engine.Contain(ctx, func() (err error) {
			summary, err = h.snapshotIfDue(ctx, caller, every)
			return err
		})
		switch {
		case err != nil && ctx.Err() == nil:
			log.Warn("the snapshot failed; `scalepad-mcp snapshot` shows why", "outcome", fault.KindOf(err), "cause", fault.Cause(err))
		case err == nil && summary != nil:
			log.Info("took a snapshot", "records", summary.Records, "failed_tables", slices.Sorted(maps.Keys(summary.Failed)),
				"partial_tables", slices.Sorted(maps.Keys(summary.Partial)))
		}
		select {
		case <-ctx.Done():
		case <-time.After(checkInterval):
		}
	}
}

func (h *History) snapshotIfDue(ctx context.Context, caller access.Caller, every time.Duration) (*Summary, error) {
	var newest time.Time
	err := h.withFile(ctx, func(db *sql.DB) (err error) {
		newest, err = latest(ctx, db)
		return err
	})
	// Half a check early, so that snapshots do not slip a little later each time.
	if err != nil || time.Since(newest).Abs() < every-checkInterval/2 {
		return nil, err
	}
	return h.Snapshot(ctx, caller, nil)
}
