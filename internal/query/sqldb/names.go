package sqldb

import "github.com/sqlc-dev/meyer/ast"

// HasName reports whether any of the statement's identifiers passes the test.
func (s *Statement) HasName(test func(string) bool) (found bool) {
	ast.Walk(s.tree, func(node ast.Node) bool {
		name, isName := node.(*ast.Ident)
		found = found || isName && test(name.Name)
		return !found
	})
	return found
}
