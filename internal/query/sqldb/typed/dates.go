package typed

import (
	"strings"
	"time"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/builtin"
	"scalepad-mcp/internal/query/sqldb/refusal"
	"scalepad-mcp/internal/value/dates"
)

const dateAdvice = "For dates, write today() - 30, days_between(from, to), month_of(d), quarter_of(d), quarter_start(-1) or date(d, '+1 month')."

// dated is what date arithmetic needs to know of how a value was made. One of the three groups is set.
type dated struct {
	steps    []step // of an interval
	from, to *value // of the time between two dates

	// unzoned is a julianday() or unixepoch() of a date of this type, worked out without the zone.
	// The difference of two such is right even if the clocks changed in between.
	unzoned string
	of      Type
}

type step struct {
	amount value
	unit   string
}

func constant(typ Type, text string) value {
	return value{sql: quoteText(text), meaning: meaning{typ: typ, plain: typ == Day}}
}

func (c *compiler) today() value { return constant(Day, c.Now.In(c.zone()).Format(time.DateOnly)) }

func (c *compiler) now() value { return constant(Moment, c.Now.In(c.zone()).Format(time.RFC3339)) }

// date takes a value for a date, and returns it as a Day, a Moment or a period.
func (c *compiler) date(v value) value {
	switch {
	case v.typ == Day || v.typ == Moment || v.typ == period || v.typ == nothing:
		return v
	case v.typ == midnight:
		return derive(Day, "substr(%s, 1, 10)", v)
	case v.literal != nil:
		return c.dateLiteral(*v.literal)
	case v.role == datePart && v.typ == Text: // strftime('%Y', d) is a year
		return derive(period, "%s", v)
	case v.isNumeric():
		return c.fail(refusal.Dates.New("The SQL takes a number for a date.").Then("A date goes in single quotes: '2027-03-31'. " + dateAdvice))
	}
	return apply(Moment, "day_or_moment", v)
}

func (c *compiler) dateLiteral(text string) value {
	switch strings.ToLower(strings.TrimSpace(text)) {
	case "now":
		return c.now()
	case "today":
		return c.today()
	}
	if _, months, ok := builtin.Period(text); ok {
		result := constant(period, text)
		result.months = months
		return result
	}
	moment, precision, err := dates.Parse(text)
	switch precision {
	case dates.Day:
		return constant(Day, moment.Format(time.DateOnly))
	case dates.LocalTime:
		moment = dates.In(moment, c.zone())
	case dates.Instant:
	default:
		return c.fail(builtin.NotADate(text, err))
	}
	result := constant(Moment, moment.UTC().Format(time.RFC3339Nano))
	result.literal = &text
	return result
}

// zoned returns a date that a function is about to read in the zone.
func (c *compiler) zoned(date value) value {
	if date.typ == Moment {
		c.zone()
	}
	return date
}

// wallClock returns a date as SQLite's own functions need it: a moment as the zone's clocks show it.
func (c *compiler) wallClock(date value) value {
	if date.typ == Day || date.typ == nothing || date.typ == Moment && c.zone() == time.UTC && date.plain {
		return date
	}
	return apply(date.typ, "wall_clock", date)
}

// shown returns a value as LIKE and substr() should see it, so that opened_at LIKE '2027-03%' is that month in the zone.
func (c *compiler) shown(v value) value {
	if v.typ != Moment || c.zone() == time.UTC {
		return v
	}
	return derive(Text, "date_text(%s, '2006-01-02T15:04:05')", v)
}

func (c *compiler) dayOf(date value) value {
	if date.typ == Day {
		return date.as(noRole)
	}
	return coarsen(apply(Day, "date", c.wallClock(date)), date)
}

// coarsen notes that a result is the day or period of a column, so that a condition on it restricts the column.
func coarsen(result, date value) value {
	if date.direct {
		result.coarsened = &date.refs[0]
	}
	return result
}

// alignDates prepares a date and any other value for a comparison.
func (c *compiler) alignDates(op string, date, other value) (_, _ value, collation string) {
	switch {
	case other.role == julianDay:
		return c.julian(c.date(date)), other, ""
	case other.role == unixTime:
		return c.epoch(c.date(date)), other, ""
	case other.isString() && *other.literal == "":
		other.literal = nil
		return date, other, ""
	case date.typ == period && other.literal != nil && len(*other.literal) <= 2:
		return date, c.fail(refusal.Dates.New("A month or quarter is written with its year, and is never %.2s.", *other.literal).
			Then("Write month_of(d) = '2027-03' or quarter_of(d) = '2027-Q1'; in any year, month(d) = 3 or quarter(d) = 1.")), ""
	}
	date, other = c.date(date), c.date(other)
	if date.typ == Day && other.typ == Moment && other.literal != nil {
		if day, ok := builtin.MidnightDay(strings.Replace(*other.literal, " ", "T", 1)); ok {
			other = c.dateLiteral(day)
		}
	}
	// opened_at <= date_trunc('month', now()) does not mean to include the first of the month.
	if date.typ == Moment && other.role == opening && (op == ">" || op == "<=") {
		other = derive(Moment, "(%s || ' 00:00:00')", other)
	}
	isInstant := func(v value) bool { return v.typ == Moment && (v.origin != nil || v.literal != nil) }
	switch {
	case date.typ == Day && other.typ == Day, date.typ == Moment && other.typ == Moment && date.plain && other.plain:
		return date, other, ""
	case (date.typ == Moment || other.typ == Moment) && (!isInstant(date) || !isInstant(other)):
		c.zone()
	}
	return date, other, " COLLATE " + builtin.Moments
}

func (c *compiler) julian(date value) value {
	result := apply(Number, "julianday", c.wallClock(date)).as(julianDay)
	return unzoned(result, "julianday", date)
}

func (c *compiler) epoch(date value) value {
	c.zone()
	return unzoned(apply(Integer, "epoch_of", date).as(unixTime), "unixepoch", date)
}

func unzoned(result value, function string, date value) value {
	if date.typ == Day || date.typ == Moment && (date.origin != nil || date.isConstant() && strings.HasPrefix(date.sql, "'")) {
		result.dated = &dated{unzoned: function + "(" + date.sql + ")", of: date.typ}
	}
	return result
}

// dateArithmetic covers + and - where either side is a date or an interval.
func (c *compiler) dateArithmetic(expr ast.Expr, op ast.Operator, a, b value) (value, bool) {
	isInterval := func(v value) bool { return v.dated != nil && v.dated.steps != nil }
	isDateText := func(v value) bool {
		if !v.isString() {
			return false
		}
		_, _, err := dates.Parse(*v.literal)
		return err == nil && !isDigits(*v.literal)
	}
	if a.isDate() && b.isString() && !isDateText(b) { // today() - '30 days'
		b = c.intervalText(*b.literal)
	}
	if op == ast.OpAdd && (b.isDate() || isInterval(a)) && !a.isDate() {
		a, b = b, a
	}
	switch {
	case op == ast.OpSub && a.role == b.role && a.dated != nil && b.dated != nil && a.dated.of != "" && a.dated.of == b.dated.of:
		return combine(a.typ, "("+a.dated.unzoned+" - "+b.dated.unzoned+")", a, b).amountOf(a, b), true
	case isInterval(a) && isInterval(b):
		if op == ast.OpSub {
			b = scaled(b, numberValue("-1"))
		}
		return interval(append(a.dated.steps[:len(a.dated.steps):len(a.dated.steps)], b.dated.steps...)), true
	case isInterval(b) && !a.isNumeric():
		if op == ast.OpSub {
			b = scaled(b, numberValue("-1"))
		}
		return c.shift(c.date(a), b.dated.steps), true
	case !a.isDate() && !b.isDate() && !isDateText(a):
		return value{}, false
	case op == ast.OpSub && (a.role == julianDay || b.role == julianDay):
		return c.arithmetic(place{}, expr, op, c.as(julianDay, a), c.as(julianDay, b)), true
	case op == ast.OpSub && (a.role == unixTime || b.role == unixTime):
		return c.arithmetic(place{}, expr, op, c.as(unixTime, a), c.as(unixTime, b)), true
	case a.typ == period || b.typ == period || a.isNumeric():
		return value{}, false
	case b.isNumeric() || b.role == datePart:
		if !a.isConstant() && b.typ == Integer && b.literal != nil && len(*b.literal) == 4 && "1990" < *b.literal && *b.literal < "2100" {
			return value{}, false // a year, or that many days?
		}
		if op == ast.OpSub {
			b = derive(Number, "(-%s)", b)
		}
		return c.shift(c.date(a), []step{{b, "day"}}), true
	case op == ast.OpSub:
		if a.typ == Moment || b.typ == Moment {
			c.note("One date less another is in days.")
		}
		return c.elapsed(expr, c.date(b), c.date(a)), true
	}
	return value{}, false
}

// as turns a date into a julianDay or a unixTime.
func (c *compiler) as(scale role, v value) value {
	switch {
	case v.role == scale:
		return v
	case scale == julianDay:
		return c.julian(c.date(v))
	}
	return c.epoch(c.date(v))
}

// elapsed gives the days from one date to another: whole ones between two days.
func (c *compiler) elapsed(expr ast.Expr, from, to value) value {
	result := c.arithmetic(place{}, expr, ast.OpSub, c.julian(to), c.julian(from))
	if from.typ == Day && to.typ == Day {
		result = derive(Integer, "CAST(%s AS INTEGER)", result)
	} else { // a Julian day is exact only to the millisecond
		result = derive(Number, "(round(%s * 86400, 3) / 86400)", result)
	}
	result.role, result.dated = duration, &dated{from: &from, to: &to}
	return result
}

func (c *compiler) shift(date value, steps []step) value {
	for _, next := range steps {
		months, seconds := builtin.Length(next.unit)
		typ, role := date.typ, noRole
		if _, day := builtin.Length("day"); months == 0 && seconds < day {
			typ = Moment
		} else if typ == period {
			typ = Day
		}
		if months > 0 {
			role = date.role
		}
		date = c.zoned(apply(typ, "date_shift", date, calculable(next.amount), textValue(next.unit))).as(role)
	}
	return date
}

// interval is worth its days, for a month and a year on average, wherever no date is at hand.
func interval(steps []step) value {
	total := numberValue("0")
	for _, next := range steps {
		months, seconds := builtin.Length(next.unit)
		const secondsInMonth = 365.25 * 86400 / 12
		total = derive(Number, "(%s + %s * %s / 86400.0)", total, next.amount, integerValue(int(months*secondsInMonth+seconds)))
	}
	total.role, total.dated = duration, &dated{steps: steps}
	return total
}

func scaled(length, factor value) value {
	steps := make([]step, len(length.dated.steps))
	for i, next := range length.dated.steps {
		steps[i] = step{derive(Number, "(%s * %s)", next.amount, calculable(factor)), next.unit}
	}
	return interval(steps)
}

// intervalText reads '30 days' or '1 year 6 months'.
func (c *compiler) intervalText(text string) value {
	var steps []step
	for rest := strings.TrimSpace(text); rest != "" || steps == nil; {
		after := strings.TrimLeft(rest, "+-0123456789.")
		amount := textValue(rest[:len(rest)-len(after)])
		word, after, _ := strings.Cut(strings.TrimSpace(after), " ")
		if word == "" && steps == nil {
			word = "day"
		}
		unit := unitOf(word)
		if months, seconds := builtin.Length(unit); months+seconds == 0 || amount.isWords() || strings.EqualFold(word, "m") {
			return c.fail(refusal.Dates.New("%.60q is no date or interval.", text).Then("Write INTERVAL '30 days', in years, quarters, months, weeks, days, hours, minutes or seconds."))
		}
		steps, rest = append(steps, step{numberValue(*amount.literal), unit}), strings.TrimSpace(after)
	}
	return interval(steps)
}

// intervalFrom reads '30 days' or n || ' days'.
func (c *compiler) intervalFrom(at place, expr ast.Expr) value {
	if joined, ok := bare(expr).(*ast.BinaryExpr); ok && joined.Op == ast.OpConcat {
		if unit, ok := joined.Y.(*ast.Literal); ok {
			if one := c.intervalText("1 " + unit.Value); one.dated != nil {
				return scaled(one, c.expr(at, joined.X))
			}
		}
	}
	if text := c.operand(at, expr); text.literal != nil {
		return c.intervalText(*text.literal)
	}
	return c.intervalText(c.source(expr))
}

// unitOf returns the name by which package builtin knows a unit or a date's part.
func unitOf(word string) string {
	word = strings.ToLower(word)
	for _, spellings := range []string{
		"year years yy yyyy yr yrs y", "quarter quarters qq q qtr", "month months mm m mon mons", "week weeks wk ww w isoweek iso_week",
		"day days dd d", "hour hours hh h hr hrs", "minute minutes mi n min mins", "second seconds ss s sec secs", "doy dayofyear dy", "weekday dw",
	} {
		if among(spellings, word) {
			word, _, _ = strings.Cut(spellings, " ")
		}
	}
	return word
}
