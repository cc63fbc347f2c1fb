package typed

import (
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
)

const sqliteDateFunctions = "date time datetime julianday unixepoch strftime"

// sqliteDate makes SQLite's own date functions work in the zone, and checks the texts for which they would give null.
func (c *compiler) sqliteDate(at place, name string, exprs []ast.Expr) value {
	at.whole = true // for a modifier such as (month - 1) / 3 * 3 || ' months'
	var args []value
	for _, expr := range exprs {
		args = append(args, c.operand(at, expr))
	}
	var format value
	if name == "strftime" {
		if len(args) == 0 {
			return c.fail(refusal.Function.New("strftime() needs a format and a date."))
		}
		if len(args) == 2 && args[1].isString() && strings.Contains(*args[1].literal, "%") { // DuckDB's order
			args[0], args[1] = args[1], args[0]
		}
		format, args = args[0], args[1:]
	}
	date := c.modified(args)
	switch {
	case name == "date" && date.role == opening:
		return date
	case name == "date":
		return c.dayOf(date)
	case name == "julianday":
		return c.julian(date)
	case name == "unixepoch" || format.isString() && *format.literal == "%s":
		return c.epoch(date)
	case name == "time":
		return apply(Text, name, c.wallClock(date))
	case name == "datetime":
		return apply(Moment, name, c.wallClock(date)).as(wallTime)
	case format.isString():
		return c.format(*format.literal, date)
	}
	return apply(Text, name, format, c.wallClock(date))
}

// modified returns the date that a time value and its modifiers give.
func (c *compiler) modified(args []value) value {
	if len(args) == 0 {
		return c.now()
	}
	date, modifiers := args[0], args[1:]
	scale := ""
	if len(modifiers) > 0 && modifiers[0].isString() && among("unixepoch julianday auto", strings.ToLower(*modifiers[0].literal)) {
		scale, modifiers = strings.ToLower(*modifiers[0].literal), modifiers[1:]
	}
	isDateInDigits := date.literal != nil && (len(*date.literal) < len("2451545") || len(*date.literal) == len("20270331"))
	if scale == "unixepoch" || date.isNumeric() && (scale != "" || !isDateInDigits) {
		date = c.numberAsDate(date, scale)
	} else {
		date = c.date(c.digitsAsDate(date))
	}

	typ, role := date.typ, date.role
	var applied []value
	for i, modifier := range modifiers {
		if role = noRole; modifier.isString() {
			text := strings.ToLower(strings.Join(strings.Fields(*modifier.literal), " "))
			if text == "localtime" || text == "utc" { // every date is in the zone already
				continue
			}
			if modifier = c.modifier(text); strings.HasPrefix(text, "start of") {
				role = opening
			}
			if strings.Contains(text, "hour") || strings.Contains(text, "minute") || strings.Contains(text, "second") || strings.ContainsAny(text, ":.") {
				typ = Moment
			}
		} else if modifier.isNumeric() {
			return c.fail(refusal.Dates.New("A date's modifier is text, and a number would give null.").Then("Write date(d, '+30 days'), or date(d, n || ' days')."))
		} else {
			modifier = c.checkModifier(modifier)
		}
		if applied = append(applied, modifier); needsFloor(modifier, modifiers[i+1:]) {
			applied = append(applied, textValue("floor"))
		}
	}
	switch {
	case applied == nil:
		return date
	case typ == Day || typ == period || role == opening:
		return combine(Day, "date("+c.wallClock(date).sql+", "+joinSQL(applied)+")", append(applied, date)...).as(role)
	}
	return combine(Moment, "datetime("+c.wallClock(date).sql+", "+joinSQL(applied)+")", append(applied, date)...)
}

// checkModifier holds a modifier that is made of a row's text, as term || ' months' is, to the rule for other conversions.
func (c *compiler) checkModifier(modifier value) value {
	unread := derive(condition, "%[1]s IS NOT NULL AND date('5000-01-01', %[1]s) IS NULL", modifier).sql
	err := refusal.Dates.New("In some rows a date's modifier is not a plain number with a unit, and would give null.").Then("Look at its values. It must read like '12 months'.")
	modifier.sql = c.refuseIf(unread+" AND "+modifier.sql+" GLOB '*[0-9]*'", err, c.noteIf(unread, "A date is null where its modifier has no number.", modifier.sql))
	return modifier
}

// numberAsDate reads Unix seconds or a Julian day. SQLite takes any bare number for a Julian day, which makes 46000 a day
// in 4587 BC and 20260115 null. So a number whose scale is not known must be the Julian day of a year from 1900 to 2199.
func (c *compiler) numberAsDate(number value, scale string) value {
	const isJulian, lastSecond = "%[1]s BETWEEN 2415020 AND 2524594", "253402300799" // of the year 9999
	if number.role == unixTime {
		scale = "unixepoch"
	}
	date, fits := apply(Moment, "datetime", number), isJulian
	switch {
	case scale == "unixepoch":
		fits = "CAST(%[1]s AS REAL) <= " + lastSecond
	case scale == "julianday", number.role == julianDay:
		return date
	case scale == "auto":
		fits += " OR %[1]s BETWEEN 1e8 AND " + lastSecond
	}
	if scale != "" {
		date = derive(Moment, "strftime('%%FT%%TZ', %s, %s)", number, textValue(scale))
	}
	date.sql = c.refuseIf(derive(condition, "NOT ("+fits+")", number).sql, errNumberAsDate(), date.sql)
	return date
}

// digitsAsDate refuses a text that is only a number, unless it is a year or a day such as 20270331. A cast may have added .0 to those.
func (c *compiler) digitsAsDate(text value) value {
	if text.typ != Text || text.literal != nil || text.role == datePart {
		return text
	}
	isNumber := derive(condition, "%[1]s GLOB '[0-9]*' AND %[1]s NOT GLOB '*[^0-9.]*' AND %[1]s NOT GLOB '*.*.*'", text).sql
	whole := derive(Text, "CAST(CAST(%s AS INTEGER) AS TEXT)", text).sql
	return combine(Text, "CASE WHEN "+isNumber+" THEN "+c.refuseIf("length("+whole+") NOT IN (4, 8)", errNumberAsDate(), whole)+" ELSE "+text.sql+" END", text)
}

func errNumberAsDate() error {
	return refusal.Dates.New("The SQL takes a number for a date.").Then("For Unix seconds write date(n, 'unixepoch'), and for milliseconds date(n / 1000, 'unixepoch'). " +
		"For 20270331 write date(CAST(n AS TEXT)). For a spreadsheet's 46461 write date('1899-12-30', n || ' days').")
}

// needsFloor reports whether a modifier may step by months, with no word after it on what to do at a month's end.
// Left to SQLite, a month before 31 March is 3 March.
func needsFloor(modifier value, rest []value) bool {
	if len(rest) > 0 && rest[0].isString() && among("floor ceiling", strings.ToLower(*rest[0].literal)) {
		return false
	}
	if !modifier.isString() {
		return true
	}
	_, unit, _ := strings.Cut(*modifier.literal, " ")
	months, _ := builtin.Length(strings.TrimSuffix(unit, "s"))
	return months > 0
}

// modifier returns a modifier that SQLite knows.
func (c *compiler) modifier(text string) value {
	text = strings.NewReplacer("+ ", "+", "- ", "-").Replace(text)
	amount, word, _ := strings.Cut(text, " ")
	number, err := strconv.ParseFloat(amount, 64)
	months, seconds := builtin.Length(strings.TrimSuffix(word, "s"))
	switch {
	case err == nil && months == 3:
		return textValue(strconv.FormatFloat(number*3, 'f', -1, 64) + " months")
	case err == nil && strings.HasPrefix(word, "week") && seconds > 0:
		return textValue(strconv.FormatFloat(number*7, 'f', -1, 64) + " days")
	case err == nil && months+seconds > 0, among("ceiling floor subsec subsecond", text) && word == "",
		text == "start of day", text == "start of month", text == "start of year", amount == "weekday" && len(word) == 1 && among("0 1 2 3 4 5 6", word),
		strings.Contains(text, ":") && strings.Trim(text, "+-0123456789:. ") == "", len(text) == len("+0001-02-03") && strings.Trim(text, "+-0123456789") == "":
		return textValue(text)
	}
	return c.fail(refusal.Dates.New("SQLite does not know the modifier %.80s, and would give null for every row.", quoteText(text)).
		Then("Write one such as '-6 months', '+90 days' or 'start of month'. For a quarter write quarter_start(0), and for a week date_trunc('week', d)."))
}

// format is strftime(), with the names of months and days, and %q for the quarter.
func (c *compiler) format(format string, date value) value {
	if format == "%Y-%m-%d" || format == "%F" {
		return c.dayOf(date)
	}
	if strings.HasSuffix(format, "Z") && !strings.HasSuffix(format, "%Z") && date.typ != Day { // it says that it is in UTC
		return derive(Moment, "strftime(%s, %s, 'unixepoch')", textValue(format), c.epoch(date))
	}
	format, date = c.wholeWeeks(format, date)
	var parts []string
	clock, pending := c.wallClock(date).sql, ""
	flush := func() {
		if pending != "" {
			parts, pending = append(parts, "strftime("+quoteText(pending)+", "+clock+")"), ""
		}
	}
	for rest := format; rest != ""; {
		before, after, found := strings.Cut(rest, "%")
		if pending += before; !found {
			break
		}
		code := after[:min(len(after), 1)]
		rest = after[len(code):]
		switch layout := map[string]string{"B": "January", "b": "Jan", "A": "Monday", "a": "Mon", "y": "06", "o": "1", "v": "2"}[code]; {
		case layout != "":
			flush()
			parts = append(parts, "date_text("+date.sql+", '"+layout+"')")
		case code == "q":
			flush()
			parts = append(parts, "CAST(date_field("+date.sql+", 'quarter') AS TEXT)")
		case len(code) == 1 && strings.ContainsAny(code, "defFGgHIjJklmMpPRsSTUuVwWY%"):
			pending += "%" + code
		default:
			return c.fail(refusal.Dates.New("strftime() does not know %.80s.", quoteText(format)).Then("Use %%Y, %%m, %%d, %%H, %%M, %%S, %%w, %%W, %%B or %%A."))
		}
	}
	if flush(); parts == nil {
		return textValue("")
	}
	result := combine(Text, "("+strings.Join(parts, " || ")+")", date)
	if result.calendarNames = namesOf(format); !keepsOrder(format) && len(format) > len("%o") || len(result.calendarNames) > 0 {
		result.formats = formattedDate
	}
	switch {
	case format == "%B" || format == "%b":
		c.recordPart(takenPart{name: "month", isName: true}, date)
	case format == "%Y-%m" || format == "%Y-Q%q":
		result.typ, result.months = period, map[string]int{"%Y-%m": 1, "%Y-Q%q": 3}[format]
		return coarsen(result, date)
	case format == "%Y-%m-01" || format == "%Y-01-01":
		result.typ, result.role = Day, opening
	case strings.HasPrefix(format, "%Y-%m-%d") && among("%H:%M:%S %H:%M %T", format[min(len(format), len("%Y-%m-%d ")):]):
		result.typ, result.plain, result.role = Moment, false, wallTime
	case among("%Y %m %d %H %M %S %j %w %u %W %U %V %G %q %o %v %Y%m %Y%q %G%V %Y%W %Y%U %Y%m%d", format):
		return c.takePart(result, map[string]string{
			"%Y": "year", "%G": "isoyear", "%q": "quarter", "%m": "month", "%o": "month", "%V": "week", "%W": "week", "%U": "week", "%d": "day", "%v": "day", "%j": "doy",
			"%Y%m": "year+month", "%Y%q": "year+quarter", "%G%V": "year+week", "%Y%W": "year+week", "%Y%U": "year+week", "%Y%m%d": "year+day",
		}[format], date)
	}
	return result
}
