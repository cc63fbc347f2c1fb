package typed

import (
	"strings"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
)

// dateCall is a call of one of our own date functions, or of another dialect's.
type dateCall struct {
	*compiler
	at   place
	call *ast.FuncCall
}

func (d dateCall) value(position int) value { return d.operand(d.at, d.call.Args[position]) }

// dateAt takes 0 for the first day of T-SQL's calendar, as in DATEADD(month, DATEDIFF(month, 0, d), 0).
func (d dateCall) dateAt(position int) value {
	if d.source(d.call.Args[position]) == "0" {
		return constant(Day, "1900-01-01").as(opening)
	}
	return d.zoned(d.date(d.value(position)))
}

// word returns the unit or part that an argument names, with or without quotes.
func (d dateCall) word(position int) string {
	if text, ok := d.call.Args[position].(*ast.Literal); ok {
		return unitOf(text.Value)
	}
	return unitOf(nameOf(d.call.Args[position]))
}

func (d dateCall) isUnit(position int) bool {
	months, seconds := builtin.Length(d.word(position))
	return months+seconds > 0
}

func (c *compiler) dateHabit(at place, name string, call *ast.FuncCall) (value, bool) {
	at.whole = false
	d := dateCall{c, at, call}
	switch len(call.Args) {
	case 0:
		switch {
		case among("today curdate utc_date", name):
			return c.today(), true
		case among("now getdate getutcdate sysdate sysdatetime sysutcdatetime utc_timestamp clock_timestamp", name):
			return c.now(), true
		case name == "unix_timestamp":
			return c.epoch(c.now()), true
		case name == "quarter_start":
			return d.start(c.today(), "quarter"), true
		}
	case 1:
		return d.ofOne(name)
	case 2:
		return d.ofTwo(name)
	case 3:
		return d.ofThree(name)
	}
	return value{}, false
}

func (d dateCall) ofOne(name string) (value, bool) {
	switch name {
	case "interval":
		return d.intervalFrom(d.at, d.call.Args[0]), true
	case "quarter_start":
		return d.shift(d.start(d.today(), "quarter"), []step{{d.value(0), "quarter"}}), true
	case "month_of", "quarter_of", "monthname", "dayname":
		return d.format(map[string]string{"month_of": "%Y-%m", "quarter_of": "%Y-Q%q", "monthname": "%B", "dayname": "%A"}[name], d.dateAt(0)), true
	case "year", "quarter", "month", "day", "hour", "minute", "second", "dayofyear":
		return d.part(unitOf(name), d.value(0)), true
	case "dayofmonth", "weekofyear", "dayofweek":
		return d.part(map[string]string{"dayofmonth": "day", "weekofyear": "week", "dayofweek": "weekday"}[name], d.value(0)), true
	case "weekday": // MySQL counts from 0 for Monday
		return derive(Integer, "(%s - 1)", d.part("isodow", d.value(0))).as(datePart), true
	case "last_day", "eomonth":
		return d.lastOfMonth(numberValue("0")), true
	case "age":
		return d.elapsed(d.call, d.dateAt(0), d.today()), true
	case "unix_timestamp":
		return d.epoch(d.dateAt(0)), true
	case "to_date":
		return d.dayOf(d.dateAt(0)), true
	}
	return value{}, false
}

func (d dateCall) ofTwo(name string) (value, bool) {
	if among("datepart datename", name) && d.word(0) == "week" && !strings.Contains(strings.ToLower(d.written(d.call.Args[0])), "iso") {
		return d.fail(refusal.Dates.New("%s counts weeks in a way that depends on a server's settings.", d.written(d.call)).
			Then("Write date_trunc('week', d) for its Monday, or datepart(iso_week, d) for its ISO number.")), true
	}
	switch name {
	case "interval":
		return scaled(interval([]step{{numberValue("1"), d.word(1)}}), d.value(0)), d.isUnit(1)
	case "days_between":
		return d.between("boundaries_between", "day", 0, 1), true
	case "datediff": // MySQL's, with the later date first
		return d.between("boundaries_between", "day", 1, 0), true
	case "age":
		return d.elapsed(d.call, d.dateAt(1), d.dateAt(0)), true
	case "extract", "date_part", "datepart":
		return d.part(d.word(0), d.value(1)), true
	case "datename":
		if format := map[string]string{"month": "%B", "weekday": "%A"}[d.word(0)]; format != "" {
			return d.format(format, d.dateAt(1)), true
		}
		return d.part(d.word(0), d.value(1)), true
	case "date_trunc", "datetrunc", "timestamp_trunc":
		if d.isUnit(0) {
			return d.start(d.dateAt(1), d.word(0)), true
		} else if d.isUnit(1) {
			return d.start(d.dateAt(0), d.word(1)), true
		}
	case "date_add", "adddate", "timestamp_add":
		return d.arithmetic(d.at, d.call, ast.OpAdd, d.dateAt(0), d.value(1)), true
	case "date_sub", "subdate", "timestamp_sub":
		return d.arithmetic(d.at, d.call, ast.OpSub, d.dateAt(0), d.value(1)), true
	case "add_months":
		return d.shift(d.dateAt(0), []step{{d.value(1), "month"}}), true
	case "eomonth":
		return d.lastOfMonth(d.value(1)), true
	case "to_date", "str_to_date":
		if among("'yyyy-mm-dd' '%y-%m-%d'", strings.ToLower(d.source(d.call.Args[1]))) {
			return d.dayOf(d.dateAt(0)), true
		}
		return d.parsed()
	case "to_char", "date_format", "format":
		if pattern, ok := d.call.Args[1].(*ast.Literal); ok && pattern.Kind == ast.LitString {
			return d.formatted(name, pattern.Value)
		}
	}
	return value{}, false
}

func (d dateCall) ofThree(name string) (value, bool) {
	switch {
	case among("make_date datefromparts", name): // month 0 is the December before
		months := derive(Integer, "CAST(%s * 12 + %s - 1 AS INTEGER)", d.value(0), d.value(1))
		return derive(Day, "date(printf('%%04d-%%02d-%%02d', %[1]s / 12, %[1]s %% 12 + 1, %[2]s))", months, d.value(2)), true
	case among("dateadd date_add timestampadd", name) && d.isUnit(0):
		return d.shift(d.dateAt(2), []step{{d.value(1), d.word(0)}}), true
	case among("datediff date_diff datediff_big", name) && d.isUnit(0):
		return d.between("boundaries_between", d.word(0), 1, 2), true
	case name == "date_diff" && d.isUnit(2): // BigQuery's, with the later date first
		return d.between("boundaries_between", d.word(2), 1, 0), true
	case name == "timestampdiff" && d.isUnit(0):
		return d.between("whole_units_between", d.word(0), 1, 2), true
	}
	return value{}, false
}

// parsed reads a day that is written out beside its pattern, which may be Postgres's or MySQL's.
func (d dateCall) parsed() (value, bool) {
	text, pattern := d.value(0), d.value(1)
	if !text.isString() || !pattern.isString() {
		return value{}, false
	}
	layout := strings.NewReplacer("YYYY", "2006", "MM", "1", "DD", "2", "Month", "January", "Mon", "Jan",
		"%Y", "2006", "%m", "1", "%c", "1", "%d", "2", "%e", "2", "%M", "January", "%b", "Jan").Replace(*pattern.literal)
	day, err := time.Parse(layout, *text.literal)
	return constant(Day, day.Format(time.DateOnly)), err == nil && day.Year() > 0 && day.Equal(day.Truncate(24*time.Hour))
}

func (d dateCall) between(function, unit string, from, to int) value {
	first, last := d.dateAt(from), d.dateAt(to)
	result := apply(Integer, function, first, last, textValue(unit)).amountOf(first, last)
	result.hasYears = unit == "year"
	return result
}

func (d dateCall) start(date value, unit string) value {
	if among("hour minute second", unit) {
		return d.zoned(apply(Moment, "date_start", date, textValue(unit))).as(wallTime)
	}
	return apply(Day, "date_start", date, textValue(unit)).as(opening)
}

func (d dateCall) lastOfMonth(months value) value {
	return d.shift(d.start(d.dateAt(0), "month"), []step{{derive(Number, "(%s + 1)", months), "month"}, {numberValue("-1"), "day"}})
}

func (d dateCall) part(name string, of value) value {
	switch {
	case of.role == duration:
		return d.partOfDuration(name, of)
	case name == "epoch":
		return d.epoch(d.date(of))
	case name == "weekday": // T-SQL and MySQL count from 1 for Sunday
		return derive(Integer, "(%s + 1)", d.part("dow", of)).as(datePart)
	case among("year isoyear quarter month week day doy dow isodow hour minute second", name):
		date := d.zoned(d.date(of))
		return d.takePart(apply(Integer, "date_field", date, textValue(name)), name, date)
	}
	return d.fail(refusal.Dates.New("%s names no part of a date.", d.written(d.call)).Then("Use year, quarter, month, week, day, dow, doy, hour, minute, second or epoch."))
}

// partOfDuration gives the whole days or years. Postgres's months and hours are only a remainder, which is seldom meant.
func (d dateCall) partOfDuration(name string, length value) value {
	switch hasEnds := length.dated != nil && length.dated.to != nil; {
	case name == "epoch":
		return derive(Number, "round(%s * 86400, 3)", length)
	case name == "day":
		return derive(Integer, "CAST(%s AS INTEGER)", length)
	case name == "year" && hasEnds:
		return apply(Integer, "whole_units_between", *length.dated.from, *length.dated.to, textValue(name))
	}
	return d.fail(refusal.Dates.New("%s could mean the whole time or a remainder.", d.written(d.call)).
		Then("Write timestampdiff(%.20s, from, to) for the whole time.", name))
}

// formatted translates the patterns of Postgres's to_char(), MySQL's date_format() and T-SQL's format() into strftime's.
func (d dateCall) formatted(name, pattern string) (value, bool) {
	subject := d.value(0)
	if name == "format" && subject.isString() || subject.isNumeric() {
		return value{}, false
	}
	var codes string
	switch name {
	case "to_char":
		codes = `"Q" Q "W" W "T" T FM  YYYY %Y yyyy %Y IYYY %G IY %g YY %y Month %B MONTH %B month %B Mon %b MON %b mon %b MM %m mm %m DD %d dd %d ` +
			`Day %A DAY %A day %A Dy %a DY %a HH24 %H HH12 %I HH %I MI %M SS %S IW %V AM %p Q %q`
	case "format":
		codes = "yyyy %Y yy %y MMMM %B MMM %b MM %m dddd %A ddd %a dd %d HH %H hh %I mm %M ss %S tt %p M %o d %v"
	default:
		codes = "%M %B %i %M %s %S %W %A %c %o %e %v %h %I %v %V %x %G %u %V"
	}
	pairs := strings.Split(codes, " ")
	if name != "date_format" { // a letter that is left would be shown as it is
		blanks := make([]string, len(pairs))
		for i := 0; i < len(pairs); i += 2 {
			blanks[i] = pairs[i]
		}
		if strings.Trim(strings.NewReplacer(blanks...).Replace(pattern), " -/:,.01") != "" {
			return d.fail(refusal.Dates.New("%s has a pattern that is not known here.", d.written(d.call)).Then("Write strftime('%%Y-%%m-%%d', d), month_of(d) or quarter_of(d).")), true
		}
	}
	return d.format(strings.NewReplacer(pairs...).Replace(pattern), d.zoned(d.date(subject))), true
}
