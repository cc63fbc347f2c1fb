package query

import (
	"context"
	"fmt"
	"slices"

	"scalepad-mcp/internal/query/tables"
)

// addSnapshots says which days a history covers, so that a time without snapshots is not taken for one without changes.
func (e *Engine) addSnapshots(ctx context.Context, result *Result, named []*tables.Table) error {
	for _, extra := range e.extras {
		if extra.Snapshots == nil || !slices.Contains(named, extra.Table) {
			continue
		}
		days, err := extra.Snapshots(ctx)
		if err != nil || len(days) == 0 {
			return err
		}
		result.Snapshots = days
		result.Notes = append(result.Notes, fmt.Sprintf("%s knows nothing before its first snapshot, on %s, or since its latest, on %s.", extra.Table.Name, days[0], days[len(days)-1]))
	}
	return nil
}
