package typed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// query compiles one SELECT, but for its ORDER BY and LIMIT.
func (c *compiler) query(s *scope, tree *ast.SelectQuery) *core {
	joins := c.from(s, tree.From)
	s.windows = tree.Windows

	// Aggregates need to know how the rows are joined and grouped, and those clauses may name the other columns' aliases.
	pending := map[*output]*ast.ResultColumn{}
	for position, column := range c.leadingAliases(s, tree.Columns) {
		if star, isStar := column.Expr.(*ast.Star); isStar {
			c.expand(s, star)
			continue
		}
		next := &output{name: c.columnName(s, column), written: c.source(column.Expr), alias: column.Alias != nil}
		next.compile = func() value {
			return c.expr(place{scope: s, whole: s.wholeNumbers || isBucket(column, position, tree.GroupBy, c.source)}, column.Expr)
		}
		s.outputs = append(s.outputs, next)
		if pending[next] = column; !hasAggregate(column.Expr) && !namesAlias(s, column.Expr) {
			next.value()
		}
	}
	var body []piece
	if tree.From != nil {
		body = append(body, fixed(" FROM "), joins())
	}
	if tree.Where != nil {
		where := c.restriction(s, tree.Where, nil)
		s.restrict(where, s.items)
		body = append(body, fixed(" WHERE "+where.sql))
	}
	body = append(body, fixed(c.groupBy(s, tree.GroupBy)))
	for _, next := range s.outputs {
		if pending[next] != nil {
			next.value()
		}
	}
	if tree.Having != nil {
		having := c.condition(place{scope: s, afterGroups: true}, tree.Having)
		body = append(body, fixed(" HAVING "+c.checkUngrouped(s, having).sql))
	}
	for _, next := range s.outputs {
		c.finishOutput(s, next, pending[next])
		if tree.Distinct == ast.DistinctDistinct {
			c.noteSplitClients(next.value())
		}
	}
	return &core{outputs: s.outputs, distinct: tree.Distinct == ast.DistinctDistinct, body: sequence(body...)}
}

// namesAlias reports whether an expression needs an earlier column that is not compiled yet.
func namesAlias(s *scope, expr ast.Expr) (found bool) {
	ast.Walk(expr, func(node ast.Node) bool {
		if name, isName := node.(*ast.Ident); isName {
			earlier := s.output(name.Name)
			found = found || earlier != nil && earlier.alias && earlier.compiled == nil && earlier != s.outputs[len(s.outputs)-1]
		}
		_, isQualified := node.(*ast.QualifiedRef)
		return !isQualified
	})
	return found
}

// finishOutput notes whether a column's rows may be repeated, and checks that it has one value in each group.
// The tree is nil for a column that * stands for.
func (c *compiler) finishOutput(s *scope, next *output, tree *ast.ResultColumn) {
	written := next.name
	if tree != nil {
		written = c.written(tree.Expr)
	}
	finish := func(result value) value {
		result.repeated = result.repeated || result.row != nil && s.reads(result) && !s.meetsOnce(result, nil)
		if result.aggregate || result.varies {
			return c.checkUngrouped(s, result)
		}
		return c.checkOneValue(s, result, written)
	}
	if compile := next.compile; next.compiled == nil {
		next.compile = func() value { return finish(compile()) }
		return
	}
	next.compiled = new(finish(*next.compiled))
}

// reads reports whether a value reads a column of the scope's own items.
func (s *scope) reads(v value) bool {
	return slices.ContainsFunc(v.refs, func(read ref) bool { return read.item.scope == s })
}

func (c *compiler) expand(s *scope, star *ast.Star) {
	before := len(s.outputs)
	for _, it := range s.items {
		if star.Table != nil && !strings.EqualFold(it.name, star.Table.Name) {
			continue
		}
		for position, name := range it.columns {
			if it.merged[position] != nil && star.Table == nil {
				continue
			}
			s.outputs = append(s.outputs, &output{name: name, compile: func() value {
				for _, later := range slices.Backward(s.items) {
					if shared := later.merged[later.find(name)]; shared != nil && star.Table == nil && shared.refs != nil && shared.refs[0].item == it {
						return *shared
					}
				}
				return c.column(it, position)
			}})
		}
	}
	if len(s.outputs) == before {
		failed := c.fail(refusal.Table.New("%s names no table of the FROM.", c.written(star)))
		s.outputs = append(s.outputs, &output{compiled: &failed})
	}
}

// columnName follows SQLite: the alias, the column's own name, or else the expression as it was written.
func (c *compiler) columnName(s *scope, column *ast.ResultColumn) string {
	if column.Alias != nil {
		return column.Alias.Name
	}
	name := nameOf(column.Expr)
	for _, it := range s.items {
		if position := it.find(name); position >= 0 {
			return it.columns[position]
		}
	}
	return c.source(column.Expr)
}

// nameOf is empty for an expression that is more than a name.
func nameOf(expr ast.Expr) string {
	switch expr := bare(expr).(type) {
	case *ast.Ident:
		return expr.Name
	case *ast.QualifiedRef:
		return expr.Parts[len(expr.Parts)-1].Name
	}
	return ""
}

func bare(expr ast.Expr) ast.Expr {
	if brackets, ok := expr.(*ast.ParenExpr); ok {
		return bare(brackets.X)
	}
	return expr
}

// outputAt returns the position of the result column that a term of GROUP BY or ORDER BY names, or -1.
func (c *compiler) outputAt(outputs []*output, term ast.Expr) int {
	var name string
	switch term := bare(term).(type) {
	case *ast.Ident:
		name = term.Name
	case *ast.Literal:
		if name = term.Value; term.Kind != ast.LitInteger {
			break // MySQL's habit of ORDER BY 'total' would order nothing
		}
		if number, _ := strconv.Atoi(term.Value); 1 <= number && number <= len(outputs) {
			return number - 1
		}
		c.fail(refusal.Column.New("There is no result column number %.20s; there are %d.", term.Value, len(outputs)))
	}
	named := func(next *output) bool { return name != "" && strings.EqualFold(next.name, name) }
	if aliased := slices.IndexFunc(outputs, func(next *output) bool { return next.alias && named(next) }); aliased >= 0 {
		return aliased
	}
	return slices.IndexFunc(outputs, named)
}

func (c *compiler) groupBy(s *scope, terms []ast.Expr) string {
	var sqls []string
	for _, term := range terms {
		position := c.outputAt(s.outputs, term)
		var key value
		// In SELECT CASE … END AS status … GROUP BY status, the result column is meant, unless it is an aggregate.
		if position >= 0 && (s.outputs[position].compiled != nil || nameOf(term) == "") {
			key = s.outputs[position].value()
			sqls = append(sqls, strconv.Itoa(position+1)+key.grouping())
		} else {
			key = c.expr(place{scope: s, whole: dividesByNumber(term)}, term)
			sqls = append(sqls, key.sql+key.grouping())
		}
		c.noteSplitClients(key)
		s.grouped = append(s.grouped, key)
	}
	if sqls == nil {
		return ""
	}
	return " GROUP BY " + strings.Join(sqls, ", ")
}

// finish compiles ORDER BY and LIMIT, and finds the relation's keys.
func (c *compiler) finish(r *relation, s *scope, tree *ast.SelectQuery) {
	var terms []string
	for i, term := range tree.OrderBy {
		position := -1
		for _, member := range r.cores {
			if position < 0 {
				position = c.outputAt(member.outputs, term.Expr)
			}
			if position < 0 && len(r.cores) > 1 {
				position = slices.IndexFunc(member.outputs, func(next *output) bool { return strings.EqualFold(next.written, c.source(term.Expr)) })
			}
		}
		if position < 0 && len(r.cores) > 1 {
			c.fail(refusal.Column.New("After a UNION, ORDER BY takes only result columns, not %s.", c.written(term.Expr)).
				Then("Write SELECT * FROM (… UNION …) ORDER BY %s.", c.written(term.Expr)))
			return
		}
		var key value
		if position >= 0 {
			key = r.options(position)[0]
			terms = append(terms, strconv.Itoa(position+1)+either(r.options(position)...).order()+direction(term))
		} else {
			key = c.checkUngrouped(s, c.expr(place{scope: s, afterGroups: true}, term.Expr))
			c.checkDistinctOrder(r.cores[0], key, term)
			terms = append(terms, key.sorted()+direction(term))
		}
		if tree.Limit != nil {
			terms[i] += c.nullsLast(term, key)
		}
		c.useAmount(key)
		if position >= 0 {
			c.noteLetterOrder(r.options(position)...)
		} else {
			c.noteLetterOrder(key)
		}
		switch {
		case len(r.cores) > 1: // SQLite orders a compound only by whole columns, so a rank needs a SELECT round it
			if merged := either(r.options(position)...); merged.isRanked() && !r.recursive {
				terms[i], r.isWrapped = c.byRank(value{sql: outputName(position), meaning: merged}, term), true
			}
		case key.isRanked():
			terms[i] = c.byRank(key, term)
		case i == 0:
			orderBy(key, key.order())
			if tree.Limit != nil {
				c.useOrder(s, term, key)
			}
		}
	}
	if terms != nil {
		r.tail = " ORDER BY " + strings.Join(terms, ", ")
	}
	if tree.Limit != nil {
		at := place{scope: r.with, whole: true}
		if r.tail += " LIMIT " + c.expr(at, tree.Limit.Count).sql; tree.Limit.Offset != nil {
			r.tail += " OFFSET " + c.expr(at, tree.Limit.Offset).sql
		}
	}
	if r.picks = r.tail != ""; len(r.cores) == 1 {
		r.keys = s.keys()
		if r.cores[0].distinct {
			r.keys = append(r.keys, allPositions(len(r.columns)))
		}
	}
}

func allPositions(count int) []int {
	positions := make([]int, count)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

func direction(term *ast.OrderingTerm) string {
	return map[ast.SortOrder]string{ast.SortDesc: " DESC"}[term.Order] +
		map[ast.NullsOrder]string{ast.NullsFirst: " NULLS FIRST", ast.NullsLast: " NULLS LAST"}[term.Nulls]
}

// orderTerms compiles the ORDER BY of an aggregate or a window.
func (c *compiler) orderTerms(at place, terms []*ast.OrderingTerm) value {
	var keys []value
	var sqls []string
	for _, term := range terms {
		key := c.expr(at, term.Expr)
		c.noteLetterOrder(key)
		if keys = append(keys, key); key.isRanked() {
			sqls = append(sqls, c.byRank(key, term))
		} else {
			sqls = append(sqls, key.sorted()+direction(term)+c.nullsLast(term, key))
		}
	}
	if len(keys) > 0 && at.inWindow {
		c.useAmount(keys[0])
		c.useOrder(at.scope, terms[0], keys[0])
	}
	if sqls == nil {
		return value{}
	}
	return combine(unknown, " ORDER BY "+strings.Join(sqls, ", "), keys...)
}
