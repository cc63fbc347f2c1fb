package tables

import (
	"context"
	"iter"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// taskInitiativeLink links a task to its initiative, which may have been archived.
func taskInitiativeLink() *link {
	return &link{product: catalog.LifecycleManager, load: func(ctx context.Context, l *loading) (indexer, error) {
		var current, archived iter.Seq[*row]
		err := l.together(ctx, l.listInto(&current, initiativeList(), nil), l.listInto(&archived, archivedInitiativeList(), nil))
		return func(_ iter.Seq[*row], columns linked) finder {
			known := map[string][]any{}
			for _, initiatives := range []iter.Seq[*row]{current, archived} {
				for r := range initiatives {
					known[strings.Clone(r.text("id"))] = columns.of(r)
				}
			}
			return func(task *row) []any { return known[task.text("initiative_links.initiative_id")] }
		}, err
	}}
}
