package typed

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// This file writes the condition under which one row of a FROM's item matters to the statement. It is made of the
// statement's own conditions. Any that cannot be used is left out, so it may hold of too many rows, but never of too few.

// maxLevels bounds how many enclosing SELECTs are taken into account.
const maxLevels = 3

// clause is one of the conditions that a WHERE or an ON joins with AND.
type clause struct {
	value
	joined  []*item // for the ON of a LEFT JOIN, the items that it restricts
	inDoubt bool    // it reads a part of a table that is not known for some clients
}

// mention is the place where a subquery stands in an expression.
type mention struct {
	scope   *scope
	subject *value // the left side of an IN, if that is a column
}

// relevance writes the conditions for one check.
type relevance struct {
	avoidsGaps bool     // use nothing that is not known for some clients
	without    []string // the SQL of the clauses to leave out
}

// of returns the condition for a row of target, of which only the columns that pass has are there.
func (r relevance) of(target *item, has func(position int) bool, level int) string {
	return r.within(target.scope, target, has, nil, level)
}

// within returns the condition for a row of target, which it joins to the scope's other items. Inner adds clauses.
// For a subquery's row target is nil, and inner links that row to the scope. The scope's clauses that hold
// a subquery are then left out, since this subquery may be one of them.
func (r relevance) within(s *scope, target *item, has func(int) bool, inner []clause, level int) string {
	present := slices.DeleteFunc(slices.Clone(s.items), func(it *item) bool { return it != target && r.source(it) == "" })
	isMissing := func(read ref) bool {
		switch it := read.item; {
		case it.scope != s:
			return false
		case it == target:
			return !has(read.column)
		default:
			return !slices.Contains(present, it) || r.avoidsGaps && read.isInDoubt()
		}
	}
	isUsable := func(next clause) bool {
		return (!r.avoidsGaps || !next.inDoubt) && (target != nil || !next.varies) &&
			!slices.Contains(r.without, next.sql) && !slices.ContainsFunc(next.refs, isMissing)
	}

	var required, optional []string
	for _, it := range slices.Clone(present) {
		on := slices.DeleteFunc(slices.Clone(s.clauses), func(next clause) bool { return !slices.Equal(next.joined, []*item{it}) })
		switch {
		case it == target:
		case !it.optional:
			required = append(required, ", "+r.source(it))
		case len(on) == 0 || r.avoidsGaps && it.lacksRows() || slices.ContainsFunc(on, func(next clause) bool { return !isUsable(next) || s.isOuter(next) }):
			present = slices.DeleteFunc(present, func(other *item) bool { return other == it })
		default:
			optional = append(optional, " LEFT JOIN "+r.source(it)+" ON "+allOf(on))
		}
	}

	own := slices.DeleteFunc(slices.Clone(s.clauses), func(next clause) bool {
		// A missing row of the optional side also matters where the WHERE tests that there is none.
		testsAbsence := next.joined == nil && r.avoidsGaps && target != nil && target.optional && next.readsItem(target)
		return !isUsable(next) || testsAbsence || next.joined != nil && !slices.Contains(next.joined, target)
	})
	own = append(own, slices.DeleteFunc(inner, func(next clause) bool { return slices.ContainsFunc(next.refs, isMissing) })...)
	ties := slices.DeleteFunc(slices.Clone(own), func(next clause) bool { return !s.isOuter(next) || target == nil })
	own = slices.DeleteFunc(own, func(next clause) bool {
		return s.isOuter(next) && (target != nil || slices.ContainsFunc(s.clauses, next.equals))
	})
	if outer := r.enclosing(s, ties, isMissing, level); outer != always {
		own = append(own, clause{value: value{sql: outer}})
	}
	if len(own) == 0 || len(required)+len(optional) == 0 {
		return allOf(own)
	}
	return "EXISTS (SELECT 1 FROM (SELECT 1)" + strings.Join(slices.Concat(required, optional), "") + " WHERE " + allOf(own) + ")"
}

func (c clause) equals(other clause) bool { return c.sql == other.sql }

// isOuter reports whether a clause reads a column of an enclosing scope.
func (s *scope) isOuter(next clause) bool {
	return slices.ContainsFunc(next.refs, func(read ref) bool { return read.item.scope != s })
}

// enclosing returns the conditions that the enclosing SELECT puts on a scope's rows. Ties are the scope's clauses that read outer columns.
func (r relevance) enclosing(s *scope, ties []clause, isMissing func(ref) bool, level int) string {
	inner := s.relation
	if inner == nil || level == maxLevels {
		return always
	}
	isPassedOn := func(position int) bool {
		column := s.outputs[position].compiled
		// A row that the outer SELECT drops can still push another past a LIMIT, or change its rank.
		if inner.picks || inner.recursive || s.hasWindows || column == nil || !column.direct {
			return false
		}
		// A missing row of an optional item comes out as nulls, which the outer SELECT may be looking for.
		read := column.refs[0]
		return read.item.scope == s && !isMissing(read) && (!r.avoidsGaps || !read.isInDoubt() && !read.item.optional)
	}

	if at := inner.mention; at != nil {
		ties = slices.DeleteFunc(ties, func(next clause) bool {
			return slices.ContainsFunc(next.refs, func(read ref) bool { return read.item.scope != s && read.item.scope != at.scope })
		})
		if subject := at.subject; subject != nil && subject.refs[0].item.scope == at.scope && isPassedOn(0) {
			ties = append(ties, clause{value: derive(condition, "(%s"+subject.order()+" = %s)", *subject, *s.outputs[0].compiled)})
		}
		if len(ties) == 0 {
			return always
		}
		return r.within(at.scope, nil, nil, ties, level+1)
	}

	var columns []string
	for position := range s.outputs {
		if isPassedOn(position) {
			columns = append(columns, s.outputs[position].compiled.sql+" AS "+outputName(position))
		}
	}
	if len(columns) == 0 || len(inner.readers) != 1 {
		return always
	}
	outer := r.of(inner.readers[0], isPassedOn, level+1)
	if outer == always {
		return always
	}
	return "EXISTS (SELECT 1 FROM (SELECT " + strings.Join(columns, ", ") + ") AS " + inner.readers[0].alias + " WHERE " + outer + ")"
}

// source writes an item for a FROM. It is empty if the item cannot stand there by itself.
func (r relevance) source(it *item) string {
	switch {
	case it.table != nil && r.avoidsGaps && it.lacksRows():
		return it.withMissingClients()
	case it.table != nil:
		return Quote(it.table.Name) + " AS " + it.alias
	case it.relation == nil || r.avoidsGaps && it.relation.inDoubt:
		return ""
	case it.common != "":
		return it.common + " AS " + it.alias
	}
	return "(" + it.relation.render() + ") AS " + it.alias
}

func (v value) readsItem(it *item) bool {
	return slices.ContainsFunc(v.refs, func(read ref) bool { return read.item == it })
}

func anyColumn(int) bool { return true }

const always = "1"

func allOf(clauses []clause) string {
	if len(clauses) == 0 {
		return always
	}
	sqls := make([]string, len(clauses))
	for i, next := range clauses {
		sqls[i] = next.sql
	}
	return "(" + strings.Join(sqls, " AND ") + ")"
}

// restriction compiles a WHERE or an ON, and keeps each of its clauses.
func (c *compiler) restriction(s *scope, expr ast.Expr, joined []*item) value {
	if both, ok := bare(regroup(expr)).(*ast.BinaryExpr); ok && both.Op == ast.OpAnd {
		return and(c.restriction(s, both.X, joined), c.restriction(s, both.Y, joined))
	}
	before := c.doubts
	result := c.condition(place{scope: s}, expr)
	s.clauses = append(s.clauses, clause{value: result, joined: joined, inDoubt: c.doubts > before})
	return result
}

// withCTEs puts the definitions of all the statement's CTEs before a check.
func (c *compiler) withCTEs(sql string) string {
	return (&scope{ctes: c.ctes}).with() + sql
}
