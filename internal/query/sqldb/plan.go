package sqldb

import (
	"context"
	"slices"
	"strconv"
	"time"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/typed"
)

// Use is what a statement needs of one table.
type Use struct {
	Columns []string // none if its rows are only counted
	Filters []Filter // at most one for a column. A row that fails any of them cannot change the answer
	Limit   int      // if above 0, any this many rows of the table will do
}

// Filter is a condition on one column. A null fails it.
type Filter struct {
	Column string

	// Values, unless nil, are the only ones that matter: "true" or "false" for a Boolean, the set's own
	// spelling for a column with a Set or Names, and else the SQL's, which for Text matches through names.Fold.
	Values []string

	// From and To are inclusive bounds of a Moment, or of a Day as midnight UTC. Zero is no bound.
	From, To time.Time
}

// Plan refuses a statement that cannot run, and returns what it needs by Table.Name. It reads no row.
func (r *Runner) Plan(ctx context.Context, caller Caller, tables []Table, stmt *Statement) (map[string]Use, error) {
	job := r.newJob(caller, tables, stmt)
	program, err := job.compile(job.input)
	if err != nil {
		return nil, err
	}
	var uses map[string]Use
	err = job.work(ctx, func(db *database) error {
		defer db.timed()()
		uses = map[string]Use{}
		db.configure(program)
		for _, table := range tables {
			read := program.Reads[table.Name]
			if _, done := uses[table.Name]; done || read == nil {
				continue
			}
			columns := pick(table.Columns, read.Columns)
			use := Use{Filters: db.filters(table, read.Scans), Limit: read.Limit}
			for _, column := range columns {
				use.Columns = append(use.Columns, column.Name)
			}
			uses[table.Name] = use
			if err := db.conn.Exec(creation("main", table.Name, columns)); err != nil {
				return err
			}
		}
		prepared, err := db.prepare(program.SQL)
		if err != nil {
			return err
		}
		return prepared.Close()
	})
	if err != nil {
		return nil, err
	}
	return uses, nil
}

// filters returns what holds of a row that matters at any mention of the table.
func (db *database) filters(table Table, scans [][]typed.Condition) (filters []Filter) {
	for position, column := range table.Columns {
		var widest Filter
		for i, conditions := range scans {
			own := Filter{Column: column.Name}
			for _, next := range conditions {
				if next.Column == position {
					db.narrow(&own, column.Type, next)
				}
			}
			if i == 0 {
				widest = own
			}
			widest.widen(own)
		}
		if widest.Values != nil || !widest.From.IsZero() || !widest.To.IsZero() {
			slices.Sort(widest.Values)
			widest.Values = slices.Compact(widest.Values)
			filters = append(filters, widest)
		}
	}
	return filters
}

// narrow works out a condition's constants. One that fails or is null restricts nothing here.
func (db *database) narrow(filter *Filter, typ Type, condition typed.Condition) {
	var values []string
	for _, sql := range condition.Values {
		text, err := db.single("SELECT " + sql)
		if err != nil || text == "" {
			return
		}
		if typ == Boolean {
			text = strconv.FormatBool(text != "0")
		}
		values = append(values, text)
	}
	if values != nil && (filter.Values == nil || len(values) < len(filter.Values)) {
		filter.Values = values
	}
	if from, _ := db.span(condition.From, typ); from.After(filter.From) {
		filter.From = from
	}
	if _, to := db.span(condition.To, typ); !to.IsZero() && (filter.To.IsZero() || to.Before(filter.To)) {
		filter.To = to
	}
}

func (db *database) span(sql string, typ Type) (first, last time.Time) {
	if sql == "" {
		return first, last
	}
	text, _ := db.single("SELECT " + sql)
	first, last, err := builtin.Span(text, db.env.Zone)
	if err != nil {
		return time.Time{}, time.Time{}
	}
	if typ == Day {
		day := func(moment time.Time) time.Time {
			year, month, day := moment.In(db.env.Zone).Date()
			return time.Date(year, month, day, 0, 0, 0, 0, time.UTC)
		}
		return day(first), day(last)
	}
	return first.UTC(), last.UTC()
}

func (f *Filter) widen(other Filter) {
	if f.Values == nil || other.Values == nil {
		f.Values = nil
	} else {
		f.Values = slices.Concat(f.Values, other.Values)
	}
	if other.From.Before(f.From) {
		f.From = other.From
	}
	if other.To.IsZero() || !f.To.IsZero() && other.To.After(f.To) {
		f.To = other.To
	}
}
