package query

import (
	"context"
	"maps"
	"slices"
	"strings"

	"scalepad-mcp/internal/fault"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/query/tables"
)

// seenValues holds, by table and column, values that occur in rows but are not declared, such as a PSA's own status.
// An empty entry means that such values exist, but loading them would take too long.
// They are looked for only after a value was refused, since that takes a pass over the whole table.
type seenValues map[[2]string][]string

func isUnknownValue(err error) bool {
	reason, _ := refusal.Of(err)
	return reason == refusal.Value
}

// withValues returns a copy of the session that also accepts these values in SQL.
func (s *Session) withValues(seen seenValues) *Session {
	wider := *s
	wider.seen = seenValues{}
	maps.Copy(wider.seen, s.seen)
	maps.Copy(wider.seen, seen)
	return &wider
}

// strayClients finds client names that are on records but not in the list of clients, such as a former client's.
// It loads only the tables that are known to have such names. For the others it reads the cache, so that a misspelt name is refused at once.
func (s *Session) strayClients(ctx context.Context, named []*tables.Table) (seenValues, error) {
	seen, request := seenValues{}, tables.Request{Columns: []string{tables.ClientColumn}}
	for _, table := range named {
		switch {
		case s.clientID != "" || !table.IsAboutClients() || s.engine.isExtra(table):
		case table.Strays:
			whole, err := s.tables.Load(ctx, table, request)
			if err != nil {
				return nil, fault.From(err).In("table %s", table.Name)
			}
			seen.add(table, tables.ClientColumn, whole)
		default:
			seen.add(table, tables.ClientColumn, s.tables.Cached(ctx, table, request))
		}
	}
	return seen, nil
}

// isUnknownClient reports whether a client's name is all that a statement was refused for.
func (s *Session) isUnknownClient(ctx context.Context, stmt *statement, sources []*source, refused error) bool {
	if !isUnknownValue(refused) {
		return false
	}
	declared := s.declarations(ctx, stmt.tables, sources, false)
	for _, table := range declared {
		for i := range table.Columns {
			table.Columns[i].Names = nil
		}
	}
	_, err := s.engine.sql.Plan(ctx, s.sqlCaller(ctx), declared, stmt.sql)
	return !isUnknownValue(err)
}

// unlistedValues finds the statuses and the like that are new to us, in the rows that the statement's filters left out.
func (s *Session) unlistedValues(ctx context.Context, stmt *statement) seenValues {
	seen := seenValues{}
	for _, table := range stmt.tables {
		use := stmt.uses[table.Name]
		columns := slices.DeleteFunc(slices.Clone(use.Columns), func(name string) bool { return !table.Column(name).Open || table.Column(name).Values == nil })
		if len(columns) == 0 || len(use.Filters) == 0 && s.clientID == "" || s.engine.isExtra(table) {
			continue
		}
		request := tables.Request{Columns: columns}
		whole := s.tables.Cached(ctx, table, request)
		if whole == nil && s.tables.IsQuick(ctx, table) {
			whole, _ = s.tables.Load(ctx, table, request) // if this fails, the refusal stands
		}
		for _, name := range columns {
			if seen.add(table, name, whole); whole == nil && s.tables.HasUnlisted(ctx, table, name) {
				seen[[2]string{table.Name, name}] = nil
			}
		}
	}
	return seen
}

func (v seenValues) add(table *tables.Table, column string, whole *tables.Loaded) {
	if whole == nil {
		return
	}
	distinct := map[string]bool{}
	for row := range whole.Rows([]string{column}) {
		if text, isText := row[0].(string); isText && !distinct[text] && !slices.Contains(table.Column(column).Values, text) {
			distinct[strings.Clone(text)] = true
		}
	}
	if len(distinct) > 0 {
		v[[2]string{table.Name, column}] = slices.Sorted(maps.Keys(distinct))
	}
}
