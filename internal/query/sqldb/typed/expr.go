package typed

import (
	"strings"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

func (c *compiler) expr(at place, expr ast.Expr) value {
	if c.err != nil || c.depth == maxNesting {
		return c.tooDeep()
	}
	c.depth++
	result := c.checkStray(c.dispatch(at, regroup(expr)))
	c.depth--
	result.sql = c.spend(result.sql)
	return result
}

func (c *compiler) exprs(at place, exprs []ast.Expr) []value {
	values := make([]value, len(exprs))
	for i, expr := range exprs {
		values[i] = c.expr(at, expr)
	}
	return values
}

func (c *compiler) dispatch(at place, expr ast.Expr) value {
	switch expr := expr.(type) {
	case *ast.Literal:
		return c.literal(expr)
	case *ast.Ident:
		return c.reference(at, "", expr.Name)
	case *ast.QualifiedRef:
		return c.reference(at, expr.Parts[len(expr.Parts)-2].Name, nameOf(expr))
	case *ast.ParenExpr:
		return c.expr(at, expr.X)
	case *ast.UnaryExpr:
		return c.unary(at, expr)
	case *ast.BinaryExpr:
		return c.binary(at, expr)
	case *ast.IsExpr:
		if expr.Not != expr.Distinct {
			return c.comparison(at, "IS NOT", expr.X, expr.Y)
		}
		return c.comparison(at, "IS", expr.X, expr.Y)
	case *ast.NullCheckExpr:
		at.negated = at.negated != (expr.Test == ast.TestIsNull)
		subject := c.expr(at, expr.X)
		c.seekJoined(at, subject)
		return negate(derive(condition, "(%s IS NULL)", subject), expr.Test != ast.TestIsNull)
	case *ast.BetweenExpr:
		return negate(and(c.comparison(at, ">=", expr.X, expr.Lo), c.comparison(at, "<=", expr.X, expr.Hi)), expr.Not)
	case *ast.InExpr:
		at.negated = at.negated != expr.Not
		return negate(c.in(at, expr), expr.Not)
	case *ast.LikeExpr:
		at.hedged = at.hedged || expr.Not
		return negate(c.like(at, expr), expr.Not)
	case *ast.CaseExpr:
		return c.cases(at, expr)
	case *ast.CastExpr:
		if expr.Type == nil {
			return c.fail(refusal.Syntax.New("%s names no type.", c.written(expr)))
		}
		return c.cast(at, expr.X, expr.Type.Name, expr.Type.Args)
	case *ast.CollateExpr:
		return c.collate(at, expr)
	case *ast.FuncCall:
		return c.call(at, expr)
	case *ast.ExistsExpr:
		return c.exists(at, expr.Select)
	case *ast.SubqueryExpr:
		return c.scalar(at, expr)
	case *ast.VectorExpr:
		return apply(unknown, "", c.exprs(at, expr.List)...)
	case *ast.BindParam:
		return c.fail(refusal.Syntax.New("The SQL has a parameter, which nothing would fill.").Then("Write the value into the SQL."))
	}
	return c.fail(refusal.Syntax.New("%s cannot stand here.", c.written(expr)))
}

func (c *compiler) literal(expr *ast.Literal) value {
	switch expr.Kind {
	case ast.LitNull:
		return null()
	case ast.LitString:
		return textValue(expr.Value)
	case ast.LitInteger, ast.LitFloat:
		return numberValue(expr.Raw)
	case ast.LitCurrentDate:
		return c.today()
	case ast.LitCurrentTime:
		return textValue(c.Now.In(c.zone()).Format(time.TimeOnly))
	case ast.LitCurrentTimestamp:
		return c.now()
	}
	return value{sql: expr.Raw}
}

func negate(v value, not bool) value {
	if !not {
		return v
	}
	return derive(condition, "(NOT %s)", v)
}

// condition compiles an expression that is taken as true or false. SQLite would take any text for false.
func (c *compiler) condition(at place, expr ast.Expr) value {
	result := c.expr(at, expr)
	switch {
	case result.isString():
		return c.fail(refusal.Other.New("%s stands alone, where a condition must.", c.written(expr)).Then("Write column IN ('a', 'b'), or column = 'a' OR column = 'b'."))
	case result.typ == Text && result.origin != nil || result.isDate():
		return c.fail(refusal.Other.New("%s is not true or false.", c.written(expr)).
			Then("Compare it with a value, or write %s IS NOT NULL.%s", c.written(expr), result.origin.listing()))
	case result.typ == Boolean && result.direct:
		result.implies = impliedBy("=", result, booleanValue(true))
	}
	return result
}

func (c *compiler) unary(at place, expr *ast.UnaryExpr) value {
	if expr.Op == ast.OpNot {
		at.hedged, at.negated = true, !at.negated
		operand := c.condition(at, expr.X)
		result := negate(operand, true)
		if operand.typ == Boolean && operand.direct {
			result.implies = impliedBy("=", operand, booleanValue(false))
		}
		return result
	}
	switch operand := c.expr(at, expr.X); {
	case expr.Op == ast.OpPlus:
		return operand
	case expr.Op == ast.OpBitNot:
		return derive(Integer, "(~%s)", operand)
	case operand.literal != nil && operand.isNumeric() && !strings.HasPrefix(*operand.literal, "-"):
		return numberValue("-" + *operand.literal)
	default:
		return c.arithmetic(at, expr, ast.OpMul, numberValue("-1"), operand)
	}
}

func (c *compiler) binary(at place, expr *ast.BinaryExpr) value {
	switch expr.Op {
	case ast.OpAnd:
		return and(c.condition(at, expr.X), c.condition(at, expr.Y))
	case ast.OpOr:
		at.hedged = true
		return or(c.condition(at, expr.X), c.condition(at, expr.Y))
	case ast.OpEq, ast.OpNe, ast.OpLt, ast.OpLe, ast.OpGt, ast.OpGe:
		if inner, ok := expr.X.(*ast.BinaryExpr); ok && ast.OpEq <= inner.Op && inner.Op <= ast.OpGe && (expr.Op >= ast.OpLt || isConcatenation(inner.Y)) {
			return c.fail(refusal.Syntax.New("%s compares the result of a comparison.", c.written(expr)).Then("Join conditions with AND or OR, or write x BETWEEN a AND b."))
		}
		return c.comparison(at, expr.Op.String(), expr.X, expr.Y)
	case ast.OpConcat:
		return c.concatenate(c.operand(at, expr.X), c.operand(at, expr.Y))
	case ast.OpPtr, ast.OpPtr2:
		return derive(unknown, "(%s "+expr.Op.String()+" %s)", c.expr(at, expr.X), c.operand(at, expr.Y))
	case ast.OpAdd, ast.OpSub, ast.OpMul, ast.OpDiv, ast.OpMod:
		return c.calculation(at, expr)
	}
	return derive(Integer, "(%s "+expr.Op.String()+" %s)", c.expr(at, expr.X), c.expr(at, expr.Y))
}

func isConcatenation(expr ast.Expr) bool {
	operation, ok := expr.(*ast.BinaryExpr)
	return ok && operation.Op == ast.OpConcat
}

func (c *compiler) concatenate(a, b value) value {
	if a.typ == condition && b.typ == condition { // MySQL's OR
		return or(a, b)
	}
	if result, ok := constantText("||", a, b); ok {
		return result
	}
	result := derive(textType(a, b), "(%s || %s)", a, b)
	if result.formats = formatOf(a); a.isConstant() {
		result.formats = formatOf(b)
	}
	return result
}

// textType is the type of text that is made of these values. With an id in it, it compares exactly.
func textType(parts ...value) Type {
	for _, part := range parts {
		if part.typ == ID {
			return ID
		}
	}
	return Text
}

// oneOf makes a value that is one of the options, given SQL that also reads the other parts.
func oneOf(sql string, options []value, others ...value) value {
	result := combine(unknown, sql, append(others, options...)...)
	result.meaning = either(options...)
	result.repeated = false
	return result.amountOf(options...)
}

// choice calls a function that returns one of its arguments.
func choice(function string, options ...value) value {
	return oneOf(function+"("+joinSQL(options)+")", options)
}

func (c *compiler) cases(at place, expr *ast.CaseExpr) value {
	at.hedged = true
	var sql strings.Builder
	var tests, options []value
	for _, when := range expr.Whens {
		var test value
		if expr.Operand != nil {
			test = c.comparison(at, "=", expr.Operand, when.When)
		} else {
			test = c.condition(at, when.When)
		}
		option := c.operand(at, when.Then)
		tests, options = append(tests, test), append(options, option)
		sql.WriteString(" WHEN " + test.sql + " THEN " + option.sql)
	}
	if expr.Else != nil {
		options = append(options, c.operand(at, expr.Else))
		sql.WriteString(" ELSE " + options[len(options)-1].sql)
	}
	anyTest := tests[0]
	for _, next := range tests[1:] {
		anyTest = or(anyTest, next)
	}
	c.useNulls(at.scope, nullUse{value: anyTest, effect: "CASE gives its ELSE to %s"})
	c.recordWrap(options)
	result := oneOf("CASE"+sql.String()+" END", options, tests...)
	result.billing = result.billing.chosenBy(anyAmount(tests, options), options...)
	formulas := map[string]bool{}
	for _, option := range options {
		if option.currency != nil {
			formulas[option.sql] = true
		}
	}
	if codes := len(result.convertible()); codes > 1 && len(formulas) >= codes && c.isRate(anyTest, result) { // each currency has a formula of its own
		return result.converted()
	}
	return result
}

// collate lets BINARY ask for an exact match. Text ignores letter case anyway.
func (c *compiler) collate(at place, expr *ast.CollateExpr) value {
	operand, name := c.expr(at, expr.X), strings.ToUpper(expr.Name.Name)
	if name == "NOCASE" && (operand.typ == Text && operand.literal == nil) {
		return operand
	}
	result := combine(Text, "("+operand.sql+" COLLATE "+Quote(name)+")", operand).as(exact)
	if name == "NOCASE" && operand.isString() {
		result.uncased = operand.literal
	}
	return result
}

// withoutNoCase drops the NOCASE of a text that is compared with a table's, which ignores letter case anyway, so that the text is still checked.
func withoutNoCase(column, text value) value {
	if text.uncased == nil || column.typ != Text || column.origin == nil {
		return text
	}
	plain := textValue(*text.uncased)
	plain.uncased = text.uncased
	return plain
}
