package history

import (
	"cmp"
	"context"
	"time"

	"scalepad-mcp/internal/query/tables"
	"scalepad-mcp/internal/value/jsonvalue"
	"scalepad-mcp/internal/value/names"
)

// selection is SQL to add to selectChanges, so that the changes which cannot matter to a query stay in the file.
type selection struct {
	conditions string
	arguments  []any
}

func (s *selection) add(condition string, argument any) {
	s.conditions, s.arguments = s.conditions+" AND "+condition, append(s.arguments, argument)
}

// selectionOf may select more than the filters allow, as the query applies them again.
func selectionOf(ctx context.Context, db querier, filters []tables.Filter, listed clientNames) (wanted selection, _ error) {
	for _, filter := range filters {
		switch filter.Column {
		case "seen_on":
			if !filter.From.IsZero() {
				wanted.add("c.snapshot IN (SELECT id FROM snapshots WHERE seen_on >= ?)", filter.From.Format(time.DateOnly))
			}
			if !filter.To.IsZero() {
				wanted.add("c.snapshot IN (SELECT id FROM snapshots WHERE seen_on <= ?)", filter.To.Format(time.DateOnly))
			}
		case tables.ClientIDColumn, tables.ClientColumn, "table_name", "record_id":
			ids, err := recordsWith(ctx, db, filter, listed)
			if err != nil {
				return wanted, err
			}
			if ids != nil {
				wanted.add("c.record IN (SELECT value FROM json_each(?))", string(jsonvalue.Encode(ids)))
			}
		}
	}
	return wanted, nil
}

// recordsWith returns the ids of the stored records that pass a filter, or nil to select them all.
// It compares them here, as a query's text matches through names.Fold.
func recordsWith(ctx context.Context, db querier, filter tables.Filter, listed clientNames) ([]int64, error) {
	if len(filter.OneOf) == 0 {
		return nil, nil
	}
	isWanted, isFound := map[string]bool{}, map[string]bool{}
	for _, value := range filter.OneOf {
		isWanted[names.Fold(value)] = true
	}
	ids := []int64{}
	var id int64
	var clientID, value string
	column := "r." + filter.Column
	if filter.Column == tables.ClientColumn {
		column = "coalesce(own.client, r.client)"
	}
	statement := "SELECT r.id, r.client_id, " + column + " FROM records r " + joinOwnClient
	err := eachRow(ctx, db, statement, nil, []any{&id, &clientID, &value}, func() error {
		if filter.Column == tables.ClientColumn {
			value = cmp.Or(listed[clientID], value)
		}
		if folded := names.Fold(value); isWanted[folded] {
			ids, isFound[folded] = append(ids, id), true
		}
		return nil
	})
	if filter.Column == tables.ClientColumn && len(isFound) < len(isWanted) {
		return nil, err // SQL needs the other rows to say which clients a part of a name could mean
	}
	return ids, err
}
