package typed

import (
	"slices"
	"strings"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// countMatches corrects count(*) over a LEFT JOIN, which counts a row without a match as 1. If each group is one row of
// the left side, the matches are meant. A larger group is refused where its count is neither of the left rows nor of their matches.
func (c *compiler) countMatches(at place, a *aggregation, sql string) string {
	isOfRows := a.call.Over == nil && !a.call.Distinct && !slices.ContainsFunc(a.args, func(v value) bool { return v.literal == nil })
	left := slices.DeleteFunc(slices.Clone(at.items), func(it *item) bool { return it.optional })
	if !isOfRows || len(left) == 0 || slices.ContainsFunc(at.items, func(it *item) bool { return it.table == nil && it.relation == nil }) {
		return sql
	}
	right := at.multiplier(left)
	if right == nil || a.filter.readsItem(right) {
		return sql
	}
	matches := a.of("count", right.rowID(), "")

	fixed, _ := at.fixedBy(nil, at.grouped)
	grouping := combine(unknown, "", at.grouped...)
	isOneRow := func(it *item) bool { return fixed[it] || it.isSeries() && grouping.readsItem(it) }
	isTestedInWhere := slices.ContainsFunc(at.clauses, func(next clause) bool { return next.joined == nil && next.readsItem(right) })
	if !slices.ContainsFunc(left, func(it *item) bool { return !isOneRow(it) }) && (at.grouped != nil || !isTestedInWhere) {
		if !isTestedInWhere {
			c.note("%s counts the matches of the LEFT JOIN, so a row without one has 0.", c.written(a.call))
		}
		return matches
	}

	ids := make([]string, len(left))
	for i, it := range left {
		ids[i] = it.rowID()
	}
	leftRows := a.of("count", "DISTINCT "+strings.Join(ids, " || ',' || "), "")
	isWrong := sql + " > " + leftRows
	// A group may be one row although no key says so, as in GROUP BY name. A table without keys is more likely a lookup.
	if at.grouped != nil && !isTestedInWhere && !grouping.readsItem(right) && (right.table == nil || len(right.keys) > 0) {
		isWrong = "(" + isWrong + " OR " + leftRows + " = 1)"
	}
	if !isTestedInWhere && !grouping.readsItem(right) {
		c.note("%s includes the rows that the LEFT JOIN finds no match for. For the matches alone, count a column of the joined table.", c.written(a.call))
	}
	return c.refuseIf(sql+" > "+matches+" AND "+isWrong,
		refusal.Repeats.New("%s would count 1 for a row that the LEFT JOIN finds no match for.", c.written(a.call)).
			Then("For the matches, count a column of the joined table. For the first table's rows, count(DISTINCT its id)."), sql)
}

// multiplier returns the first optional item of which one row of the left side can have several, or nil.
func (s *scope) multiplier(left []*item) *item {
	known := map[*item]bool{}
	for _, it := range left {
		fixed, _ := s.fixedBy(it, nil)
		for other := range fixed {
			known[other] = true
		}
	}
	if at := slices.IndexFunc(s.items, func(it *item) bool { return it.optional && !known[it] }); at >= 0 {
		return s.items[at]
	}
	return nil
}

// isSeries reports whether an item's rows are made up by the statement, as a list of months is.
func (it *item) isSeries() bool {
	return it.relation != nil && !slices.ContainsFunc(it.relation.cores, func(member *core) bool {
		return member.scope != nil && slices.ContainsFunc(member.scope.items, func(from *item) bool {
			return from.relation != it.relation && !from.isSeries()
		})
	})
}

// rowID returns SQL that identifies the row of a table or subquery. It is null where an outer join found none.
func (it *item) rowID() string {
	if it.table != nil {
		return it.alias + "._rowid_"
	}
	it.relation.numbered = true
	return it.alias + `."row"`
}
