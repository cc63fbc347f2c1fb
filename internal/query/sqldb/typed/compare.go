package typed

import (
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/jsonvalue"
)

func (c *compiler) comparison(at place, op string, left, right ast.Expr) value {
	if row, isRow := bare(left).(*ast.VectorExpr); isRow && op == "=" {
		if other, isRow := bare(right).(*ast.VectorExpr); isRow && len(other.List) == len(row.List) {
			pairs := make([]value, len(row.List))
			for i := range pairs {
				pairs[i] = c.comparison(at, op, row.List[i], other.List[i])
			}
			return and(pairs...)
		}
	}
	against := strings.ToLower(nameOf(right))
	if literal, ok := right.(*ast.Literal); ok {
		against = strings.ToLower(literal.Raw)
	}
	asksForNone := isEquality(op) && slices.Contains([]string{"null", "0", "false"}, against) || op == "<" && against == "1"
	at.negated = at.negated != asksForNone
	a := c.expr(at, left)
	if asksForNone && (against == "null" || a.aggregate) {
		c.seekJoined(at, a)
	}
	at.whole = at.whole || a.role == rowNumber
	b := c.operand(at, right)
	// In backup = "none" the text is meant, even if a column has that name.
	if name, ok := right.(*ast.Ident); ok && name.Quote == ast.QuoteDouble && a.origin != nil && slices.Contains(a.origin.Values, name.Name) {
		b = textValue(name.Name)
	}
	if a.isString() && b.isString() && slices.ContainsFunc(at.visible(), func(it *item) bool { return it.find(*a.literal) >= 0 }) {
		return c.fail(refusal.Column.New("%s is text, not the column of that name.", c.written(left)).Then("Write %s without quotes.", *a.literal))
	}
	if a.sql == b.sql {
		c.checkCorrelation(at, a, b)
	}
	if _, isRow := bare(left).(*ast.VectorExpr); isRow {
		return derive(condition, "(%s "+op+" %s)", a, b)
	}
	return c.compare(at, op, asParameter(a), asParameter(b))
}

// asParameter replaces a column of WITH p AS (SELECT 'Acme' AS client) with its text, so that the text is checked like any other.
func asParameter(v value) value {
	if !v.direct || v.refs[0].item.relation == nil || v.refs[0].item.optional {
		return v
	}
	if options := v.refs[0].item.relation.options(v.refs[0].column); len(options) == 1 && options[0].isString() && !v.refs[0].item.relation.recursive {
		return options[0]
	}
	return v
}

func isEquality(op string) bool { return op == "=" || op == "IS" }

func isOrdering(op string) bool { return op != "<>" && strings.ContainsAny(op, "<>") }

// mirrored returns the operator for the operands in the other order.
func mirrored(op string) string {
	if !isOrdering(op) {
		return op
	}
	return strings.NewReplacer("<", ">", ">", "<").Replace(op)
}

func (c *compiler) compare(at place, op string, a, b value) value {
	switch {
	case b.sql == "NULL" && b.isConstant() && !isOrdering(op): // x = NULL is true of no row
		return negate(derive(condition, "(%s IS NULL)", a), !isEquality(op))
	case strings.HasPrefix(op, "IS") && b.typ == condition && b.literal != nil && a.isNumeric() && a.typ != Boolean:
		return derive(condition, "(%s "+op+map[string]string{"1": " TRUE)", "0": " FALSE)"}[*b.literal], a)
	case a.isConstant() && !b.isConstant():
		return c.compare(at, mirrored(op), b, a)
	case a.dated != nil && a.dated.to != nil && b.dated != nil && b.dated.steps != nil:
		// Months differ in length, so the time between two dates is measured from the first.
		return c.compare(at, op, *a.dated.to, c.shift(*a.dated.from, b.dated.steps))
	}
	if isEquality(op) {
		c.pair(a, b, at.hedged)
	}
	if !isOrdering(op) {
		if matches, ok := c.equalHosts(at, a, b); ok {
			if strings.HasPrefix(op, "IS") {
				matches = derive(condition, "coalesce(%s, %s IS %s)", matches, a, b)
			}
			return negate(matches, !isEquality(op))
		}
	}
	if within := periodsWithin(a, b); within != nil && !isOrdering(op) {
		subject := a
		if strings.HasPrefix(op, "IS") {
			subject = derive(Text, "coalesce(%s, '')", a)
		}
		return negate(derive(condition, "(%s IN ("+joinSQL(within)+"))", subject), !isEquality(op))
	}
	if isOrdering(op) && b.literal != nil && *b.literal != "0" {
		c.useAmount(a)
	}
	a, b, collation := c.align(op, a, b)
	switch {
	case !isOrdering(op):
		c.checkEquality(a, b, collation)
	case op == ">" && a.typ == Integer && b.literal != nil && *b.literal == "0": // instr(client, 'Acme') > 0
		c.checkMatch(derive(condition, "(%s > 0)", a), null())
		c.checkOtherWords(a)
	}
	if at.hedged && op == "=" && collation != "" && a.typ == Text && b.typ == Text && len(b.refs) > 0 && !a.isBrand() && !b.isBrand() {
		// SQLite uses no index for an OR that holds a COLLATE.
		a, b, collation = apply(Text, "fold", a), apply(Text, "fold", b), ""
	}
	result := combine(condition, "("+a.sql+collation+" "+op+" "+b.sql+")", a, b)
	if isOrdering(op) {
		checked := c.inOneCurrency("A comparison", result.sql, a, b)
		if checked != result.sql && !result.aggregate && !result.varies {
			checked = "(SELECT " + checked + ")" // SQLite runs a subquery after the other conditions, which may keep to one currency
		}
		result.sql = checked
	}
	if result.implies = impliedBy(op, a, b); isEquality(op) {
		result = result.naming(a, b)
	}
	for _, pair := range [][2]value{{a, b}, {b, a}} {
		key, other := pair[0], pair[1]
		if key.direct && op == "=" && !other.varies {
			result.implies.links = append(result.implies.links, link{key.refs[0], other.refs})
		}
		if own := key.soleItem(); own != nil && own.scope == at.scope && len(other.refs) > 0 && other.soleItem() != own {
			if isEquality(op) {
				lookUpBy(key, collation)
			} else if isOrdering(op) {
				orderBy(key, collation)
			}
		}
	}
	return result
}

// impliedBy returns the test that a comparison with a constant makes of a table's column.
func impliedBy(op string, column, constant value) implied {
	var read ref
	switch {
	case !constant.isConstant() || constant.typ == nothing || constant.role == exact:
		return implied{}
	case column.direct:
		read = column.refs[0]
	case column.coarsened != nil && (constant.typ == Day || constant.typ == period) && constant.months >= column.months:
		read = *column.coarsened
	default:
		return implied{}
	}
	if read.item.table == nil || read.item.table.Open {
		return implied{}
	}
	found := test{item: read.item, Condition: Condition{Column: read.column}}
	switch declared := read.item.table.Columns[read.column]; declared.Type {
	case Day, Moment:
		if !constant.isDate() {
			return implied{}
		}
		if op == "=" || op == ">" || op == ">=" {
			found.From = constant.sql
		}
		if op == "=" || op == "<" || op == "<=" {
			found.To = constant.sql
		}
	case ID, Text, Integer, Boolean:
		if !isEquality(op) || constant.typ == Number || constant.literal == nil || declared.Brands || declared.Set == Observed && !slices.Contains(declared.Values, *constant.literal) {
			return implied{}
		}
		found.Values = []string{constant.sql}
	}
	return implied{tests: []test{found}}
}

// align makes two values comparable, and returns the collation to compare them by.
func (c *compiler) align(op string, a, b value) (_, _ value, collation string) {
	if mixesCalendars(a, b) || mixesCalendars(b, a) {
		return a, c.fail(refusal.Dates.New("A fiscal quarter cannot be compared with a date, as a client's year may start in any month.").
			Then("Compare quarter or starts_on, which follow the calendar.")), ""
	}
	if a, b = variedLike(op, a, b), variedLike(op, b, a); a.isNumbered() && b.isNumeric() && b.literal != nil && strings.Contains(*b.literal, ".") {
		b = textValue(*b.literal) // the version 7.10 is not 7.1
	}
	if a = periodPart(a, b); !isOrdering(op) {
		c.checkListed(a, b)
		c.checkListed(b, a)
	}
	if a, b = c.alignClientIDs(a, withoutNoCase(a, b)); isOrdering(op) {
		a, b = periodLike(c.datedLike(a, b), b), timeOfDay(a, b)
	} else {
		c.noteFillers(a, b)
		c.noteNearMatches(a, b)
		c.noteNearMatches(b, a)
		a, b = c.alignClientNames(a, c.calendarName(a, c.periodAsWritten(a, b)))
	}
	switch {
	case a.role == exact || b.role == exact || a.typ == nothing || b.typ == nothing:
		return a, b, ""
	case a.isDate():
		return c.alignDates(op, a, b)
	case b.isDate():
		b, a, collation = c.alignDates(mirrored(op), b, a)
		return a, b, collation
	case a.role == datePart && (b.isNumeric() || b.isString() && isDigits(*b.literal)) || b.role == datePart && a.isNumeric(), a.cycle != 0 && a.isNumeric() && b.isNumeric():
		c.ordersParts = c.ordersParts || isOrdering(op) && (a.ofToday && a.cycle != 0 || b.ofToday && b.cycle != 0)
		return c.withinCycle(b, toInteger(a)), c.withinCycle(a, toInteger(b)), ""
	case a.role == datePart && b.isString():
		return a, c.fail(refusal.Dates.New("A part of a date is a number, and never %s.", jsonvalue.Quote(*b.literal)).Then("Write month_of(d) = '2027-03', or month(d) = 3.")), ""
	case a.isNumeric() && b.isString():
		return a, c.numberFrom(a, *b.literal), ""
	case a.isNumeric() && b.isNumeric():
		return a, b, ""
	case isOrdering(op) && a.isVaried() && b.isVaried(): // cast, since coalesce(before, 0) can give a number and collations apply only to text
		return derive(Text, "CAST(%s AS TEXT)", a).amountOf(a), derive(Text, "CAST(%s AS TEXT)", b).amountOf(b), " COLLATE " + builtin.Values
	case a.typ == JSON && b.isString() && !strings.ContainsAny(*b.literal, "[{") && *b.literal != "":
		return a, c.fail(refusal.Value.New("The SQL compares a JSON array with %s.", jsonvalue.Quote(*b.literal)).
			Then("Write EXISTS (SELECT 1 FROM json_each(the_column) WHERE value = %.80s).", b.sql)), ""
	case b.isString() && c.isNameForID(a, *b.literal):
		return a, c.fail(refusal.Value.New("%s is an id, not a name.", a.origin.Name).Then("Compare the column that holds the name, such as client = %.80s.", b.sql)), ""
	case a.typ == Text && b.literal != nil:
		b = c.member(op, a, b)
	case a.typ == Text && a.origin != nil && b.listed != nil && !isOrdering(op):
		b = c.members(a, b)
	case b.typ == Text && b.origin != nil && a.listed != nil && !isOrdering(op):
		a = c.members(b, a)
	case a.typ == unknown && b.isString() && slices.Contains([]string{"true", "false"}, strings.ToLower(*b.literal)):
		// A JSON true comes out of ->> as 1.
		a = derive(unknown, "CASE %[1]s WHEN 1 THEN 'true' WHEN 0 THEN 'false' ELSE %[1]s END", a)
	}
	mayBeText := func(v value) bool { return v.typ == Text || v.typ == unknown }
	if isOrdering(op) && (mayBeText(a) && b.isNumeric() || a.isNumeric() && mayBeText(b)) { // as text, 10 would come before 9
		return calculable(a), calculable(b), ""
	}
	if a.typ == Text && !a.direct && b.isNumeric() && b.literal != nil { // no column's affinity would convert either
		a = derive(Number, "CASE WHEN CAST(%[1]s AS NUMERIC) = CAST(%[1]s AS TEXT) THEN CAST(%[1]s AS NUMERIC) ELSE %[1]s END", a)
	}
	if isOrdering(op) && (!b.isString() || *b.literal != "") {
		c.noteLetterOrder(a, b)
	}
	switch {
	case a.typ == ID && b.typ == ID:
		return a, b, ""
	case a.typ == ID || b.typ == ID:
		return a, b, " COLLATE BINARY"
	case a.typ != Text && b.typ != Text:
		return a, b, ""
	case a.isBrand() || b.isBrand():
		return a, b, " COLLATE " + builtin.Brands
	case isOrdering(op) && (a.isNumbered() || b.isNumbered()):
		return a, b, " COLLATE " + builtin.Numerals
	}
	return a, b, meaning{typ: Text, plain: (a.plain || a.isNumeric()) && (b.plain || b.isNumeric())}.order()
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

func toInteger(v value) value {
	if v.isNumeric() {
		return v
	}
	number := derive(Integer, "CAST(%s AS INTEGER)", v).as(v.role)
	number.cyclic = v.cyclic
	return number
}

// numberFrom reads the text that a number or a boolean is compared with.
func (c *compiler) numberFrom(other value, text string) value {
	text = strings.ToLower(strings.TrimSpace(text))
	_, err := strconv.ParseFloat(text, 64)
	switch {
	case err == nil && strings.Trim(text, "0123456789.-+e") == "":
		return numberValue(text)
	case text == "":
		return textValue("")
	case !other.isTruth():
		return c.fail(refusal.Value.New("The SQL compares a number with %s.", jsonvalue.Quote(text)).Then("Write a plain number, such as 1 or 1500.5.%s", other.origin.explanation()))
	case slices.Contains([]string{"true", "t", "yes", "y"}, text):
		return booleanValue(true)
	case slices.Contains([]string{"false", "f", "no", "n"}, text):
		return booleanValue(false)
	}
	return c.fail(refusal.Value.New("The SQL compares a boolean with %s.", jsonvalue.Quote(text)).Then("Write true or false."))
}

// stronger returns the collation that serves two comparisons of one value.
func stronger(a, b string) string {
	if a == "" || strings.HasSuffix(b, builtin.Names) || strings.HasSuffix(b, builtin.Moments) {
		return b
	}
	return a
}

// in leaves nulls out of the list or subquery, since one would make NOT IN true of no row.
func (c *compiler) in(at place, expr *ast.InExpr) value {
	tree := expr.Select
	if expr.Table != nil {
		table := &ast.TableRef{Name: expr.Table, Args: expr.Args, HasArgs: expr.HasArgs}
		tree = &ast.SelectStmt{Cores: []ast.SelectCore{&ast.SelectQuery{Columns: []*ast.ResultColumn{{Expr: &ast.Star{}}}, From: []*ast.TableRef{table}}}}
	} else if len(expr.List) == 1 {
		if subquery, ok := bare(expr.List[0]).(*ast.SubqueryExpr); ok {
			tree = subquery.Select
		}
	}
	if tree != nil {
		return c.inSubquery(at, expr.X, tree)
	}

	subject := c.expr(at, expr.X)
	at.whole = at.whole || subject.role == rowNumber
	var options, hosts []value
	var collation string
	orNull, found := false, test{}
	restricts := true
	for _, next := range expr.List {
		option := c.operand(at, next)
		if option.typ == nothing {
			orNull = true
			continue
		}
		c.pair(subject, option, true)
		if within := periodsWithin(subject, option); within != nil {
			options, restricts = append(options, within...), false
			continue
		}
		if spellings := c.hostSpellings(subject, option); spellings != nil {
			options, restricts, collation = append(options, spellings...), false, " COLLATE "+builtin.Names
			continue
		}
		if matches, isHost := c.equalHosts(at, subject, option); isHost {
			hosts, restricts = append(hosts, matches), false
			continue
		}
		var needed string
		subject, option, needed = c.align("=", subject, option)
		c.checkEquality(subject, option, needed)
		options, collation = append(options, option), stronger(collation, needed)
		if tests := impliedBy("=", subject, option).tests; len(tests) == 1 && tests[0].Values != nil {
			tests[0].Values = append(found.Values, tests[0].Values...)
			found = tests[0]
		} else {
			restricts = false
		}
	}
	result := combine(condition, "("+subject.sql+collation+" IN ("+joinSQL(options)+"))", append(options, subject)...)
	result = result.naming(subject, options...)
	for _, matches := range hosts {
		result = or(result, matches)
	}
	if orNull {
		return or(result, derive(condition, "(%s IS NULL)", subject))
	}
	if restricts && found.item != nil {
		result.implies.tests = []test{found}
	}
	return result
}
