package typed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
)

// regroup gives || the rank that it has in Postgres, below arithmetic. SQLite would read 'Q' || n + 1 as ('Q' || n) + 1, which is 1.
func regroup(expr ast.Expr) ast.Expr {
	operation, ok := expr.(*ast.BinaryExpr)
	if !ok || operation.Op < ast.OpAdd || operation.Op > ast.OpMod {
		return expr
	}
	if x, y := regroup(operation.X), regroup(operation.Y); isConcatenation(x) || isConcatenation(y) {
		return rotate(operation, x, y)
	}
	return expr
}

// rotate applies an operation to the last part of x and the first part of y.
func rotate(operation *ast.BinaryExpr, x, y ast.Expr) ast.Expr {
	result := &ast.BinaryExpr{Span: operation.Span, Op: ast.OpConcat}
	switch {
	case isConcatenation(x):
		result.X, result.Y = x.(*ast.BinaryExpr).X, rotate(operation, x.(*ast.BinaryExpr).Y, y)
	case isConcatenation(y):
		result.X, result.Y = rotate(operation, x, y.(*ast.BinaryExpr).X), y.(*ast.BinaryExpr).Y
	default:
		result.Op, result.X, result.Y = operation.Op, x, y
	}
	return result
}

func (c *compiler) calculation(at place, expr *ast.BinaryExpr) value {
	left := at
	// age / 5 * 5 makes buckets, and minutes / 60 beside minutes % 60 gives whole hours.
	if inner, ok := bare(expr.X).(*ast.BinaryExpr); ok && expr.Op == ast.OpMul && dividesByNumber(inner) && c.source(inner.Y) == c.source(expr.Y) {
		left.whole = true
	}
	at.whole = at.whole || expr.Op == ast.OpDiv && slices.Contains(c.remainders, c.operands(expr))
	return c.arithmetic(at, expr, expr.Op, c.expr(left, expr.X), c.expr(at, expr.Y))
}

func (c *compiler) operands(expr *ast.BinaryExpr) string {
	return strings.ToLower(c.source(bare(expr.X)) + "/" + c.source(bare(expr.Y)))
}

func dividesByNumber(expr ast.Expr) bool {
	division, ok := bare(expr).(*ast.BinaryExpr)
	if !ok || division.Op != ast.OpDiv {
		return false
	}
	divisor, ok := division.Y.(*ast.Literal)
	return ok && divisor.Kind == ast.LitInteger
}

// isBucket reports whether a result column such as days / 30 is grouped by, which makes sense only of whole numbers.
func isBucket(column *ast.ResultColumn, position int, groups []ast.Expr, source func(ast.Node) string) bool {
	return dividesByNumber(column.Expr) && slices.ContainsFunc(groups, func(term ast.Expr) bool {
		return source(term) == strconv.Itoa(position+1) || strings.EqualFold(source(term), source(column.Expr)) ||
			column.Alias != nil && strings.EqualFold(nameOf(term), column.Alias.Name)
	})
}

// isWords reports whether a value is text that no one would take for a number.
func (v value) isWords() bool {
	if v.isString() {
		_, err := strconv.ParseFloat(strings.TrimSpace(*v.literal), 64)
		return err != nil
	}
	if v.typ != Text || v.origin == nil || v.origin.altered {
		return false
	}
	values := v.origin.values()
	return v.origin.Names != nil || len(values) > 0 && !slices.ContainsFunc(values, func(text string) bool { return !textValue(text).isWords() })
}

// calculable takes a value for a number. Whatever may be text is converted whole as the statement runs, or refused.
func calculable(v value) value {
	switch {
	case v.isNumeric() || v.isDate() || v.typ == nothing || v.role == datePart:
		return v
	case v.isString() && builtin.IsNumber(*v.literal):
		return numberValue(*v.literal)
	}
	v.sql, v.typ = "number_in("+v.sql+")", Number
	v.literal, v.direct, v.origin, v.madeOf, v.listed = nil, false, nil, nil, nil
	return v
}

func (c *compiler) arithmetic(at place, expr ast.Expr, op ast.Operator, a, b value) value {
	isText := func(v value) bool { return (v.typ == Text || v.typ == ID) && v.role != datePart }
	if op == ast.OpAdd || op == ast.OpSub {
		if result, ok := c.dateArithmetic(expr, op, a, b); ok {
			return result
		}
	}
	switch {
	case a.isDate() || b.isDate():
		return c.fail(refusal.Dates.New("%s calculates with a date as if it were a number.", c.written(expr)).Then(dateAdvice))
	case op == ast.OpAdd && (a.isWords() || b.isWords() || isText(a) && isText(b) && (a.origin == nil || b.origin == nil)) && !a.isNumeric() && !b.isNumeric():
		return c.joinWithPlus(expr, a, b)
	case a.isWords() || b.isWords():
		return c.fail(refusal.Value.New("%s calculates with text.", c.written(expr)).Then("Join text with ||."))
	case op == ast.OpMul && b.dated != nil && b.dated.steps != nil:
		return scaled(b, a)
	case op == ast.OpMul && a.dated != nil && a.dated.steps != nil:
		return scaled(a, b)
	}

	if a, b = calculable(a), calculable(b); op == ast.OpMod {
		a = wrapRound(a, b)
	}
	typ := commonType(toInteger(a).meaning, toInteger(b).meaning)
	if typ == Boolean || typ == condition {
		typ = Integer
	}
	result := combine(typ, "("+a.sql+" "+op.String()+" "+b.sql+")", a, b)
	switch {
	case op == ast.OpDiv && typ == Integer && !at.whole && (at.fraction || b.literal != nil && among("24 60 3600 365", *b.literal)):
		result = apply(Number, "quotient", a, b).as(quotient) // ceil(month / 3), or a change of unit such as minute / 60
	case (a.role == datePart || a.role == rowNumber) && b.typ == Integer && b.literal != nil:
		result.role = a.role // so (month + 2) / 3 is a quarter
	case (b.role == datePart || b.role == rowNumber) && a.typ == Integer && a.literal != nil && op != ast.OpDiv:
		result.role = b.role
	case op == ast.OpDiv && typ == Integer && !at.whole:
		result = apply(Number, "quotient", a, b).as(quotient)
	case op == ast.OpDiv && typ != Integer && !at.whole:
		result.sql = "(" + a.sql + " * 1.0 / " + b.sql + ")"
	case op == ast.OpMod && typ != Integer: // % would drop both fractions first
		result = apply(typ, "mod", a, b)
	case (a.role == julianDay || a.role == unixTime) && b.role != a.role && (op == ast.OpAdd || op == ast.OpSub):
		result.role = a.role
	}
	if !a.isNumeric() && a.role != datePart || !b.isNumeric() && b.role != datePart {
		result.typ = Number
	}
	return c.amount(expr, op, c.followCycles(expr, op, result, a, b), a, b)
}

// amount gives the result of arithmetic its currency.
func (c *compiler) amount(expr ast.Expr, op ast.Operator, result, a, b value) value {
	result = result.amountOf(a, b)
	switch op {
	case ast.OpAdd, ast.OpSub:
		if result = result.withTerms(a, b); op == ast.OpAdd {
			c.noteCopies(expr, result)
		}
	case ast.OpMul, ast.OpDiv:
		if result.billing = result.billing.scaledBy(a).scaledBy(b); !a.isTruth() && !b.isTruth() {
			result = result.productOf(a, b)
		}
	}
	if !a.isTruth() && !b.isTruth() && (op == ast.OpMul && c.converts(expr, a, b) || (op == ast.OpMul || op == ast.OpDiv) && c.converts(expr, b, a)) {
		return result.converted()
	}
	if op == ast.OpAdd || op == ast.OpSub || op == ast.OpDiv {
		if checked := c.inOneCurrency(c.written(expr), result.sql, a, b); checked != result.sql {
			result.sql, result.currency = checked, func() string { return "iif(" + a.sql + ", " + a.currency() + ", " + b.currency() + ")" }
		}
	}
	if b.currency != nil && op == ast.OpDiv { // a ratio
		result.currency, result.billing, result.codes, result.tables, result.typ = nil, nil, nil, nil, Number
	}
	return result
}

// inOneCurrency makes SQL refuse a row whose two amounts are in different currencies. An amount of 0 is in any.
func (c *compiler) inOneCurrency(what, sql string, a, b value) string {
	if a.currency == nil || b.currency == nil {
		return sql
	}
	both := (value{}).amountOf(a, b)
	if len(both.codes) < 2 {
		return sql
	}
	first, second := a.currency(), b.currency()
	if first == second {
		return sql
	}
	return c.refuseIf(a.sql+" AND "+b.sql+" AND "+first+" <> "+second+" COLLATE NOCASE", mixedCurrencies(what, both), sql)
}

func mixedCurrencies(what string, amount value) error {
	column := "currency"
	if amount.origin != nil && amount.origin.Currency != "" {
		column = amount.origin.Currency
	}
	return refusal.Currencies.New("%s would combine amounts in different currencies: %s.", what, list(amount.codes, maxListedValues)).
		Then("Select %[1]s and add it to GROUP BY, or keep to one with WHERE %[1]s = %[2]s. To convert, multiply by a CASE that has a rate for each.", column, quoted(amount.codes[len(amount.codes)-1:], 1))
}

func (c *compiler) cast(at place, expr ast.Expr, name string, size []string) value {
	typ, _, _ := strings.Cut(strings.ToLower(name), " ")
	if typ == "interval" {
		return c.intervalFrom(at, expr)
	}
	operand := c.expr(at, expr)
	toNumber := func(result value) value {
		if operand.isDate() {
			return c.fail(refusal.Dates.New("A cast of %s to a number would keep only its year.", c.written(expr)).Then(dateAdvice))
		}
		result.cyclic = operand.cyclic
		if operand.role == datePart && result.typ == Integer || slices.Contains([]role{rowNumber, julianDay, unixTime, duration}, operand.role) {
			result.role = operand.role
		}
		if operand.typ == Money {
			result.typ = Money
		}
		return result.amountOf(operand)
	}
	switch typ {
	case "date":
		return c.dayOf(c.date(operand))
	case "timestamp", "timestamptz", "datetime", "datetime2", "smalldatetime", "datetimeoffset":
		if date := c.date(operand); date.typ != Day {
			return date
		}
		return c.date(operand).as(opening)
	case "time":
		return apply(Text, "time", c.wallClock(c.date(operand)))
	case "int", "integer", "bigint", "smallint", "tinyint", "int2", "int4", "int8", "int64", "signed", "unsigned":
		operand = calculable(operand)
		// Postgres and MySQL round where SQLite and T-SQL cut. But Postgres has cut a quotient of integers before its cast.
		rounds := among("signed unsigned int64", typ) || among("int2 int4 int8", typ) && operand.role != quotient
		if rounds && (operand.typ == Number || operand.typ == Money) {
			return toNumber(derive(Integer, "CAST(round(%s) AS INTEGER)", operand))
		}
		return toNumber(derive(Integer, "CAST(%s AS INTEGER)", operand))
	case "real", "float", "float4", "float8", "float64", "double", "money", "decimal", "numeric", "number":
		if operand = calculable(operand); len(size) == 2 {
			return toNumber(derive(Number, "round(%s, %s)", operand, numberValue(size[1])))
		} else if typ == "numeric" || typ == "decimal" {
			return toNumber(derive(Number, "CAST(%s AS NUMERIC)", operand))
		}
		return toNumber(derive(Number, "CAST(%s AS REAL)", operand))
	case "bool", "boolean", "bit":
		return derive(Boolean, "CASE WHEN lower(%[1]s) IN ('true', 't', 'yes', 'y') THEN 1 ELSE (%[1]s + 0) <> 0 END", operand)
	case "text", "varchar", "nvarchar", "char", "nchar", "character", "string":
		if len(size) == 1 {
			return c.substring([]value{operand, numberValue("1"), numberValue(size[0])})
		} else if operand.isDate() || operand.typ == Text && operand.role != datePart {
			return operand
		}
		return derive(textType(operand), "CAST(%s AS TEXT)", operand)
	case "json", "jsonb", "uuid":
		return operand
	case "blob":
		return derive(unknown, "CAST(%s AS BLOB)", operand)
	}
	return c.fail(refusal.Syntax.New("There is no type %.40s.", name).Then("Cast to INTEGER, REAL, TEXT, DATE or TIMESTAMP."))
}

// joinWithPlus joins text, as T-SQL does. Where two functions such as replace both give numbers, a sum may be meant.
func (c *compiler) joinWithPlus(expr ast.Expr, a, b value) value {
	joined := c.concatenate(a, b)
	isCall := func(operand ast.Expr) bool { _, is := bare(operand).(*ast.FuncCall); return is }
	if sum, isOperator := expr.(*ast.BinaryExpr); isOperator && isCall(sum.X) && isCall(sum.Y) {
		isNumber := func(v value) string { return "(" + v.sql + ") REGEXP '^ *-?[0-9][0-9.,]* *$'" }
		err := refusal.Value.New("%s could add two numbers or join two texts.", c.written(expr)).Then("CAST each AS REAL to add them, or join them with ||.")
		joined.sql = c.refuseIf(isNumber(a)+" AND "+isNumber(b), err, joined.sql)
	}
	return joined
}
