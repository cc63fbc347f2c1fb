package sqldb

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"
)

// scale says in what unit an expression would give a proportion.
type scale struct {
	power   int  // of ten that stands for the whole: 2 for a value out of 100
	isRatio bool // it divides or averages
}

// scales holds the scale of each name that a statement has defined so far.
type scales struct {
	named      map[string]scale
	isOutOf100 func(column string) bool
}

// Shares returns the statement's names, in lower case, for ratios in which 1 is the whole, such as avg(has_mfa).
// It follows names through subqueries. isOutOf100 tells the tables' columns that are percentages already.
func (s *Statement) Shares(isOutOf100 func(column string) bool) map[string]bool {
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
	known, shares := scales{map[string]scale{}, isOutOf100}, map[string]bool{}
	for _, next := range definitions {
		name, found := strings.ToLower(next.name.Name), known.of(next.value)
		if !found.isRatio && isOutOf100(name) {
			found.power = 2
		}
		known.named[name], shares[name] = found, found.isRatio && found.power < 2
	}
	return shares
}

// columnOf returns the expression at a position of a SELECT's first result list, or nil.
func columnOf(statement *ast.SelectStmt, position int) ast.Expr {
	if query, isQuery := statement.Cores[0].(*ast.SelectQuery); isQuery && position < len(query.Columns) {
		return query.Columns[position].Expr
	}
	return nil
}

// of looks only at what gives the value. A condition, such as a CASE's WHEN, has no scale.
func (s scales) of(expr ast.Expr) scale {
	switch expr := expr.(type) {
	case *ast.Ident:
		found, isDefined := s.named[strings.ToLower(expr.Name)]
		if !isDefined && s.isOutOf100(strings.ToLower(expr.Name)) {
			found.power = 2
		}
		return found
	case *ast.QualifiedRef:
		return s.of(expr.Parts[len(expr.Parts)-1])
	case *ast.Literal:
		number, _ := strconv.ParseFloat(expr.Value, 64)
		if power := int(math.Round(math.Log10(number))); number > 0 && number == math.Pow10(power) {
			return scale{power: power}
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
		return s.largest(results...)
	case *ast.FuncCall:
		return s.ofCall(expr)
	case *ast.BinaryExpr:
		return s.ofOperation(expr)
	}
	return scale{}
}

func (s scales) ofCall(call *ast.FuncCall) scale {
	switch name := strings.ToLower(call.Name.Name); {
	case name == "percent_rank", name == "cume_dist":
		return scale{isRatio: true}
	case name == "count", len(call.Args) == 0:
		return scale{}
	case name == "avg":
		return scale{s.of(call.Args[0]).power, true}
	case slices.Contains([]string{"coalesce", "ifnull", "isnull", "iif", "if", "min", "max", "least", "greatest"}, name):
		return s.largest(call.Args...)
	default:
		return s.of(call.Args[0])
	}
}

func (s scales) ofOperation(operation *ast.BinaryExpr) scale {
	switch operation.Op {
	case ast.OpMul:
		x, y := s.of(operation.X), s.of(operation.Y)
		return scale{x.power + y.power, x.isRatio || y.isRatio}
	case ast.OpDiv:
		return scale{s.of(operation.X).power - s.of(operation.Y).power, true}
	case ast.OpAdd, ast.OpSub:
		return s.largest(operation.X, operation.Y)
	default:
		return scale{}
	}
}

// largest gives the scale of values that are in one unit, where a plain number among them does not show it.
func (s scales) largest(exprs ...ast.Expr) (all scale) {
	for _, expr := range exprs {
		next := s.of(expr)
		all = scale{max(all.power, next.power), all.isRatio || next.isRatio}
	}
	return all
}
