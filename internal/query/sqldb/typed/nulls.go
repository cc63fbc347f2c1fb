package typed

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// maxNullChecks bounds the work of telling what nulls did to an answer.
const maxNullChecks = 8

// nullUse is a condition, total or order in which a row with a null is left out, perhaps without the author's knowing.
type nullUse struct {
	value
	item    *item    // whose rows are counted
	effect  string   // a sentence's start, with a %s for the rows
	given   string   // a further condition on the rows; may be empty
	clauses []string // the SQL of the clauses that it is made of
	ranks   Null     // in an order, the kind of null that would belong first

	averages bool // rows with a null leave the divisor too
	distinct bool // it counts different values, so a blank is a value that goes uncounted
}

// useNulls notes a condition, an amount or a sort key.
func (c *compiler) useNulls(s *scope, use nullUse) {
	if it := use.soleItem(); it != nil && it.scope == s && !use.aggregate {
		use.item = it
		c.nullUses = append(c.nullUses, use)
	}
}

// useOrder notes the first key of an order that decides which rows are taken.
func (c *compiler) useOrder(s *scope, term *ast.OrderingTerm, key value) {
	use := nullUse{value: key, effect: "The order puts %s last", ranks: Never}
	if term.Order == ast.SortDesc {
		use.ranks = Endless
	}
	if term.Nulls == ast.NullsDefault {
		c.useNulls(s, use)
	}
}

// useInAggregate notes the argument of an aggregate, which passes over its nulls.
func (c *compiler) useInAggregate(s *scope, a *aggregation, use nullUse) {
	use.value, use.effect, use.given = a.args[0], c.leavesOut(a.call), a.filter.sql
	if len(a.filter.refs) == 0 || a.filter.soleItem() == use.soleItem() {
		c.useNulls(s, use)
	}
}

// nullsLast keeps "the five oldest" from being five rows that have no date.
func (c *compiler) nullsLast(term *ast.OrderingTerm, key value) string {
	if term.Order == ast.SortDesc || term.Nulls != ast.NullsDefault || !slices.ContainsFunc(key.refs, c.hasNulls) {
		return ""
	}
	return " NULLS LAST"
}

// hasNulls reports whether a column is made from a table's column in which some rows have no value.
func (c *compiler) hasNulls(read ref) bool {
	seen := map[*output]bool{}
	var search func(ref) bool
	search = func(read ref) bool {
		switch it := read.item; {
		case it.table != nil:
			facts := c.Facts[it.table.Name][it.columns[read.column]]
			return facts != nil && facts.Nulls > 0
		case it.relation == nil:
			return false
		}
		return slices.ContainsFunc(read.item.relation.cores, func(member *core) bool {
			column := member.outputs[read.column]
			isNew := !seen[column] && column.compiled != nil
			seen[column] = true
			return isNew && slices.ContainsFunc(column.compiled.refs, search)
		})
	}
	return search(read)
}

// nullable returns the table's column behind a column of an item, if some rows lack a value there and that may matter.
func (c *compiler) nullable(read ref) (*Table, *Column) {
	source := read.item.relation
	if source == nil || source.recursive || len(source.cores) == 1 {
		return c.nullableBehind(value{refs: []ref{read}, direct: true})
	}
	var found *Column
	for _, option := range source.options(read.column) {
		if _, column := c.nullableBehind(option); column != nil && (found == nil || column.Null == Unknown) {
			found = column
		}
	}
	return &Table{Name: "the " + source.ops[0].Op}, found
}

// nullableBehind follows a value that is made of one column back through subqueries, as far as its table.
func (c *compiler) nullableBehind(v value) (*Table, *Column) {
	isCopy := true
	for ; len(v.refs) == 1 && !v.aggregate; v = v.refs[0].item.relation.options(v.refs[0].column)[0] {
		it := v.refs[0].item
		if isCopy = isCopy && v.direct; it.table != nil {
			return it.table, c.withNulls(it.table, &it.table.Columns[v.refs[0].column], isCopy)
		}
		if it.relation == nil || it.relation.recursive || len(it.relation.cores) != 1 {
			break
		}
	}
	return nil, nil
}

// withNulls is nil for a column whose nulls cannot matter. Unless isCopy, the statement uses a value that is worked out from it.
func (c *compiler) withNulls(table *Table, column *Column, isCopy bool) *Column {
	switch facts := c.Facts[table.Name][column.Name]; {
	case facts == nil || facts.Nulls == 0 || column.Null == Ignored || column.Null == Blank && !isCopy:
		return nil
	case !isCopy && column.Null != Undecided: // the days since a date that never was, or until one that never comes, could be at either end
		return &Column{Name: column.Name, Type: column.Type, Null: Unknown, Handwritten: column.Handwritten}
	}
	return column
}

// nullChecks counts, for each use, the rows that matter to the statement and that a null keeps from counting.
func (c *compiler) nullChecks() (checks []NullCheck) {
	var uses []nullUse
	for _, s := range c.scopes {
		for _, it := range s.items {
			use, tests := nullUse{item: it, effect: "The conditions leave out %s that may meet them"}, []value{}
			for _, next := range s.clauses {
				isNullable := slices.ContainsFunc(next.refs, func(read ref) bool {
					_, column := c.nullable(read)
					return read.item == it && column != nil && column.Null != Undecided
				})
				isJoin := next.soleItem() == nil && len(next.implies.links) > 0
				if isNullable && !isJoin && !s.isOuter(next) && (next.joined == nil || slices.Contains(next.joined, it)) {
					tests, use.clauses = append(tests, next.value), append(use.clauses, next.sql)
				}
			}
			if len(tests) > 0 {
				use.value = and(tests...)
				uses = append(uses, use)
			}
		}
	}
	checks = c.antiJoinChecks()
	for _, use := range append(uses, c.nullUses...) {
		if check := c.nullCheck(use); check.Columns != nil && len(checks) < maxNullChecks {
			checks = append(checks, check)
		}
	}
	return checks
}

func (c *compiler) nullCheck(use nullUse) NullCheck {
	check, it, filled := NullCheck{Effect: use.effect}, use.item, use.sql
	var isNull []string
	for _, read := range use.refs {
		table, column := c.nullable(read)
		nullTest := "(" + read.sql + " IS NULL)" // asks for the null itself, so it loses no row and must not be filled in
		if column == nil || read.item != it || !use.isAffectedBy(column.Null) || !strings.Contains(strings.ReplaceAll(use.sql, nullTest, ""), read.sql) {
			continue
		}
		check.Table, check.Columns, isNull = table.Name, append(check.Columns, column.Name), append(isNull, read.sql+" IS NULL")
		check.Handwritten = column.Handwritten
		if !use.isTest() || column.Null != Unknown && column.Null != Undecided {
			filled = strings.NewReplacer(nullTest, nullTest, read.sql, "coalesce("+read.sql+", "+column.standIn()+")").Replace(filled)
		}
	}
	if isNull == nil {
		return check
	}
	isLost := value{sql: use.sql + " IS NULL AND " + filled + " IS NOT NULL", refs: use.refs}
	if use.isTest() {
		isLost.sql = use.sql + " IS NULL AND " + filled + " IS NOT FALSE"
	}
	conditions := []string{"(" + strings.Join(isNull, " OR ") + ")"}
	if use.given != "" {
		conditions = append(conditions, use.given)
	}
	matters := relevance{without: use.clauses}
	conditions = append(conditions, matters.within(it.scope, it, anyColumn, []clause{{value: isLost}}, 0))
	check.SQL = c.withCTEs("SELECT count(*), sum(" + strings.Join(isNull, "), sum(") + ") FROM " + matters.source(it) + " WHERE " + strings.Join(conditions, " AND "))
	return check
}

// isAffectedBy reports whether a kind of null could have changed the outcome.
func (u nullUse) isAffectedBy(kind Null) bool {
	switch {
	case kind == Undecided:
		return u.ranks == Ignored && !u.averages && !u.distinct
	case u.isTest() || kind == Unknown || u.distinct && kind == Blank:
		return true
	case u.ranks == Ignored || kind == Blank:
		return false
	}
	return kind == u.ranks || !u.isDate() // a number of days may run the other way than its date
}

// isTest reports whether the use is a condition. A bare boolean that is added up is one too.
func (u nullUse) isTest() bool { return u.isTruth() && u.ranks == Ignored }

// standIn is a value that compares as the column's null is meant to.
func (column *Column) standIn() string {
	switch {
	case column.Null == Blank:
		return "''"
	case column.Null == Endless:
		return "'2999-01-01'"
	case meaning{typ: column.Type}.isDate():
		return "'1971-01-01'"
	}
	return "1"
}
