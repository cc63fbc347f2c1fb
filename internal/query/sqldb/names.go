package sqldb

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// HasName reports whether any of the statement's identifiers passes the test.
func (s *Statement) HasName(test func(string) bool) (found bool) {
	ast.Walk(s.tree, func(node ast.Node) bool {
		name, isName := node.(*ast.Ident)
		found = found || isName && test(name.Name)
		return !found
	})
	return found
}

// GroupsBy reports whether the result's column at this position, from 0, is a term of the statement's GROUP BY.
func (s *Statement) GroupsBy(position int) bool {
	query, isQuery := s.tree.Cores[0].(*ast.SelectQuery)
	if !isQuery || position >= len(query.Columns) {
		return false
	}
	column := query.Columns[position]
	textOf := func(node ast.Node) string { return s.text[node.Pos():node.End()] }
	return slices.ContainsFunc(query.GroupBy, func(term ast.Expr) bool {
		name, isName := term.(*ast.Ident)
		return textOf(term) == strconv.Itoa(position+1) || strings.EqualFold(textOf(term), textOf(column.Expr)) ||
			isName && column.Alias != nil && strings.EqualFold(name.Name, column.Alias.Name)
	})
}
