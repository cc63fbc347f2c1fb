package typed

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/sqlc-dev/meyer/ast"

	"scalepad-mcp/internal/query/sqldb/refusal"
)

// The number of a month, quarter or week starts again each year. This file refuses arithmetic that overlooks that.

// The highest number of each part of a date that starts again at 1.
const (
	quartersInYear = 4
	monthsInYear   = 12
	daysInMonth    = 31
	weeksInYear    = 53
	daysInYear     = 366
)

// cyclic is what a number has to do with the parts of a date.
type cyclic struct {
	cycle       int        // the highest value of the part that it is, such as 12 for a month; otherwise 0
	added       float64    // the constants that were added to it since; NaN if more than constants were
	packed      int        // the year's factor, if it holds a year as well as that part: 100 for 202703
	yearTimes   int        // the same factor, while it is only the year times that
	isYear      bool       // it is a year and no more
	ofToday     bool       // it comes from today's date alone
	stray       string     // for text, the condition under which it was made of a part that is out of range
	hasYears    bool       // it is calculated from a year
	differences []ast.Expr // those that it is calculated from, of the compiler's yearless
}

// with adds what a value passes on to any that is calculated from it.
func (y cyclic) with(part cyclic) cyclic {
	y.hasYears = y.hasYears || part.hasYears
	for _, difference := range part.differences {
		if !slices.Contains(y.differences, difference) {
			y.differences = append(slices.Clip(y.differences), difference)
		}
	}
	return y
}

// asPart marks a value as the named part of a date.
func (v value) asPart(name string) value {
	cycles := map[string]int{"quarter": quartersInYear, "month": monthsInYear, "week": weeksInYear, "day": daysInMonth, "doy": daysInYear}
	name, isPacked := strings.CutPrefix(name, "year+")
	isYear := among("year isoyear", name)
	v.role, v.cyclic = datePart, cyclic{cycle: cycles[name], hasYears: isYear, isYear: isYear}
	if isPacked {
		if v.packed = 100; name == "quarter" {
			v.packed = 10
		}
	}
	return v
}

// outOfRange is the condition under which a part of a date, alone or packed behind its year, is none that a date has.
func (v value) outOfRange() string {
	part := v.sql
	if v.packed != 0 {
		part += " % " + strconv.Itoa(v.packed)
	}
	return part + " NOT BETWEEN 1 AND " + strconv.Itoa(v.cycle)
}

const shiftAdvice = "Shift the date itself, as in month_of(d) = month_of(date(today(), '-1 month')), or use quarter_start(-1)."

// strayIn returns the SQL condition under which v is, or is made of, a part of a date that is out of range. It is empty if v cannot be.
func strayIn(v value) string {
	if v.cycle != 0 && v.added != 0 && v.ofToday && v.isConstant() {
		return v.outOfRange()
	}
	return v.stray
}

// checkStray refuses a text such as year(today()) || '-' || (month(today()) - 1), where that gives month 0.
func (c *compiler) checkStray(text value) value {
	if text.typ == Text && text.hasYears && text.stray != "" {
		err := refusal.Dates.New("The SQL adds to or subtracts from a part of a date, which does not carry over into the year beside it.").Then(shiftAdvice)
		text.sql, text.stray = c.refuseIf(text.stray, err, text.sql), ""
	}
	return text
}

// withinCycle refuses a calculated bound that a part of a date can never reach.
// In January, month(d) = month(today()) - 1 asks for month 0, and would find nothing.
func (c *compiler) withinCycle(part, bound value) value {
	c.spellYear(part, bound)
	isCalculated := bound.cycle != 0 && bound.added != 0 || bound.cycle == 0 && bound.role == datePart
	checked := value{sql: bound.sql, meaning: part.meaning}
	isOffset := bound.ofToday && !part.ofToday && bound.added != 0 && math.Abs(bound.added-part.added) > 0
	if isOffset { // both sides may count from 0, as (month(d) - 1) / 3 does
		checked.sql = "(" + bound.sql + " - (" + strconv.FormatFloat(part.added, 'f', -1, 64) + "))"
	}
	if part.cycle == 0 || part.added != 0 && !isOffset || part.packed != bound.packed || !isCalculated {
		return bound
	}
	err := refusal.Dates.New("The SQL adds to or subtracts from a part of a date, and the result is not between 1 and %d.", part.cycle).Then(shiftAdvice)
	bound.sql = c.refuseIf(checked.outOfRange(), err, bound.sql)
	return bound
}

// followCycles follows the parts of dates through a op b. It records a difference such as month(a) - month(b),
// which is -11 from December to January, until the years are added to it or it is wrapped round.
func (c *compiler) followCycles(expr ast.Expr, op ast.Operator, result, a, b value) value {
	isSum := op == ast.OpAdd || op == ast.OpSub
	if op == ast.OpSub && a.cycle == daysInMonth && b.cycle == daysInMonth && !endsMonth(expr) {
		c.note("%s compares days of the month, whatever their months. For the days from one date to another, write days_between(from, to).", c.written(expr))
	}
	if op == ast.OpAdd && (b.yearTimes != 0 || b.packed != 0) || op == ast.OpMul && b.isYear {
		a, b = b, a
	}
	c.shiftsYears = c.shiftsYears || isSum && (a.isYear && a.ofToday || b.isYear && b.ofToday)
	result.ofToday = a.ofToday && b.literal != nil || b.ofToday && a.literal != nil
	switch {
	case isSum && a.packed != 0 && (b.packed != 0 || b.cycle == 0 && !b.hasYears):
		return c.followPacked(expr, op, result, a, b)
	case op == ast.OpMul && a.isYear && (b.number() == 100 || b.number() == 10):
		result.yearTimes = int(b.number())
	case op == ast.OpAdd && a.yearTimes > b.cycle && b.cycle != 0 && b.packed == 0:
		result.cycle, result.added, result.packed = b.cycle, b.added, a.yearTimes
	case a.packed != 0 || b.packed != 0: // it is being taken apart
	case isSum && a.isYear && b.literal != nil:
		result.isYear = true
	case isSum && result.hasYears:
		c.allow(result)
	case op == ast.OpSub && a.cycle == b.cycle && a.cycle != 0 && a.cycle != daysInMonth:
		c.yearless = append(c.yearless, expr)
		result.cyclic = result.with(cyclic{differences: []ast.Expr{expr}})
		result.added = a.added - b.added
	case op == ast.OpSub && b.cycle == 0:
		result.cycle, result.added = a.cycle, a.added-b.number()
	case op == ast.OpAdd && b.cycle == 0 && a.literal == nil:
		result.cycle, result.added = a.cycle, a.added+b.number()
	case op == ast.OpAdd && a.cycle == 0:
		result.cycle, result.added = b.cycle, b.added+a.number()
	case op == ast.OpDiv && a.cycle == monthsInYear && b.number() == 3: // (month(d) + 2) / 3 counts quarters from 1, and (month(d) - 1) / 3 from 0
		result.cycle, result.added = quartersInYear, math.Floor(a.added/3)
		if a.added < -1 {
			result.sql = c.noteIf(a.sql+" < 0", c.written(expr)+" is negative for the first months of a year. For a fiscal year from April, write quarter(d - INTERVAL '3 months').", result.sql)
		}
	case op == ast.OpMod:
		c.allowWrapped(a)
	}
	return result
}

// followPacked checks a sum with a year and a part in one number. It is right only while it stays within a year, or moves by whole years.
func (c *compiler) followPacked(expr ast.Expr, op ast.Operator, result, a, b value) value {
	err := refusal.Dates.New("%s is wrong across the turn of a year, where 202701 follows 202612.", c.written(expr)).
		Then("Write datediff(month, from, to), or shift the date itself, as in month_of(date(d, '-1 month')).")
	if b.packed != 0 {
		return c.fail(err)
	}
	if result.cycle, result.packed = a.cycle, a.packed; op == ast.OpAdd && a.added != 0 { // year(d) * 10 + (month(d) - 1) / 3 + 1
		result.added = a.added + b.number()
	}
	if result.added == 0 {
		result.sql = c.refuseIf(result.outOfRange(), err, result.sql)
	}
	return result
}

// wrapRound keeps the dividend of (month(d) - 4) % 12 from being negative, as its remainder would be too.
func wrapRound(dividend, divisor value) value {
	if size := divisor.number(); dividend.cycle != 0 && dividend.packed == 0 && dividend.added < -1 && size >= 1 {
		dividend.sql = "(" + dividend.sql + " + " + strconv.FormatFloat(math.Ceil(-dividend.added/size)*size, 'f', -1, 64) + ")"
	}
	return dividend
}

// endsMonth reports whether an expression asks for a month's last day, as day(last_day(d)) - day(d) soundly does.
func endsMonth(expr ast.Expr) (found bool) {
	ast.Walk(expr, func(node ast.Node) bool {
		call, isCall := node.(*ast.FuncCall)
		found = found || isCall && among("last_day eomonth", functionName(call))
		return !found
	})
	return found
}

// number is NaN unless the value is a number written out.
func (v value) number() float64 {
	if v.literal != nil {
		if number, err := strconv.ParseFloat(*v.literal, 64); err == nil {
			return number
		}
	}
	return math.NaN()
}

func (c *compiler) allow(v value) {
	c.yearless = slices.DeleteFunc(c.yearless, func(difference ast.Expr) bool { return slices.Contains(v.differences, difference) })
}

// allowWrapped allows the dividend of (month(a) - month(b) + 12) % 12. Without the 12 added, its remainder can be negative.
func (c *compiler) allowWrapped(dividend value) {
	if dividend.added > 0 {
		c.allow(dividend)
	}
}

// checkYearless comes last, as the years may be added in an outer query.
func (c *compiler) checkYearless() {
	if len(c.yearless) > 0 {
		c.fail(refusal.Dates.New("%s leaves out the years, so it is wrong for dates in different years.", c.written(c.yearless[0])).
			Then("Write datediff(month, from, to), with quarter, week or day in place of month if need be. For any year, write (month(to) - month(from) + 12) %% 12."))
	}
}
