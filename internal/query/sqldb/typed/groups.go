package typed

import (
	"slices"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// Where a column has several values in a group, SQLite takes any one of them. This file refuses that.

// takesAnyRow reports whether the scope gives one row for a group, without saying which.
// Beside a single min() or max(), SQLite takes the other columns from the row that has that value.
func (s *scope) takesAnyRow() bool { return (s.aggregates || s.grouped != nil) && len(s.extremes) != 1 }

// isGroupedBy reports whether the GROUP BY and the keys leave a value only one choice in each group.
func (s *scope) isGroupedBy(v value) bool {
	if slices.ContainsFunc(s.grouped, func(key value) bool { return key.sql == v.sql }) {
		return true
	}
	_, isOpen := s.fixedBy(nil, s.grouped)
	return !slices.ContainsFunc(v.refs, isOpen)
}

// checkOneValue stops the statement where a value without an aggregate differs within a group.
func (c *compiler) checkOneValue(s *scope, v value, written string) value {
	// In SELECT client, type, count(*), max(age) … GROUP BY client, the count would be read as that of the type.
	labelsTotal := s.hasTotals && (v.isTruth() || v.origin != nil && v.origin.isSet())
	if !s.takesAnyRow() && !labelsTotal || s.isGroupedBy(v) {
		return v
	}
	v.sql, v.direct = c.refuseIf(differs(v), errSeveralValues(written), v.sql), false
	return v
}

// checkUngrouped does the same for each column that a value reads outside its aggregates.
// A column from which a key of the GROUP BY is made passes, as in GROUP BY month_of(opened_at) ORDER BY opened_at.
func (c *compiler) checkUngrouped(s *scope, v value) value {
	if !s.takesAnyRow() {
		return v
	}
	_, isOpen := s.fixedBy(nil, s.grouped)
	for _, read := range v.refs {
		if !read.isAggregated && isOpen(read) && !readsColumn(s.grouped, read) {
			v.sql = c.refuseIf(differs(c.column(read.item, read.column)), errSeveralValues(read.item.columns[read.column]), v.sql)
			v.direct = false
		}
	}
	return v
}

// checkDistinctOrder refuses SELECT DISTINCT client … ORDER BY opened_at, which would order each client by any one of its rows.
func (c *compiler) checkDistinctOrder(member *core, key value, term *ast.OrderingTerm) {
	if !member.distinct || key.aggregate {
		return
	}
	shown := make([]value, len(member.outputs))
	for i, column := range member.outputs {
		shown[i] = column.value()
	}
	_, isOpen := member.scope.fixedBy(nil, shown)
	isClient := func(read ref) bool { return read.item.namesClient(read.column) }
	showsClient := slices.ContainsFunc(combine(unknown, "", shown...).refs, isClient)
	isKnown := func(read ref) bool { return !isOpen(read) || readsColumn(shown, read) || showsClient && isClient(read) }
	if slices.ContainsFunc(key.refs, func(read ref) bool { return !isKnown(read) }) {
		c.fail(refusal.Other.New("A row of the SELECT DISTINCT may have several values of %s to be ordered by.", c.written(term.Expr)).
			Then("Write GROUP BY in place of DISTINCT, and ORDER BY max(%[1]s) or min(%[1]s).", c.written(term.Expr)))
	}
}

func readsColumn(values []value, column ref) bool {
	return slices.ContainsFunc(combine(unknown, "", values...).refs, func(read ref) bool { return read.sql == column.sql })
}

func differs(v value) string { return "count(DISTINCT " + v.sql + v.grouping() + ") > 1" }

func errSeveralValues(written string) error {
	return refusal.Other.New("%s has several values, and the SQL gives one row for all of them.", written).
		Then("Add GROUP BY %s, test it in WHERE, or put it in an aggregate such as max() or group_concat().", written)
}
