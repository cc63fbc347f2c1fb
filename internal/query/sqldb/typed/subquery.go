package typed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// subquery compiles a SELECT within an expression. The value that it returns holds the outer columns that are read.
func (c *compiler) subquery(at place, tree *ast.SelectStmt) (*relation, value) {
	boundary := &scope{outer: at.scope, wholeNumbers: at.whole}
	result := c.selection(tree, boundary)
	result.mention = &mention{scope: at.scope}
	if at.negated {
		c.seekCorrelated(result)
	}
	return result, combine(unknown, "", value{refs: boundary.outerRefs, varies: true})
}

func (c *compiler) exists(at place, tree *ast.SelectStmt) value {
	inner, outer := c.subquery(at, tree)
	return combine(condition, "EXISTS ("+inner.render()+")", outer)
}

// checkCorrelation refuses a subquery that matches an outer row's column with itself, which is true of every row.
// That happens in "WHERE client = c.client" when the subquery's own table has no column client.
func (c *compiler) checkCorrelation(at place, a, b value) {
	if len(a.refs) != 1 || len(b.refs) != 1 || a.refs[0].sql != b.refs[0].sql || a.varies || b.varies || len(at.items) == 0 || c.readsUnloaded() {
		return
	}
	if read := a.refs[0]; slices.ContainsFunc(at.outerRefs, func(outer ref) bool { return outer.sql == read.sql }) {
		c.fail(refusal.Column.New("The subquery compares the outer row's %s with itself.", read.item.columns[read.column]).
			Then("Put the subquery's table before one of its own columns."))
	}
}

// scalar refuses a subquery that gives several values, of which SQLite would take any one.
func (c *compiler) scalar(at place, expr *ast.SubqueryExpr) value {
	inner, outer := c.subquery(at, expr.Select)
	if values := inner.values(); len(values) != 1 { // a row, for (a, b) = (SELECT …)
		return combine(unknown, "("+inner.render()+")", outer)
	}
	alias := c.newName()
	column, _ := inner.export(0, alias)
	from := func(sql string) string { return "(SELECT " + sql + " FROM (" + inner.render() + ") AS " + alias + ")" }
	sql := alias + "." + outputName(0)
	if !inner.picks && !slices.ContainsFunc(inner.keys, func(key []int) bool { return len(key) == 0 }) {
		sql = c.refuseIf("count(DISTINCT "+sql+column.grouping()+") > 1",
			refusal.Other.New("The subquery %s gives several values where one is needed.", c.written(expr)).
				Then("Write IN in place of =, aggregate, or add ORDER BY and LIMIT 1."), "min("+sql+")")
	}
	result := combine(unknown, c.memoised(from(sql), outer.refs), outer)
	result.meaning = column.meaning
	if result.repeated = false; column.currency != nil {
		result.currency = func() string { return c.memoised(from(column.currency()), outer.refs) }
	}
	if paid := column.billing; paid != nil {
		result.billing = &billing{paid.column, func() string { return c.memoised(from(paid.sql()), outer.refs) }, paid.allowance, paid.varied}
	}
	return result.lookedUpBy(outer.refs)
}

// memoised runs a correlated subquery once for each set of outer values.
func (c *compiler) memoised(sql string, outer []ref) string {
	if len(outer) == 0 || c.noMemo {
		return sql
	}
	c.names++
	var key strings.Builder
	key.WriteString(strconv.Itoa(c.names))
	for _, read := range outer {
		key.WriteString(", " + read.sql)
	}
	return "CASE WHEN memo_has(" + key.String() + ") THEN memo_get(" + key.String() + ") ELSE memo_put(" + sql + ", " + key.String() + ") END"
}

func (c *compiler) inSubquery(at place, subject ast.Expr, tree *ast.SelectStmt) value {
	exprs := []ast.Expr{subject}
	if row, isRow := bare(subject).(*ast.VectorExpr); isRow {
		exprs = row.List
	}
	subjects := c.exprs(at, exprs)
	inner, outer := c.subquery(at, tree)
	columns := inner.values()
	if len(columns) != len(subjects) {
		return c.fail(refusal.Syntax.New("The subquery of an IN gives %d columns, for %d on its left.", len(columns), len(subjects)))
	}
	if subjects[0].direct {
		inner.mention.subject = new(subjects[0])
	}
	alias := c.newName()
	var left, present []string
	hostAt, forms := 0, [][2]value(nil)
	for i := range columns {
		// Where the subquery's table lacks the column, SQL takes the outer row's, and the IN is true of every row.
		if own := inner.options(i)[0]; own.direct && own.sql == subjects[i].sql && len(columns) == 1 && !c.readsUnloaded() {
			return c.fail(refusal.Column.New("The table in the subquery has no column %s.", c.written(exprs[i])).Then("Select one of its own columns."))
		}
		if at.negated {
			c.seekIn(inner.options(i)...)
		}
		for _, option := range inner.options(i) {
			c.pair(subjects[i], option, false)
		}
		columns[i].sql = alias + "." + outputName(i)
		present = append(present, columns[i].sql+" IS NOT NULL")
		if forms == nil && c.matchByHost(subjects[i], columns[i]) {
			hostAt, forms = i, hostForms(subjects[i], columns[i])
		}
		var collation string
		subjects[i], columns[i], collation = c.align("=", subjects[i], columns[i])
		left = append(left, subjects[i].sql+collation)
	}
	if forms == nil {
		forms = [][2]value{{{sql: left[0]}, columns[0]}}
	}
	var tests []string
	for _, form := range forms {
		left[hostAt], columns[hostAt] = form[0].sql, form[1]
		tests = append(tests, "("+strings.Join(left, ", ")+") IN (SELECT "+joinSQL(columns)+" FROM ("+inner.render()+") AS "+alias+
			" WHERE "+strings.Join(present, " AND ")+")")
	}
	return combine(condition, "("+strings.Join(tests, " OR ")+")", append(subjects, outer)...)
}
