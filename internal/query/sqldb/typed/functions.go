package typed

import (
	"regexp"
	"slices"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/spelling"
)

// The functions of SQLite that pass as they are, by what they return. Nothing that a later SQLite adds is open unseen.
const (
	textFunctions    = "array_to_string char concat concat_ws format hex printf quote replace soundex split_part substring_index typeof"
	integerFunctions = "glob instr json_array_length json_valid length like octet_length random sign unicode"
	numberFunctions  = "acos asin atan atan2 cos degrees exp ln log log10 log2 mod pi pow power radians sin sqrt tan"
	roundings        = "abs ceil ceiling floor round trunc"
	tidyings         = "lower upper trim ltrim rtrim"
	otherFunctions   = "json json_array json_extract json_group_array json_insert json_object json_quote json_remove json_replace json_set json_type " +
		"likelihood likely unlikely timediff"
	choices = "coalesce ifnull iif nullif substr"

	functions = textFunctions + " " + integerFunctions + " " + numberFunctions + " " + roundings + " " + tidyings + " " +
		otherFunctions + " " + choices + " " + sqliteDateFunctions + " " + aggregates + " " + windowed
)

// IsFunction reports whether a program may call a function.
func IsFunction(name string) bool {
	name = strings.ToLower(name)
	return among(functions, name) || among(builtin.Called+" -> ->>", name)
}

// synonyms holds other dialects' names for a function that takes the same arguments, as "theirs:ours".
const synonyms = " len:length char_length:length character_length:length lcase:lower ucase:upper btrim:trim substring:substr mid:substr " +
	"strpos:instr chr:char ascii:unicode nvl:coalesce if:iif iff:iif rand:random newid:random " +
	"string_agg:group_concat listagg:group_concat array_agg:json_group_array json_agg:json_group_array jsonb_agg:json_group_array " +
	"json_arrayagg:json_group_array json_build_object:json_object json_value:json_extract json_length:json_array_length " +
	"jsonb_array_length:json_array_length cardinality:json_array_length count_big:count countif:count_if " +
	"bool_or:max bool_and:min every:min stdev:stddev_samp stdevp:stddev_pop var:var_samp varp:var_pop "

func functionName(call *ast.FuncCall) string {
	name := strings.ToLower(call.Name.Name)
	if _, rest, found := strings.Cut(synonyms, " "+name+":"); found {
		name, _, _ = strings.Cut(rest, " ")
	}
	return name
}

// arguments takes a name in double quotes for text, unless it comes first.
func (c *compiler) arguments(at place, exprs []ast.Expr) []value {
	values := c.exprs(at, exprs[:min(len(exprs), 1)])
	for _, expr := range exprs[len(values):] {
		values = append(values, c.operand(at, expr))
	}
	return values
}

func (c *compiler) call(at place, call *ast.FuncCall) value {
	name := functionName(call)
	switch {
	case strings.Contains(name, " "):
		return c.fail(unknownFunction(name))
	case among("stddev std variance", name):
		return c.fail(refusal.Function.New("%s() is of a sample in Postgres, and of the whole population in MySQL.", name).
			Then("Write stddev_pop(x) or stddev_samp(x); for the variance, var_pop(x) or var_samp(x)."))
	case isAggregate(call) || among(windowed, name):
		return c.aggregate(at, call)
	case call.Over != nil || call.Filter != nil || call.Distinct || call.OrderBy != nil:
		return c.fail(refusal.Function.New("%.60s() is not an aggregate or window function.", name).Then("Those are %s %s.", aggregates, windowed))
	case among(sqliteDateFunctions, name):
		return c.sqliteDate(at, name, call.Args)
	case among("convert try_convert", name) && len(call.Args) >= 2:
		return c.convert(at, call)
	}
	if result, ok := c.dateHabit(at, name, call); ok {
		return result
	}
	at.hedged, at.fraction = true, among("round ceil ceiling", name)
	at.whole = at.whole && !at.fraction
	args := c.arguments(at, call.Args)
	if name == "iif" && len(args) > 0 {
		c.useNulls(at.scope, nullUse{value: args[0], effect: call.Name.Name + "() takes its condition as false for %s"})
	}
	if result, ok := constantText(name, args...); ok {
		return result
	}
	if result, ok := c.habit(name, args); ok {
		if among("starts_with regexp_like", name) {
			c.checkMatch(result, args[1])
		}
		return result
	}
	return c.function(name, args)
}

// function calls one of SQLite's own.
func (c *compiler) function(name string, args []value) value {
	first := null()
	if len(args) > 0 {
		first = args[0]
	}
	switch {
	case name == "coalesce" && len(args) == 1:
		return first
	case among("coalesce ifnull", name):
		return choice(name, args...)
	case among("min max", name):
		return c.extreme(name, args)
	case name == "iif" && len(args) >= 2:
		c.recordWrap(args[1:])
		result := oneOf(apply(unknown, name, args...).sql, args[1:], first)
		result.billing = result.billing.chosenBy(anyAmount(args[:1], args[1:]), args[1:]...)
		return result
	case name == "nullif" && len(args) == 2:
		return oneOf("nullif("+first.sql+first.grouping()+", "+args[1].sql+")", args[:1], args[1])
	case name == "substr":
		return c.substring(args)
	case among(tidyings, name) && first.isHandwritten(Boolean): // its Yes and No are tidy already
		return first
	case among(tidyings, name):
		result := apply(textType(first), name, args...)
		if len(args) == 1 && first.typ == Text { // which folds to the same
			result.origin, result.isReworded = first.origin, first.isReworded
			result.formats, result.calendarNames = first.formats, first.calendarNames
			for _, text := range first.listed {
				if tidied, ok := constantText(name, textValue(text)); ok {
					result.listed = append(result.listed, *tidied.literal)
				}
			}
		} else if len(args) == 1 && among("lower upper", name) { // an id has asked to be compared without its case
			result.typ = Text
		}
		return result
	case among(roundings, name):
		if len(args) > 0 {
			args[0] = calculable(first)
			first = args[0]
		}
		return rounding(name, first, args)
	case among("printf format", name) && first.isString():
		formats := printedFormat(args)
		result := apply(textType(args...), name, printed(args)...)
		result.formats = formats
		return result
	case among(textFunctions, name):
		return apply(textType(args...), name, args...)
	case among(integerFunctions, name):
		result := apply(Integer, name, args...)
		result.varies = result.varies || name == "random"
		return result
	case among(numberFunctions, name):
		if name == "mod" {
			if c.allowWrapped(first); len(args) == 2 {
				args[0] = wrapRound(first, args[1])
			}
		}
		for i := range args {
			args[i] = calculable(args[i])
		}
		return apply(Number, name, args...)
	case among(otherFunctions, name):
		result := apply(unknown, name, args...)
		result.plain = false
		return result
	case among(choices, name):
		return c.fail(refusal.Function.New("%s() has the wrong number of arguments.", name))
	}
	return c.fail(unknownFunction(name))
}

var printVerb = regexp.MustCompile(`%[^a-zA-Z]*l*[a-zA-Z]`)

// printed takes for numbers the arguments that printf's pattern does. A * takes an argument of its own.
func printed(args []value) []value {
	position := 0
	for _, verb := range printVerb.FindAllString(strings.ReplaceAll(*args[0].literal, "%%", ""), -1) {
		if position += 1 + strings.Count(verb, "*"); position < len(args) && strings.ContainsAny(verb[len(verb)-1:], "diufeEgG") {
			args[position] = calculable(args[position])
		}
	}
	return args
}

func (c *compiler) extreme(name string, args []value) value {
	if len(args) == 0 {
		return apply(unknown, name)
	}
	c.noteLetterOrder(args...)
	ordered := slices.Clone(args)
	ordered[0].sql += either(args...).order()
	return oneOf(name+"("+joinSQL(ordered)+")", args)
}

func rounding(name string, first value, args []value) value {
	result := apply(Number, name, args...)
	if len(args) == 2 && (name == "trunc" || args[1].literal != nil && strings.HasPrefix(*args[1].literal, "-")) { // SQLite rounds to no tens
		result = derive(Number, "("+name+"(%[1]s * power(10, %[2]s)) / power(10, %[2]s))", args...)
	}
	if name != "abs" && (len(args) == 1 || len(args) == 2 && args[1].literal != nil && (*args[1].literal == "0" || strings.HasPrefix(*args[1].literal, "-"))) {
		result.sql = "integral(" + result.sql + ")" // so that round(x) || '%' is 96%, not 96.0%
	}
	if first.typ == Money || first.typ == Integer && name == "abs" {
		result.typ = first.typ
	}
	if first.role == duration {
		result.role = duration
	}
	result.cycle, result.added, result.packed = first.cycle, first.added, first.packed
	return result.amountOf(first)
}

// substring knows that the start of a date is its year, month or day.
func (c *compiler) substring(args []value) value {
	if len(args) == 0 || !args[0].isDate() {
		return apply(textType(args...), "substr", args...)
	}
	if len(args) == 3 && args[1].literal != nil && args[2].literal != nil {
		if format := map[string]string{"1 4": "%Y", "1 7": "%Y-%m", "1 10": "%Y-%m-%d", "6 2": "%m", "9 2": "%d"}[*args[1].literal+" "+*args[2].literal]; format != "" && args[0].typ != period {
			return c.format(format, c.date(args[0]))
		}
	}
	return apply(Text, "substr", append([]value{c.shown(args[0])}, args[1:]...)...)
}

// habit writes a function of another dialect with SQLite's.
func (c *compiler) habit(name string, args []value) (value, bool) {
	switch count := len(args); {
	case name == "is_null" && count == 1:
		return derive(condition, "(%s IS NULL)", args...), true
	case name == "is_null":
		return c.function("coalesce", args), true
	case among("greatest least", name) && count > 1 && count <= 8: // which pass over nulls
		options := make([]value, count)
		for i := range args {
			options[i] = choice("coalesce", slices.Concat(args[i:], args[:i])...)
		}
		return c.extreme(map[string]string{"greatest": "max", "least": "min"}[name], options), true
	case name == "left" && count == 2:
		return c.substring([]value{args[0], numberValue("1"), args[1]}), true
	case name == "right" && count == 2:
		return derive(textType(args[0]), "substr(%[1]s, -%[2]s, %[2]s)", args...), true
	case among("charindex locate", name) && count == 2:
		return derive(Integer, "instr(lower(%[2]s), lower(%[1]s))", args...), true
	case name == "instr" && count == 2 && args[0].typ == Text && args[0].origin != nil: // a column's text ignores letter case everywhere else
		return derive(Integer, "instr(lower(%s), lower(%s))", args...), true
	case name == "starts_with" && count == 2:
		return derive(condition, "(instr(fold(%s), fold(%s)) = 1)", args...), true
	case name == "regexp_like" && count == 2:
		return derive(condition, "(%s REGEXP %s)", args...), true
	case name == "truncate" && count == 2:
		return c.function("trunc", args), true
	case name == "lpad" && count == 3:
		return derive(Text, "(substr(replace(printf('%%*s', %[2]s, ''), ' ', %[3]s), 1, max(%[2]s - length(%[1]s), 0)) || substr(%[1]s, 1, %[2]s))", args...), true
	case name == "field" && count > 1:
		var sql strings.Builder
		sql.WriteString("CASE " + args[0].sorted())
		for i, option := range args[1:] {
			sql.WriteString(" WHEN " + c.member("=", args[0], textOf(option)).sql + " THEN " + integerValue(i+1).sql)
		}
		return combine(Integer, sql.String()+" ELSE 0 END", args...), true
	case name == "format" && count > 1 && !args[0].isString() && args[0].isNumeric():
		return c.fail(refusal.Function.New("format() takes a pattern first.").Then("Write round(x, 2), or printf('%%,.2f', x).")), true
	}
	return value{}, false
}

// textOf lets member pass over a value that is no literal.
func textOf(v value) value {
	if v.literal == nil {
		v.literal = new(string)
	}
	return v
}

// convert is T-SQL's CONVERT(type, x), or MySQL's CONVERT(x, type).
func (c *compiler) convert(at place, call *ast.FuncCall) value {
	typ, operand := call.Args[0], call.Args[1]
	if among("date datetime char signed unsigned decimal", strings.ToLower(typeName(operand))) {
		typ, operand = operand, typ
	}
	if len(call.Args) > 2 && !among("20 21 23 120 121 126 127", c.source(call.Args[2])) {
		return c.fail(refusal.Dates.New("%s has a style that is not known here.", c.written(call)).Then("Write strftime('%%d/%%m/%%Y', d), or another pattern."))
	}
	var size []string
	if sized, ok := typ.(*ast.FuncCall); ok {
		for _, argument := range sized.Args {
			if isDigits(c.source(argument)) {
				size = append(size, c.source(argument))
			}
		}
	}
	return c.cast(at, operand, typeName(typ), size)
}

func typeName(expr ast.Expr) string {
	if sized, ok := expr.(*ast.FuncCall); ok && !slices.ContainsFunc(sized.Args, func(size ast.Expr) bool { _, ok := size.(*ast.Literal); return !ok }) {
		return sized.Name.Name
	}
	return nameOf(expr)
}

func unknownFunction(name string) error {
	advice := "The functions are SQLite's. " + strings.ReplaceAll(dateAdvice, "%%", "%")
	switch near := spelling.Nearest(name, strings.Fields(functions+" today days_between month_of quarter_of quarter_start")); {
	case among("rollup cube grouping", name):
		advice = "Add the total with UNION ALL: SELECT type, count(*) FROM devices GROUP BY type UNION ALL SELECT 'total', count(*) FROM devices."
	case among("any all", name):
		advice = "Write IN (…), or for an array EXISTS (SELECT 1 FROM json_each(the_column) WHERE value = …)."
	case among("to_date str_to_date", name):
		advice = "Write a date as '2027-03-31', and date(x) for text that holds one."
	case among("week yearweek", name):
		advice = "Write date_trunc('week', d) for its Monday, or extract(week FROM d) for its ISO number."
	case len(near) > 0:
		advice = "The nearest are " + strings.Join(near, ", ") + ". " + advice
	}
	return refusal.Function.New("The function %.60s() is not available, or not with these arguments.", name).Then("%s", advice)
}
