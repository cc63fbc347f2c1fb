package query

import (
	"slices"

	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/sqldb/typed"
	"scalepad-mcp/internal/query/tables"
)

// sqlNull says how SQL should take a column's nulls.
func sqlNull(column tables.Column) sqldb.Null {
	switch {
	case column.Null == tables.Never:
		return typed.Never
	case column.Null == tables.Endless:
		return typed.Endless
	case column.Null == tables.Untold:
		return typed.Unknown
	case column.Type == tables.Text || column.Type == tables.ID:
		return typed.Blank
	case column.Null == tables.NotApplicable && column.Type == tables.Boolean:
		return typed.Undecided
	case column.Null == tables.NotApplicable:
		return typed.Ignored
	}
	return typed.Unknown
}

// declareNulls says how SQL should take a source's nulls. Nothing tells what they stand for, so a number or date could be any.
func declareNulls(columns []sqldb.Column) {
	for i := range columns {
		switch column := &columns[i]; column.Type {
		case typed.Text, typed.ID:
			column.Null = typed.Blank
		case typed.JSON:
		default:
			column.Null = typed.Unknown
		}
	}
}

// sqlGaps returns the gaps that touch only some clients.
func sqlGaps(gaps []tables.Gap) (declared []sqldb.Gap) {
	for _, gap := range gaps {
		next := sqldb.Gap{Columns: gap.Columns}
		for _, client := range gap.Clients {
			next.Clients = append(next.Clients, sqldb.Client{ID: client.ID, Name: client.Name})
		}
		if next.Clients != nil {
			declared = append(declared, next)
		}
	}
	return declared
}

// touchedGaps keeps the clients that a statement is about. Touched has their names for each of sqlGaps.
func touchedGaps(gaps []tables.Gap, touched [][]string) (kept []tables.Gap) {
	for _, gap := range gaps {
		if len(gap.Clients) > 0 && len(touched) > 0 {
			names := touched[0]
			touched = touched[1:]
			gap.Clients = slices.DeleteFunc(slices.Clone(gap.Clients), func(client *tables.Client) bool { return !slices.Contains(names, client.Name) })
			if len(gap.Clients) == 0 {
				continue
			}
		}
		kept = append(kept, gap)
	}
	return kept
}
