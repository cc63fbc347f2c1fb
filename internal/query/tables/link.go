package tables

import (
	"context"
	"iter"
	"slices"
	"strings"

	"scalepad-mcp/internal/scalepad/catalog"
)

// link brings columns from another read into a table. It finds at most one record for each row, so it never adds or drops a row.
type link struct {
	product      catalog.Domain
	withinClient bool // it must know each row's client

	// allows returns the filters that may still be sent with the table's own read. A match must be unique,
	// so filtering out a duplicate could produce a match that the whole list would reject.
	allows func([]Filter) []Filter

	// load makes the requests. The work on the records waits until the indexer is called.
	load func(ctx context.Context, l *loading) (indexer, error)
}

// afterReads puts off a step until the table's own rows are in, so that the table or a link can add a note about them. Version is that of those rows.
func (l *loading) afterReads(step func(own iter.Seq[*row], version string)) {
	l.lastSteps = append(l.lastSteps, step)
}

// indexer prepares a link's records for the table's own rows, which it may pass over first.
type indexer func(own iter.Seq[*row], columns linked) finder

// finder returns the values of the linked columns for a row, or nil.
type finder func(*row) []any

// linked is the columns that are wanted of one link.
type linked []*Column

// of works the columns out for a linked record. It copies text, which would otherwise keep the record's whole page in memory.
func (columns linked) of(r *row) []any {
	values := make([]any, len(columns))
	for i, column := range columns {
		values[i] = column.value(r)
		if text, isText := values[i].(string); isText {
			values[i] = strings.Clone(text)
		}
	}
	return values
}

func (columns linked) place(name string) int {
	return slices.IndexFunc(columns, func(c *Column) bool { return c.Name == name })
}

// useLink turns a product that is out of reach into a gap, so that the table's other columns still answer.
// l must be a copy that serves this link alone.
func (l *loading) useLink(ctx context.Context, used *link) (indexer, error) {
	if l.serves == nil && !l.table.Derived {
		for _, column := range l.columns {
			if column.link == used {
				l.serves = append(l.serves, column.Name)
			}
		}
	}
	index, err := used.load(ctx, l)
	if err != nil {
		index = func(iter.Seq[*row], linked) finder { return func(*row) []any { return nil } }
	}
	return index, l.tolerate(used.product, err)
}

// byID links to the record whose id the row holds at one of the paths. If that is a list of ids, the records' texts are joined.
func byID(from list, idPath string, paths ...string) *link {
	withinClient := from.clientID != ""
	keyOf := func(r *row, paths ...string) groupedKey {
		if withinClient && !r.client.isStranger {
			return groupedKey{r.client, r.text(paths...)}
		}
		return groupedKey{key: r.text(paths...)}
	}
	return &link{product: from.product, withinClient: withinClient, load: func(ctx context.Context, l *loading) (indexer, error) {
		records, err := l.list(ctx, from, nil)
		return func(_ iter.Seq[*row], columns linked) finder {
			known := map[groupedKey][]any{}
			for r := range records {
				if key := keyOf(r, idPath); key.key != "" {
					known[groupedKey{key.group, strings.Clone(key.key)}] = columns.of(r)
				}
			}
			return func(r *row) []any {
				if ids := r.record.Get(paths[0]); ids.IsArray() {
					var texts []string
					for _, id := range ids.Array() {
						texts = append(texts, firstText(known[groupedKey{key: id.String()}], id.String()))
					}
					return []any{orNull(strings.Join(texts, ", "))}
				}
				return known[keyOf(r, paths...)]
			}
		}, err
	}}
}

func firstText(values []any, otherwise string) string {
	if len(values) > 0 && values[0] != nil {
		return values[0].(string)
	}
	return otherwise
}

// perClient links a row to a summary of its client's rows in another table, which fold builds. A client without rows gets the empty summary.
// Lacks are the rows that the summary cannot take into account, which SQL never sees.
func perClient[T any](
	product catalog.Domain, table func() *Table, request func(context.Context, *loading) Request, fold func(total *T, next cells), lacks ...summaryLack,
) *link {
	return &link{product: product, withinClient: true, load: func(ctx context.Context, l *loading) (indexer, error) {
		wanted := request(ctx, l)
		wanted.Columns = append(wanted.Columns, ClientIDColumn)
		rows, err := l.draw(ctx, table(), wanted)
		if err == nil {
			l.noteFolded(rows, lacks)
		}
		return func(_ iter.Seq[*row], columns linked) finder {
			totals := map[string]*T{}
			for next := range rows {
				if totals[next.client.ID] == nil {
					totals[next.client.ID] = new(T)
				}
				fold(totals[next.client.ID], next)
			}
			return func(r *row) []any {
				total := totals[r.client.ID]
				if total == nil {
					total = new(T)
				}
				return columns.of(&row{extra: total})
			}
		}, err
	}}
}
