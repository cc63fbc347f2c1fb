package query

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"strings"
	"sync"

	"scalepad-mcp/internal/access"
	"scalepad-mcp/internal/query/sqldb"
	"scalepad-mcp/internal/query/tables"
)

func (e *Engine) isExtra(table *tables.Table) bool {
	return slices.ContainsFunc(e.extras, func(extra Extra) bool { return extra.Table == table })
}

// loadTable loads what a statement uses of a table, with only the rows that this session may see.
func (s *Session) loadTable(ctx context.Context, table *tables.Table, use sqldb.Use) (*tables.Loaded, error) {
	request := tables.Request{Columns: slices.Clone(use.Columns), ForOutsiders: s.outsiders}
	var withheld []tables.Mark
	if s.outsiders {
		withheld = table.Withheld()
	}
	for _, mark := range withheld {
		request.Columns = append(request.Columns, mark.Column)
	}
	request.CountsNulls = s.explains
	isNarrowed := s.clientID != "" && table.IsAboutClients()
	if !isNarrowed {
		request.Limit = use.Limit
	} else {
		request.Columns = append(request.Columns, tables.ClientIDColumn)
		if s.sweep == nil {
			request.Filters = []tables.Filter{{Column: tables.ClientIDColumn, OneOf: []string{s.clientID}}}
		}
	}
	for _, filter := range use.Filters {
		request.Filters = append(request.Filters, tables.Filter{Column: filter.Column, OneOf: filter.Values, From: filter.From, To: filter.To})
	}
	if slices.ContainsFunc(use.Columns, func(name string) bool { return table.Column(name).Type == tables.Money }) {
		request.Columns = append(request.Columns, tables.CurrencyColumn)
	}

	loaded, err := s.loadWhole(ctx, table, request)
	if err != nil {
		return nil, err
	}
	for _, mark := range withheld {
		keepOnly(loaded, mark.Column, "shared"+loaded.Columns[mark.Column], func(value any) bool { return value != mark.Value })
	}
	switch {
	case !isNarrowed:
	case s.sweep != nil && loaded.Version != "":
		s.sweep.narrow(table.Name, loaded, s.clientID)
		if loaded.Notes, err = s.clientsNotes(ctx, loaded); err != nil {
			return nil, err
		}
	default:
		keepOnly(loaded, tables.ClientIDColumn, s.clientID, func(value any) bool { return value == s.clientID })
	}
	if isNarrowed {
		loaded.Gaps = gapsOf(loaded.Gaps, s.clientID)
	}
	if s.outsiders {
		return loaded, s.checkHidden(ctx, table, use, loaded)
	}
	return loaded, nil
}

// clientsNotes returns what a table that was loaded for every client has to say about this session's client.
func (s *Session) clientsNotes(ctx context.Context, loaded *tables.Loaded) ([]string, error) {
	if loaded.NotesAbout == nil {
		return nil, nil
	}
	clients, err := s.Clients(ctx)
	if at := slices.IndexFunc(clients, func(client *tables.Client) bool { return client.ID == s.clientID }); at >= 0 {
		return loaded.NotesAbout(clients[at]), nil
	}
	return nil, err
}

func (s *Session) loadWhole(ctx context.Context, table *tables.Table, request tables.Request) (*tables.Loaded, error) {
	if !s.engine.isExtra(table) {
		return s.tables.Load(ctx, table, request)
	}
	extra := s.engine.extras[slices.IndexFunc(s.engine.extras, func(extra Extra) bool { return extra.Table == table })]
	open, version := extra.Open, ""
	if s.sweep != nil && s.clientID != "" && table.IsAboutClients() {
		open, version = s.sweep.opener(extra), fmt.Sprintf("swept %q", request.Filters)
	}
	rows, err := open(ctx, s.caller, request.Filters)
	return &tables.Loaded{Version: version, Rows: func(columns []string) iter.Seq[[]any] {
		places := make([]int, len(columns))
		for i, name := range columns {
			places[i] = slices.IndexFunc(table.Columns, func(column tables.Column) bool { return column.Name == name })
		}
		return func(yield func([]any) bool) {
			picked := make([]any, len(columns))
			for row := range rows {
				for i, place := range places {
					picked[i] = row[place]
				}
				if !yield(picked) {
					return
				}
			}
		}
	}}, err
}

// keepOnly drops the rows whose value in a column fails the test. The label is added to the version, so that
// the filtered rows are cached apart from the whole table.
func keepOnly(loaded *tables.Loaded, column, label string, keeps func(any) bool) {
	all := loaded.Rows
	if loaded.Version != "" {
		loaded.Version += " " + label
	}
	loaded.Rows = func(columns []string) iter.Seq[[]any] {
		read, tested := columns, slices.Index(columns, column)
		if tested < 0 { // a table fills a column only once, so it must not be named twice
			read, tested = slices.Concat(columns, []string{column}), len(columns)
		}
		return func(yield func([]any) bool) {
			for row := range all(read) {
				if keeps(row[tested]) && !yield(row[:len(columns)]) {
					return
				}
			}
		}
	}
}

// gapsOf keeps the gaps that touch one client, and names no other.
func gapsOf(all []tables.Gap, clientID string) (own []tables.Gap) {
	for _, gap := range all {
		at := slices.IndexFunc(gap.Clients, func(client *tables.Client) bool { return client.ID == clientID })
		if at >= 0 {
			gap.Clients = gap.Clients[at : at+1]
		}
		if at >= 0 || len(gap.Clients) == 0 {
			own = append(own, gap)
		}
	}
	return own
}

// sweep holds tables' rows by client, so that each is worked out once however many clients are asked about.
type sweep struct {
	mu     sync.Mutex
	tables map[string]map[any][][]any
	extras map[string][][]any
}

func newSweep() *sweep {
	return &sweep{tables: map[string]map[any][][]any{}, extras: map[string][][]any{}}
}

// opener returns an Open that reads the table only the first time that it gets the same filters.
func (w *sweep) opener(extra Extra) func(context.Context, access.Caller, []tables.Filter) (iter.Seq[[]any], error) {
	return func(ctx context.Context, caller access.Caller, filters []tables.Filter) (iter.Seq[[]any], error) {
		key := fmt.Sprintf("%s %q", extra.Table.Name, filters)
		w.mu.Lock()
		defer w.mu.Unlock()
		kept, isRead := w.extras[key]
		if !isRead {
			rows, err := extra.Open(ctx, caller, filters)
			if err != nil {
				return nil, err
			}
			for row := range rows {
				kept = append(kept, slices.Clone(row))
			}
			w.extras[key] = kept
		}
		return slices.Values(kept), nil
	}
}

// narrow leaves only one client's rows.
func (w *sweep) narrow(name string, loaded *tables.Loaded, clientID string) {
	all, version := loaded.Rows, loaded.Version
	loaded.Version = ""
	loaded.Rows = func(columns []string) iter.Seq[[]any] {
		w.mu.Lock()
		defer w.mu.Unlock()
		var key strings.Builder
		key.WriteString(name + version)
		for _, column := range columns {
			key.WriteString(" " + column + loaded.Columns[column])
		}
		if w.tables[key.String()] == nil {
			byClient := map[any][][]any{}
			for row := range all(slices.Concat(columns, []string{tables.ClientIDColumn})) {
				byClient[row[len(columns)]] = append(byClient[row[len(columns)]], detached(row[:len(columns)]))
			}
			w.tables[key.String()] = byClient
		}
		return slices.Values(w.tables[key.String()][clientID])
	}
}

// detached copies a row's text, which would otherwise keep its record's whole page in memory.
func detached(row []any) []any {
	row = slices.Clone(row)
	for i, value := range row {
		if text, isText := value.(string); isText {
			row[i] = strings.Clone(text)
		}
	}
	return row
}
