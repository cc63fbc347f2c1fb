package typed

import (
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

const (
	statistics = "median percentile_cont percentile_disc stddev_pop stddev_samp var_pop var_samp"
	aggregates = "avg count group_concat json_group_array json_group_object max min mode sum total " + statistics
	ranks      = "row_number rank dense_rank ntile"
	windowed   = ranks + " percent_rank cume_dist lag lead first_value last_value nth_value"
)

func among(list, name string) bool { return strings.Contains(" "+list+" ", " "+name+" ") }

// isAggregate also holds for an aggregate that is used as a window function.
func isAggregate(call *ast.FuncCall) bool {
	name := functionName(call)
	return among(aggregates+" count_if any_value", name) && (name != "min" && name != "max" || len(call.Args) == 1)
}

func hasAggregate(expr ast.Expr) (found bool) {
	ast.Walk(expr, func(node ast.Node) bool {
		call, isCall := node.(*ast.FuncCall)
		found = found || isCall && isAggregate(call)
		_, isSubquery := node.(*ast.SelectStmt)
		return !isSubquery
	})
	return found
}

// aggregation is a call of an aggregate or window function.
type aggregation struct {
	call   *ast.FuncCall
	name   string
	args   []value
	order  value // each of these three is empty or a whole clause
	filter value // but this one is only the condition
	over   value

	partition []string // the terms of a window's PARTITION BY
}

// of writes an aggregate over the same rows as the call, or those of them for which a further condition holds.
func (a *aggregation) of(function, arguments, further string) string {
	conditions := slices.DeleteFunc([]string{a.filter.sql, further}, func(sql string) bool { return sql == "" })
	sql := function + "(" + arguments + ")"
	if len(conditions) > 0 {
		sql += " FILTER (WHERE " + strings.Join(conditions, " AND ") + ")"
	}
	return sql + a.over.sql
}

func (c *compiler) aggregate(at place, call *ast.FuncCall) value {
	a := &aggregation{call: call, name: functionName(call)}
	inner := at
	if call.Over == nil {
		inner.afterGroups, at.aggregates = false, true
	} else {
		at.hasWindows = true
		a.over, a.partition = c.window(at, call.Over)
	}
	inner.hedged, inner.whole = true, false
	args, order := call.Args, call.OrderBy
	if len(order) == 1 && (strings.HasPrefix(a.name, "percentile") || a.name == "mode") { // WITHIN GROUP names the value
		args, order = append([]ast.Expr{order[0].Expr}, args...), nil
	}
	a.args, a.order = c.arguments(inner, args), c.orderTerms(inner, order)
	if len(order) < len(call.OrderBy) && call.OrderBy[0].Order == ast.SortDesc && len(a.args) == 2 {
		a.args[1] = derive(Number, "(1 - %s)", a.args[1])
	}
	if call.Filter != nil {
		a.filter = c.condition(inner, call.Filter)
		c.useNulls(at.scope, nullUse{value: a.filter, effect: c.leavesOut(call)})
	}
	if len(a.args) == 0 && a.name != "count" && !among(ranks+" percent_rank cume_dist", a.name) {
		return c.fail(refusal.Function.New("%s needs an argument.", c.written(call)))
	}
	result := combine(unknown, "", append([]value{a.order, a.filter, a.over}, a.args...)...)
	if call.Over == nil && len(result.refs) > 0 && !at.reads(result) {
		c.noMemo = true // it aggregates the outer query's rows
	}
	for i := range result.refs {
		result.refs[i].isAggregated = result.refs[i].isAggregated || call.Over == nil
	}
	result.aggregate, result.varies = result.aggregate || call.Over == nil, call.Over != nil
	return c.aggregated(at, a, result)
}

// aggregated fills in the result's SQL and meaning.
func (c *compiler) aggregated(at place, a *aggregation, result value) value {
	if len(a.args) > 0 && among("sum total avg "+statistics, a.name) && !a.args[0].isWords() {
		a.args[0] = calculable(a.args[0])
	}
	first, arguments := null(), joinSQL(a.args)
	if len(a.args) > 0 {
		first = a.args[0]
	}
	if a.call.Distinct {
		c.noteSplitClients(first)
		arguments = "DISTINCT " + arguments + first.grouping()
	}
	result.sql = a.of(a.name, arguments+a.order.sql, "")
	at.hasTotals = at.hasTotals || a.call.Over == nil && among("count count_if sum total avg", a.name)
	switch name := a.name; {
	case name == "count" && len(a.args) > 1:
		return c.fail(refusal.Function.New("count() takes one argument.").Then("Write SELECT count(*) FROM (SELECT DISTINCT a, b FROM …)."))
	case name == "count" && !a.call.Distinct && len(a.call.Args) == 1 && falseCounted(a.call.Args[0]) != nil:
		return c.fail(refusal.Other.New("%s would count the rows where it is false too.", c.written(a.call)).
			Then("Write count(*) FILTER (WHERE %s).", c.written(falseCounted(a.call.Args[0]))))
	case name == "count" || name == "sum" && first.sql == integerValue(1).sql:
		if a.call.Distinct && len(a.args) == 1 {
			c.useInAggregate(at.scope, a, nullUse{distinct: true})
		}
		result.typ, result.sql = Integer, c.checkRepeats(at, a, first, c.countMatches(at, a, result.sql))
	case name == "count_if":
		c.useNulls(at.scope, nullUse{value: first, effect: c.leavesOut(a.call)})
		result.typ, result.sql = Integer, c.checkRepeats(at, a, first, a.of("count", "", first.sql))
	case among("sum total avg "+statistics, name):
		return c.total(at, a, result)
	case name == "group_concat":
		result.typ, result.sql = Text, a.concatenation(result.sql)
	case name == "min" || name == "max" || name == "any_value":
		if ranks, isExtreme := map[string]Null{"min": Never, "max": Endless}[name]; isExtreme && len(a.args) == 1 && first.typ != Text {
			c.useInAggregate(at.scope, a, nullUse{ranks: ranks})
		}
		if name != "any_value" {
			c.noteLetterOrder(first)
		}
		orderBy(first, first.order())
		result.sql = a.of(strings.Replace(name, "any_value", "min", 1), first.sorted(), "")
		if first.isRanked() && name != "any_value" {
			result.sql = c.highest(a, first)
		}
		if among("min max", strings.ToLower(a.call.Name.Name)) && a.call.Over == nil && !slices.Contains(at.extremes, result.sql) {
			at.extremes = append(at.extremes, result.sql)
		}
		fallthrough
	case among("mode lag lead first_value last_value nth_value", name):
		result.meaning, result.currency, result.billing = first.meaning, first.currency, first.billing
		if result.repeated = false; len(a.args) == 3 {
			result.meaning = either(first, a.args[2])
		}
		if len(a.args) > 0 {
			result = result.fromRowOf(at, a)
		}
	case among(ranks, name):
		result.typ, result.role = Integer, rowNumber
	case among(windowed, name):
		result.typ = Number
	}
	return result
}

// falseCounted returns the condition in count(a = b) or count(CASE WHEN a = b THEN 1 ELSE 0 END), which both count every row.
func falseCounted(argument ast.Expr) ast.Expr {
	switch expr := bare(argument).(type) {
	case *ast.BinaryExpr:
		if ast.OpAnd <= expr.Op && expr.Op <= ast.OpGe {
			return expr
		}
	case *ast.LikeExpr, *ast.InExpr, *ast.IsExpr, *ast.BetweenExpr:
		return expr
	case *ast.CaseExpr:
		if otherwise, ok := expr.Else.(*ast.Literal); ok && otherwise.Raw == "0" && expr.Operand == nil {
			return expr.Whens[0].When
		}
	}
	return nil
}

// concatenation allows DISTINCT beside a separator, which SQLite does not, by marking where each value ends.
func (a *aggregation) concatenation(plain string) string {
	if !a.call.Distinct || len(a.args) != 2 {
		return plain
	}
	marked := a.of("group_concat", "DISTINCT ("+a.args[0].sql+" || char(31))"+a.args[0].grouping()+a.order.sql, "")
	return "rtrim(replace(" + marked + ", char(31) || ',', " + a.args[1].sql + "), char(31))"
}

func (c *compiler) total(at place, a *aggregation, result value) value {
	amount := a.args[0]
	if amount.isDate() || amount.isWords() {
		return c.fail(refusal.Value.New("%s needs numbers.", c.written(a.call)).
			Then("Count with count(*) FILTER (WHERE …), and measure dates with days_between(from, to).%s", amount.origin.listing()))
	}
	switch result.typ = Number; {
	case amount.typ == Money:
		result.typ = Money
	case a.name == "sum" && (amount.typ == Integer || amount.isTruth()):
		result.typ = Integer
	}
	if amount.role == duration || amount.role == julianDay {
		result.role = amount.role
	}
	c.useInAggregate(at.scope, a, nullUse{averages: a.name == "avg"})
	result.sql = c.checkDistinctSum(a, amount, c.checkRepeats(at, a, amount, result.sql))
	result = c.checkPeriods(a, amount, result).fromRowOf(at, a)
	result.tables = amount.tables
	c.noteCopies(a.call, result)
	if amount.currency == nil {
		return result
	}
	// Zero is the same in any currency. min() and max() would change which row an ungrouped column comes from.
	counts := amount.sql + " <> 0"
	result.codes = amount.codes
	result.currency = func() string { return a.of("group_concat", "DISTINCT upper("+amount.currency()+")", counts) }
	if a.call.Over != nil {
		result.currency = func() string { return a.of("min", "upper("+amount.currency()+")", counts) }
	}
	if len(amount.codes) > 1 {
		mixed := "instr(" + result.currency() + ", ',')"
		if a.call.Over != nil {
			mixed = result.currency() + " <> " + a.of("max", "upper("+amount.currency()+")", counts)
		}
		result.sql = c.refuseIf(mixed, mixedCurrencies(c.written(a.call), amount), result.sql)
	}
	return result
}

func (c *compiler) leavesOut(call *ast.FuncCall) string {
	return strings.ReplaceAll(c.written(call), "%", "%%") + " leaves out %s"
}

// checkRepeats stops a sum or count that meets one row twice in a group. Where the keys rule that out, it adds nothing.
func (c *compiler) checkRepeats(at place, a *aggregation, argument value, sql string) string {
	if a.call.Distinct || argument.aggregate && !argument.mayRepeat() {
		return sql
	}
	twice := func(row, further string) string {
		if a.call.Over == nil {
			return a.of("count", row, further) + " > " + a.of("count", "DISTINCT "+row, further)
		}
		// A window function takes no DISTINCT, so this counts each row's copies within its partition.
		copies := *a
		copies.over.sql = " OVER (PARTITION BY " + strings.Join(append(slices.Clip(a.partition), row), ", ") + ")"
		return copies.of("count", row, further) + " > 1"
	}
	grouped := at.grouped
	if a.call.Over != nil {
		grouped = nil // a window spans the groups
	}
	err := refusal.Repeats.New("%s would take some rows more than once, as a join repeats them.", c.written(a.call)).
		Then("Aggregate each table before joining, as in JOIN (SELECT client_id, count(*) AS n FROM tickets GROUP BY client_id) USING (client_id). " +
			"Or count(DISTINCT an id), or test the other table with EXISTS.")
	if among("sum total", a.name) {
		for _, term := range argument.terms {
			sql = c.noteIf(twice(term(), argument.sql+" <> 0"), c.written(a.call)+" takes some rows' amounts more than once, as a join or UNION ALL repeats them.", sql)
		}
	}
	if argument.merged != nil && a.name != "count" {
		sql = c.noteIf(a.of("total", argument.merged(), argument.sql+" <> 0")+" > 0",
			c.written(a.call)+" takes rows that have the same amount as one, as a DISTINCT merged them. To take each, select its id too.", sql)
	}
	if argument.row != nil && !argument.isTruth() {
		if !argument.repeated && at.meetsOnce(argument, grouped) {
			return sql
		}
		counts := argument.sql + " IS NOT NULL"
		if among("sum total", a.name) {
			counts = argument.sql + " <> 0"
		}
		return c.refuseIf(twice(argument.row(), counts), err, c.checkOverlap(a, argument, sql))
	}

	// A count of joined rows is accepted if it equals the count of any one table's rows. A window over groups counts the groups.
	if argument.typ != nothing && argument.typ != Integer && !argument.isTruth() || a.call.Over != nil && at.grouped != nil {
		return sql
	}
	var conditions []string
	for _, row := range at.joinedRows(grouped) {
		conditions = append(conditions, twice(row(), ""))
	}
	if conditions == nil {
		return sql
	}
	return c.refuseIf(strings.Join(conditions, " AND "), err, sql)
}

// window writes out an OVER clause, with the named windows that it builds on.
func (c *compiler) window(at place, tree *ast.WindowDef) (over value, partition []string) {
	whole := *tree
	for range at.windows {
		if whole.Base == nil {
			break
		}
		position := slices.IndexFunc(at.windows, func(named *ast.WindowDef) bool { return strings.EqualFold(named.Name.Name, whole.Base.Name) })
		if position < 0 {
			break
		}
		base := *at.windows[position]
		if whole.OrderBy != nil {
			base.OrderBy = whole.OrderBy
		}
		if whole.Frame != ast.FrameNone {
			base.Frame, base.StartBound, base.EndBound, base.Exclude = whole.Frame, whole.StartBound, whole.EndBound, whole.Exclude
		}
		whole = base
	}
	if whole.Base != nil || at.inWindow {
		return c.fail(refusal.Syntax.New("The window %s is not defined, or stands within another.", c.written(tree))), nil
	}
	at.inWindow = true
	parts := c.exprs(at, whole.Partition)
	sqls := make([]string, len(parts))
	for i, part := range parts {
		sqls[i] = part.sql + part.grouping()
	}
	sql, order := strings.Join(sqls, ", "), c.orderTerms(at, whole.OrderBy)
	if sql != "" {
		sql = "PARTITION BY " + sql
	}
	frame := ast.String(&ast.WindowDef{Frame: whole.Frame, StartBound: whole.StartBound, EndBound: whole.EndBound, Exclude: whole.Exclude})
	for _, bound := range []*ast.FrameBound{whole.StartBound, whole.EndBound} {
		if bound == nil || bound.Expr == nil {
			continue
		}
		if _, isLiteral := bound.Expr.(*ast.Literal); !isLiteral || whole.Frame == ast.FrameRange && len(whole.OrderBy) == 1 && c.expr(at, whole.OrderBy[0].Expr).isDate() {
			return c.fail(refusal.Dates.New("A window's frame is bounded by plain numbers.").Then("For days, write ORDER BY julianday(d) RANGE 30 PRECEDING.")), nil
		}
	}
	return combine(unknown, " OVER ("+sql+order.sql+" "+frame+")", append(parts, order)...), sqls
}
