package sqldb

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// Scale says in what unit an expression would give a proportion. Where values of two scales are combined, the later one here counts.
type Scale uint8

// The scales.
const (
	Plain      Scale = iota // nothing in it makes a proportion
	Average                 // of values in an unknown unit, such as avg(has_mfa)
	Share                   // a quotient, in which 1 is the whole
	Percentage              // the name of a value that is out of 100
	Doubtful                // such a name divided by something, which may or may not have changed its unit
	Hundredths              // multiplied by 100
)

// scales holds the scale of each name that a statement has defined so far.
type scales struct {
	named      map[string]Scale
	isOutOf100 func(column string) bool
}

// Scales returns the scale of each name that the statement defines, in lower case.
// It follows names through subqueries. isOutOf100 tells the tables' columns that may be percentages already.
func (s *Statement) Scales(isOutOf100 func(column string) bool) map[string]Scale {
	type definition struct {
		name  *ast.Ident
		value ast.Expr
		after int // where its SELECT ends, which is before the end of any that reads it
	}
	var definitions []definition
	ast.Walk(s.tree, func(node ast.Node) bool {
		switch node := node.(type) {
		case *ast.SelectQuery:
			for _, column := range node.Columns {
				if column.Alias != nil {
					definitions = append(definitions, definition{column.Alias, column.Expr, node.End()})
				}
			}
		case *ast.CTE:
			for i, name := range node.Columns {
				definitions = append(definitions, definition{name, columnOf(node.Select, i), node.End()})
			}
		}
		return true
	})
	slices.SortStableFunc(definitions, func(a, b definition) int { return cmp.Compare(a.after, b.after) })
	known := scales{map[string]Scale{}, isOutOf100}
	for _, next := range definitions {
		known.named[strings.ToLower(next.name.Name)] = known.of(next.value)
	}
	return known.named
}

// columnOf returns the expression at a position of a SELECT's first result list, or nil.
func columnOf(statement *ast.SelectStmt, position int) ast.Expr {
	if query, isQuery := statement.Cores[0].(*ast.SelectQuery); isQuery && position < len(query.Columns) {
		return query.Columns[position].Expr
	}
	return nil
}

// of looks only at what gives the value. A condition, such as a CASE's WHEN, has no scale.
func (s scales) of(expr ast.Expr) Scale {
	switch expr := expr.(type) {
	case *ast.Ident:
		name := strings.ToLower(expr.Name)
		if found := s.named[name]; found != Hundredths && (found != Plain || !s.isOutOf100(name)) {
			return found
		}
		return Percentage
	case *ast.QualifiedRef:
		return s.of(expr.Parts[len(expr.Parts)-1])
	case *ast.Literal:
		if numberOf(expr) == 100 {
			return Hundredths
		}
	case *ast.ParenExpr:
		return s.of(expr.X)
	case *ast.UnaryExpr:
		return s.of(expr.X)
	case *ast.CastExpr:
		return s.of(expr.X)
	case *ast.SubqueryExpr:
		return s.of(columnOf(expr.Select, 0))
	case *ast.CaseExpr:
		results := []ast.Expr{expr.Else}
		for _, branch := range expr.Whens {
			results = append(results, branch.Then)
		}
		return s.combined(results...)
	case *ast.FuncCall:
		return s.ofCall(expr)
	case *ast.BinaryExpr:
		return s.ofOperation(expr)
	}
	return Plain
}

// numberOf returns a literal's value, or 0.
func numberOf(expr ast.Expr) (number float64) {
	if literal, isLiteral := expr.(*ast.Literal); isLiteral {
		number, _ = strconv.ParseFloat(literal.Value, 64)
	}
	return number
}

func (s scales) ofCall(call *ast.FuncCall) Scale {
	switch name := strings.ToLower(call.Name.Name); {
	case name == "percent_rank", name == "cume_dist":
		return Share
	case name == "count", len(call.Args) == 0:
		return Plain
	case name == "avg":
		return max(Average, s.of(call.Args[0]))
	case slices.Contains([]string{"coalesce", "ifnull", "isnull", "iif", "if", "min", "max", "least", "greatest"}, name):
		return s.combined(call.Args...)
	default:
		return s.of(call.Args[0])
	}
}

func (s scales) ofOperation(operation *ast.BinaryExpr) Scale {
	isRounding := func(factor ast.Expr) bool { return numberOf(factor) == 1000 || numberOf(factor) == 10_000 } // as in round(x * 1000) / 10
	switch operation.Op {
	case ast.OpDiv:
		if dividend := s.of(operation.X); dividend != Percentage {
			return max(Share, dividend)
		}
		return Doubtful
	case ast.OpMul:
		if isRounding(operation.X) || isRounding(operation.Y) {
			return Hundredths
		}
		return s.combined(operation.X, operation.Y)
	case ast.OpAdd, ast.OpSub:
		return s.combined(operation.X, operation.Y)
	default:
		return Plain
	}
}

func (s scales) combined(exprs ...ast.Expr) (all Scale) {
	for _, expr := range exprs {
		all = max(all, s.of(expr))
	}
	return all
}
