package record

import (
	"context"
	"slices"

	"github.com/tidwall/gjson"

	"scalepad-mcp/internal/fault"
)

// archivable holds the kinds whose own read does not show that a record is archived. Only a filter of their list does.
var archivable = []string{"initiative", "goal"}

// IsArchived reports whether the record with this id is in its client's list of archived ones.
func (r *Reader) IsArchived(ctx context.Context, id string, current Record) (found bool, err error) {
	kind := current.kind
	if kind == nil || kind.All == nil || !slices.Contains(archivable, kind.Noun) {
		return false, nil
	}
	filter := map[string]any{"is_archived": true}
	if client := current.Get(kind.ClientID).String(); client != "" {
		filter["client.id"] = client
	}
	arguments := Ref{}.fill(kind.All.Arguments)
	arguments["filter"] = filter
	if err := r.scan(ctx, kind.All, arguments, maxListPages, func(row gjson.Result) bool {
		found = row.Get(kind.All.Key).String() == id
		return !found
	}); err != nil {
		return false, fault.From(err).In("reading whether it is archived")
	}
	return found, nil
}
