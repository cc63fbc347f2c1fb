package typed

import "slices"

// tableRow identifies the row of a table that a joined row comes from. Its sql may add a hidden column to a subquery.
type tableRow struct {
	table *Table
	sql   func() string
}

// joinedRows returns the SQL that identifies each joined table's row, if the joins may repeat the rows of every one of them.
// It is nil where rows are multiplied on purpose: by a cross join, a table's join with itself, or json_each.
func (s *scope) joinedRows(grouped []value) (sqls []func() string) {
	if !s.mayRepeatAll(grouped) {
		return nil
	}
	rows := s.tableRows()
	for i, row := range rows {
		if row.table != nil && slices.ContainsFunc(rows[:i], func(other tableRow) bool { return other.table == row.table }) {
			return nil
		}
		sqls = append(sqls, row.sql)
	}
	return sqls
}

func (s *scope) mayRepeatAll(grouped []value) bool {
	if len(s.items) == 1 {
		source := s.items[0].relation
		return source != nil && source.passesRowsOn() && source.cores[0].scope.mayRepeatAll(nil)
	}
	return len(s.links) > 0 && !slices.ContainsFunc(s.items, func(it *item) bool {
		return it.table == nil && (it.relation == nil || it.relation.recursive) || s.determines(it, grouped)
	})
}

// tableRows looks through the subqueries that only filter or join. Any other subquery counts as a table of its own.
func (s *scope) tableRows() (rows []tableRow) {
	for _, it := range s.items {
		switch source := it.relation; {
		case it.table != nil:
			rows = append(rows, tableRow{it.table, it.rowID})
		case source.passesRowsOn() && source.cores[0].scope.isTraceable():
			for _, inner := range source.cores[0].scope.tableRows() {
				rows = append(rows, tableRow{inner.table, func() string {
					return it.alias + "." + source.carry([]value{{}}, func(value) func() string { return inner.sql })
				}})
			}
		default:
			rows = append(rows, tableRow{sql: it.rowID})
		}
	}
	return rows
}

// isTraceable reports whether a subquery's rows are those of its one item, or of a join that may repeat them all.
func (s *scope) isTraceable() bool {
	if len(s.items) != 1 {
		return s.mayRepeatAll(nil)
	}
	return s.items[0].table != nil || s.items[0].relation != nil && !s.items[0].relation.recursive
}

// passesRowsOn reports whether each of the relation's rows is one row of its FROM.
func (r *relation) passesRowsOn() bool {
	if r.recursive || len(r.ops) > 0 || len(r.cores) != 1 {
		return false
	}
	only := r.cores[0]
	return only.scope != nil && !only.distinct && !only.scope.aggregates && only.scope.grouped == nil
}
