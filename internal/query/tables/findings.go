package tables

import (
	"cmp"
	"context"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// finding is a row of attention or of data_gaps.
type finding struct {
	kind, severity, what, since string
	table, recordID             string
	client                      *Client
}

// survey is one pass over another table, which looks for findings in its rows.
type survey struct {
	product catalog.Domain
	table   func() *Table
	request Request
	checks  []check
}

// withRows returns a table that has the same columns, over other rows.
func withRows(table func() *Table, rows func(context.Context, *loading) (iter.Seq[*row], error)) func() *Table {
	return func() *Table {
		changed := table()
		changed.rows = rows
		return changed
	}
}

// check looks for one kind of finding.
type check struct {
	kind string
	// find returns an empty finding for a row that has no problem.
	find func(next cells, days *calendar) finding
	// twinKey, if set, limits the check to rows that share a key with another. An empty key is shared with none.
	twinKey func(cells) string
}

// The severities sort in this order alphabetically too.
const (
	critical = "critical"
	high     = "high"
	normal   = "normal"
)

func findingColumn(name string, typ Type, meaning string, value func(*finding) string) Column {
	return computed(name, typ, meaning, func(r *row) any { return orNull(value(r.extra.(*finding))) })
}

// findingsTable has the columns that attention and data_gaps share, around those given.
func findingsTable(table Table, surveys []survey, columns ...Column) *Table {
	kind := findingColumn("kind", Text, "What was found", func(f *finding) string { return f.kind }).main()
	for _, next := range surveys {
		for _, check := range next.checks {
			if !slices.Contains(kind.Values, check.kind) {
				kind.Values = append(kind.Values, check.kind)
			}
		}
	}
	table.Key, table.Label, table.Internal, table.Derived = "finding_id", "what", true, true
	table.Columns = ofClients(slices.Concat([]Column{kind}, columns, []Column{
		findingColumn("what", Text, "In a sentence", func(f *finding) string { return f.what }).main(),
		findingColumn("table_name", Text, "The table that holds the record, if one does", func(f *finding) string { return f.table }),
		findingColumn("record_id", ID, "The record's id", func(f *finding) string { return f.recordID }).main(),
		findingColumn(table.Key, ID, "The kind with the record's id", func(f *finding) string { return f.kind + "/" + f.recordID }),
	})...)
	table.rows = func(ctx context.Context, l *loading) (iter.Seq[*row], error) { return l.survey(ctx, surveys) }
	return &table
}

// survey loads only the tables behind the kinds that are wanted. A product that is out of reach becomes a gap.
func (l *loading) survey(ctx context.Context, surveys []survey) (iter.Seq[*row], error) {
	days, kinds := l.useCalendar(ctx), l.wanted("kind")
	passes := make([]func() []*finding, len(surveys))
	var steps []func(context.Context) error
	for i, next := range surveys {
		next.checks = slices.DeleteFunc(slices.Clone(next.checks), func(c check) bool { return kinds != nil && !slices.Contains(kinds, c.kind) })
		for _, check := range next.checks {
			l.dependsOn(check.kind)
		}
		if len(next.checks) > 0 {
			steps = append(steps, func(ctx context.Context) error {
				table, request := next.table(), next.request
				table.Derived, request.Columns = true, append([]string{table.Key, ClientIDColumn}, request.Columns...)
				rows, err := l.draw(ctx, table, request)
				if err == nil {
					passes[i] = func() []*finding { return next.findings(table, rows, days) }
				}
				return l.tolerate(next.product, err)
			})
		}
	}
	return func(yield func(*row) bool) {
		var all []*finding
		for _, pass := range passes {
			if pass != nil {
				all = append(all, pass()...)
			}
		}
		slices.SortFunc(all, func(a, b *finding) int {
			const undated = "9"
			return cmp.Or(cmp.Compare(a.severity, b.severity), cmp.Compare(cmp.Or(a.since, undated), cmp.Or(b.since, undated)),
				cmp.Compare(a.kind, b.kind), cmp.Compare(a.client.Name, b.client.Name), cmp.Compare(a.recordID, b.recordID))
		})
		for _, next := range all {
			if !yield(&row{client: next.client, extra: next}) {
				return
			}
		}
	}, l.together(ctx, steps...)
}

func (s survey) findings(table *Table, rows iter.Seq[cells], days *calendar) (all []*finding) {
	type twinKey struct {
		check int
		key   string
	}
	firstTwins := map[twinKey]*finding{} // each becomes a finding when a second row has its key
	for next := range rows {
		for i, check := range s.checks {
			key := twinKey{check: i}
			if check.twinKey != nil {
				if key.key = check.twinKey(next); key.key == "" {
					continue
				}
			}
			found := check.find(next, days)
			if found.what == "" {
				continue
			}
			found.kind, found.table, found.client = check.kind, table.Name, next.client
			found.recordID, found.since = strings.Clone(next.text(table.Key)), strings.Clone(found.since)
			first, seen := firstTwins[key]
			switch {
			case key.key == "":
				all = append(all, &found)
			case !seen:
				firstTwins[key] = &found
			case first != nil:
				all, firstTwins[key] = append(all, first, &found), nil
			default:
				all = append(all, &found)
			}
		}
	}
	return all
}
