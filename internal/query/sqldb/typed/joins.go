package typed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// implied is what holds of a row wherever a condition is true.
type implied struct {
	tests   []test
	links   []link
	periods []*item // the mentions of tables whose billing period is one of a list
}

// test is a Condition on an item. A null fails it, so it also holds of the optional side of an outer join.
type test struct {
	item *item
	Condition
}

// link says that a column equals a value.
type link struct {
	column ref
	equals []ref // all that the value reads
}

func and(conditions ...value) value {
	sqls := make([]string, len(conditions))
	var all implied
	for i, next := range conditions {
		sqls[i] = next.sql
		all.tests, all.links = append(all.tests, next.implies.tests...), append(all.links, next.implies.links...)
		all.periods = append(all.periods, next.implies.periods...)
	}
	result := combine(condition, "("+strings.Join(sqls, " AND ")+")", conditions...)
	result.implies = all
	return result
}

// or keeps a column's values if both sides list some.
func or(a, b value) value {
	result := derive(condition, "(%s OR %s)", a, b)
	for _, scan := range a.implies.periods {
		if slices.Contains(b.implies.periods, scan) {
			result.implies.periods = append(result.implies.periods, scan)
		}
	}
	for _, left := range a.implies.tests {
		right := slices.IndexFunc(b.implies.tests, func(right test) bool {
			return left.item == right.item && left.Column == right.Column && right.Values != nil
		})
		if left.Values != nil && right >= 0 {
			left.Values = slices.Concat(left.Values, b.implies.tests[right].Values)
			result.implies.tests = append(result.implies.tests, left)
		}
	}
	return result
}

// restrict notes that the rows of these items matter only where a condition holds.
func (s *scope) restrict(where value, items []*item) {
	for _, next := range where.implies.tests {
		if slices.Contains(items, next.item) {
			next.item.conditions = append(next.item.conditions, next.Condition)
		}
	}
	for _, scan := range where.implies.periods {
		scan.namesPeriods = true
	}
	s.link(where, items)
}

// link notes a condition's equalities. Of an item that the condition does not restrict, only those that join it count.
func (s *scope) link(where value, restricted []*item) {
	for _, next := range where.implies.links {
		if slices.Contains(restricted, next.column.item) || s.reads(value{refs: next.equals}) {
			s.links = append(s.links, next)
		}
	}
}

// determines reports whether fixing one row of start, and the given values, leaves at most one row of every item. Start may be nil.
func (s *scope) determines(start *item, given []value) bool {
	items, _ := s.fixedBy(start, given)
	return !slices.ContainsFunc(s.items, func(it *item) bool { return !items[it] })
}

// fixedBy returns the items of which at most one row is left, and a test of whether a column may still have several values.
func (s *scope) fixedBy(start *item, given []value) (map[*item]bool, func(ref) bool) {
	type column struct {
		item     *item
		position int
	}
	items, columns := map[*item]bool{start: true}, map[column]bool{}
	isOpen := func(read ref) bool {
		return read.item.scope == s && !items[read.item] && !columns[column{read.item, read.column}]
	}
	for _, next := range given {
		if next.direct {
			columns[column{next.refs[0].item, next.refs[0].column}] = true
		}
	}
	for known := -1; known < len(items)+len(columns); {
		known = len(items) + len(columns)
		for _, next := range s.links {
			if !slices.ContainsFunc(next.equals, isOpen) {
				columns[column{next.column.item, next.column.column}] = true
			}
		}
		for _, it := range s.items {
			for _, key := range it.keys {
				if !slices.ContainsFunc(key, func(position int) bool { return !columns[column{it, position}] }) {
					items[it] = true
				}
			}
		}
	}
	return items, isOpen
}

// meetsOnce reports whether the keys rule out that a group has a value's row, or pair of rows, twice.
func (s *scope) meetsOnce(v value, grouped []value) bool {
	return s.determines(nil, grouped) || slices.ContainsFunc(v.rowRefs(), func(read ref) bool { return s.determines(read.item, grouped) })
}

// keys returns the result columns that no two of a SELECT's rows share.
func (s *scope) keys() [][]int {
	if s.aggregates && s.grouped == nil || s.determines(nil, nil) {
		return [][]int{{}}
	}
	var key []int
	for _, term := range s.grouped {
		key = append(key, slices.IndexFunc(s.outputs, func(next *output) bool { return next.compiled != nil && next.compiled.sql == term.sql }))
	}
	if key == nil || slices.Contains(key, -1) {
		return nil
	}
	return [][]int{key}
}

// indexOn returns the index that holds a value, and the mention of its table.
// Left to itself, SQLite would compare every pair of rows for a NOT EXISTS, or for a join on lower(trim(name)).
func indexOn(key value, collation string) (Index, *item) {
	if key.soleItem() == nil || key.aggregate || key.varies {
		return Index{}, nil
	}
	sql, first := key.sql, key.refs[0].base
	for _, read := range key.refs {
		if read.base == nil || read.base.item != first.item {
			return Index{}, nil
		}
		sql = strings.ReplaceAll(sql, read.sql, Quote(first.item.columns[read.base.column]))
	}
	return Index{Table: first.item.table.Name, Keys: sql + collation, Computed: !key.direct}, first.item
}

func lookUpBy(key value, collation string) {
	if index, scan := indexOn(key, collation); scan != nil {
		scan.lookups = append(scan.lookups, index)
	}
}

func orderBy(key value, collation string) {
	if index, scan := indexOn(key, collation); scan != nil {
		scan.ordered = append(scan.ordered, index)
	}
}

// finishScans gathers what was learnt of each mention of a table.
func (c *compiler) finishScans(tree *ast.SelectStmt) {
	for _, scan := range c.scans {
		read := c.program.Reads[scan.table.Name]
		read.Scans = append(read.Scans, scan.conditions)
		for _, index := range scan.lookups {
			if len(scan.ordered) > 0 && scan.ordered[0] != index && scan.joinsItself(c.scans) {
				index.Keys += ", " + scan.ordered[0].Keys
				index.Computed = index.Computed || scan.ordered[0].Computed
			}
			if !slices.Contains(c.program.Indexes, index) {
				c.program.Indexes = append(c.program.Indexes, index)
			}
		}
	}
	if len(c.scans) == 1 && !c.scans[0].scope.aggregates {
		c.program.Reads[c.scans[0].table.Name].Limit = sampleSize(tree)
	}
}

// joinsItself reports whether the item's table has another mention, as in "no newer ticket of this client".
func (it *item) joinsItself(scans []*item) bool {
	return slices.ContainsFunc(scans, func(other *item) bool { return other != it && other.table == it.table })
}

// sampleSize returns n for SELECT columns FROM table LIMIT n, and otherwise 0.
func sampleSize(tree *ast.SelectStmt) int {
	query, _ := tree.Cores[0].(*ast.SelectQuery)
	if tree.With != nil || len(tree.Cores) > 1 || query == nil || query.Limit == nil || query.Limit.Offset != nil ||
		len(query.From) != 1 || query.From[0].Name == nil || query.Distinct == ast.DistinctDistinct ||
		query.Where != nil || query.GroupBy != nil || query.Having != nil || query.OrderBy != nil {
		return 0
	}
	for _, column := range query.Columns {
		if _, isStar := column.Expr.(*ast.Star); !isStar && nameOf(column.Expr) == "" {
			return 0
		}
	}
	count, _ := query.Limit.Count.(*ast.Literal)
	if count == nil {
		return 0
	}
	size, _ := strconv.ParseInt(count.Value, 10, 32)
	return max(int(size), 0)
}
